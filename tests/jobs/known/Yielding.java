package known;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Virtual threads that only allocate a little and yield. Prints the seconds of its last round. */
public final class Yielding {
    static Object sink;

    private Yielding() {}

    private static void work() {
        for (int i = 0; i < 5000; i++) {
            sink = new byte[64];
            Thread.yield();
        }
    }

    public static void main(String[] args) throws Exception {
        for (int round = 0; round < 2; round++) {
            long start = System.nanoTime();
            // By reflection, as the jobs are compiled for Java 8.
            ExecutorService threads = (ExecutorService)
                    Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
            for (int i = 0; i < 1000; i++) {
                threads.execute(Yielding::work);
            }
            threads.shutdown();
            threads.awaitTermination(1, TimeUnit.HOURS);
            System.out.println((System.nanoTime() - start) / 1e9);
        }
    }
}
