package workload;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** Runs 15,000 small tasks, and then one that fills the heap with arrays of 5 KB. */
public final class LateExhaustion {
    private LateExhaustion() {}

    private static int hoard(int size) {
        List<byte[]> all = new ArrayList<>();
        while (all.size() < Integer.MAX_VALUE) {
            all.add(new byte[size]);
        }
        return all.size();
    }

    public static void main(String[] args) {
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("late"))) {
            for (int job = 0; job < 30; job++) {
                spark.parallelize(Collections.nCopies(500, 20_000), 500)
                        .map(size -> new long[size].length)
                        .count();
            }
            spark.parallelize(Collections.singletonList(5000), 1).map(LateExhaustion::hoard).count();
        }
    }
}
