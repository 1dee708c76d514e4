package workload;

import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Collections;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** Four tasks of 256 MiB each. Fails if a file named in the arguments is not beside the tasks. */
public final class Small {
    private Small() {}

    public static void main(String[] args) {
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("small"))) {
            spark.parallelize(Collections.nCopies(4, 256), 4).foreach(mebibytes -> {
                for (String file : args) {
                    Files.size(Paths.get(file));
                }
                Allocator.usual(mebibytes);
            });
        }
    }
}
