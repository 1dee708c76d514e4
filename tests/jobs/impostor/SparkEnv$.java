package org.apache.spark;

/** Has the name of Spark's class, but another signature. */
public final class SparkEnv$ {
    public void set(int unused) {
        System.out.println("set");
    }
}
