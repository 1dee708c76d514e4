package soak;

import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.sql.SparkSession;

/** For the given seconds: distinct generated queries on 64 threads, thread churn and full GCs. */
public final class Soak {
    private static final AtomicLong QUERIES = new AtomicLong();
    static volatile Object sink;

    private Soak() {}

    private static void churn() {
        try {
            for (int round = 1; ; round++) {
                Thread brief = new Thread(() -> sink = new long[200_000][], "brief-" + round);
                brief.start();
                brief.join();
                Thread.sleep(50);
                if (round % 80 == 0) {
                    System.gc();
                }
            }
        } catch (InterruptedException stop) {
            Thread.currentThread().interrupt();
        }
    }

    private static void query(SparkSession spark) {
        long n = QUERIES.incrementAndGet();
        // Whole numbers are written into the generated code, so each query makes a new class.
        String sql = "select concat(id, '-', id * %d) from range(0, 6400, 1, %d) where id <> %d";
        int rows = spark.sql(String.format(sql, n, n % 16 == 0 ? 64 : 2, 6400 + n)).collectAsList().size();
        if (rows != 6400) {
            throw new AssertionError("query " + n + " gave " + rows + " rows");
        }
    }

    public static void main(String[] args) throws InterruptedException {
        long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000_000L;
        SparkSession spark = SparkSession.builder().appName("soak").getOrCreate();
        Thread churner = new Thread(Soak::churn, "churner");
        churner.start();
        try {
            while (System.nanoTime() < end) {
                query(spark);
            }
        } finally {
            churner.interrupt();
        }
        spark.stop();
        System.out.println("queries " + QUERIES);
    }
}
