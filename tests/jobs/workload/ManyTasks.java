package workload;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** Usage: ManyTasks TASKS. Counts words in jobs of 480 map and 20 reduce tasks. */
public final class ManyTasks {
    private ManyTasks() {}

    private static Iterator<Tuple2<String, Integer>> words(int lines) {
        List<Tuple2<String, Integer>> words = new ArrayList<>();
        for (int i = 0; i < lines; i++) {
            for (String word : ("user" + i % 50 + " saw page" + i % 31).split(" ")) {
                words.add(new Tuple2<>(word.toUpperCase(), 1));
            }
        }
        return words.iterator();
    }

    public static void main(String[] args) {
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("many"))) {
            for (int job = 0; job < Integer.parseInt(args[0]) / 500; job++) {
                spark.parallelize(Collections.nCopies(480, 4000), 480)
                        .flatMapToPair(ManyTasks::words)
                        .reduceByKey(Integer::sum, 20)
                        .count();
            }
        }
    }
}
