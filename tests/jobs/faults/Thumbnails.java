package com.acme.faults;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import org.apache.spark.api.java.JavaSparkContext;

/** Allocates an array of just over half a G1 region for each row. */
public final class Thumbnails {
    public static void main(String[] args) {
        try (JavaSparkContext spark = Job.context("thumbnails")) {
            System.out.println(
                    Job.numbers(spark, 40_000, 8).mapPartitions(Thumbnails::scale).reduce(Long::sum));
        }
    }

    private static Iterator<Long> scale(Iterator<Long> ids) {
        Deque<byte[]> recent = new ArrayDeque<>();
        long total = 0;
        while (ids.hasNext()) {
            byte[] image = new byte[530_000 + (int) (ids.next() % 1000)];
            recent.add(image);
            total += recent.size() > 2 ? recent.remove().length : 0;
        }
        return Collections.singleton(total).iterator();
    }
}
