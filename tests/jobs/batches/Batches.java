package batches;

import java.io.File;
import java.util.Arrays;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** Runs the same small job again and again, until the file that its argument names exists. */
public final class Batches {
    static volatile byte[] sink;

    static long work(int number) throws InterruptedException {
        for (int i = 0; i < 20_000; i++) {
            sink = new byte[1000];
        }
        Thread.sleep(40);
        return (long) number * number;
    }

    public static void main(String[] args) {
        SparkConf conf = new SparkConf().setAppName("batches");
        if (args.length > 1) {
            conf.set("spark.executor.extraJavaOptions", args[1]);
        }
        try (JavaSparkContext spark = new JavaSparkContext(conf)) {
            do {
                long sum = spark.parallelize(Arrays.asList(1, 2, 3, 4, 5, 6, 7, 8), 8)
                        .map(Batches::work)
                        .reduce(Long::sum);
                System.out.println("sum " + sum);
            } while (!new File(args[0]).exists());
        }
    }
}
