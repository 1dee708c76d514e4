package org.apache.spark.executor;

/** Has the name of Spark's class, but none of its fields. */
public final class Executor {
    private Executor() {}

    public static final class TaskRunner implements Runnable {
        @Override
        public void run() {
            System.out.println("ran");
        }
    }
}
