package overhead;

import java.util.Arrays;
import java.util.Collections;
import java.util.Locale;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** The benchmark's RDD workloads, called from driver.py. */
public final class Workloads {
    private Workloads() {}

    public static long parseText(JavaSparkContext spark, String path, int passes) {
        return spark.textFile(String.join(",", Collections.nCopies(passes, path)))
                .flatMap(line -> Arrays.asList(line.split(",")).iterator())
                .map(field -> field.trim().toUpperCase(Locale.ROOT))
                .mapToPair(field -> new Tuple2<>(field.substring(0, 2), (long) field.length()))
                .reduceByKey(Long::sum, 2)
                .count();
    }

    public static long tinyTasks(JavaSparkContext spark, int tasks) {
        return spark.parallelize(Collections.nCopies(tasks, 1), tasks).map(one -> one + 1).count();
    }
}
