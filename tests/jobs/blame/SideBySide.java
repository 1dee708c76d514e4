package blame;

import java.util.Arrays;
import java.util.concurrent.CyclicBarrier;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * Two tasks in one JVM allocate alike, in step. Partition 0 keeps its latest objects, unless the
 * argument is `fixed`, and partition 1 drops them.
 */
public final class SideBySide {
    private static final CyclicBarrier STEP = new CyclicBarrier(2);
    static Object sink;

    private SideBySide() {}

    static void retain(Object[][] window, int round) {
        Object[] batch = new Object[50_000];
        for (int i = 0; i < batch.length; i++) {
            batch[i] = new long[8];
        }
        window[round % window.length] = batch;
    }

    static void drop() {
        Object[] batch = new Object[50_000];
        for (int i = 0; i < batch.length; i++) {
            batch[i] = new long[8];
        }
        sink = batch;
        sink = null;
    }

    public static void main(String[] args) {
        boolean fixed = Arrays.asList(args).contains("fixed");
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("pair"))) {
            spark.parallelize(Arrays.asList(0, 1), 2).foreach(partition -> {
                Object[][] window = new Object[12][];
                for (int round = 0; round < 1000; round++) {
                    STEP.await();
                    if (partition == 0 && !fixed) {
                        retain(window, round);
                    } else {
                        drop();
                    }
                }
            });
        }
    }
}
