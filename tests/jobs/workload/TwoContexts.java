package workload;

import java.util.Collections;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** Two applications in one JVM, as in a notebook. Their stage and task ids both start at 0. */
public final class TwoContexts {
    private TwoContexts() {}

    private static void run(String name, int tasks, int mebibytes) {
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName(name))) {
            spark.parallelize(Collections.nCopies(tasks, mebibytes), tasks).foreach(Allocator::usual);
            System.out.println(spark.sc().applicationId());
        }
    }

    public static void main(String[] args) {
        run("first", 3, 256);
        run("second", 2, 1024);
    }
}
