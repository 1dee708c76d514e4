package com.acme.faults;

import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.api.java.JavaSparkContext;

/** Remembers rows in a static map. Fixed: each task has a map of its own. */
public final class SeenOrders {
    private static final Map<Long, Order> SEEN = new ConcurrentHashMap<>();

    public static void main(String[] args) {
        boolean fixed = Job.fixed(args);
        try (JavaSparkContext spark = Job.context("order lookup")) {
            System.out.println(
                    Job.numbers(spark, 1_700_000, 60)
                            .mapPartitions(ids -> total(ids, fixed ? new ConcurrentHashMap<>() : SEEN))
                            .reduce(Long::sum));
        }
    }

    private static Iterator<Long> total(Iterator<Long> ids, Map<Long, Order> seen) {
        long total = 0;
        while (ids.hasNext()) {
            Long id = ids.next();
            total += seen.computeIfAbsent(id, Order::new).cents + Job.mix(id, 200) % 2;
        }
        return Collections.singleton(total).iterator();
    }
}
