package com.acme.faults;

import java.util.Collections;
import java.util.Iterator;
import org.apache.spark.api.java.JavaSparkContext;

/** Keeps each message just long enough for it to grow old, at a pace that marking can follow. */
public final class Messages {
    public static void main(String[] args) {
        try (JavaSparkContext spark = Job.context("messages")) {
            System.out.println(
                    Job.numbers(spark, 800_000, 4).mapPartitions(Messages::relay).reduce(Long::sum));
        }
    }

    private static Iterator<Long> relay(Iterator<Long> ids) {
        byte[][] recent = new byte[15_000][];
        long checksum = 0;
        for (int at = 0; ids.hasNext(); at = (at + 1) % recent.length) {
            recent[at] = new byte[2000];
            checksum += Job.mix(ids.next(), 3000);
        }
        return Collections.singleton(checksum).iterator();
    }
}
