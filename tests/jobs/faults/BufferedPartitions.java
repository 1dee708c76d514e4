package com.acme.faults;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;

/** Reads each partition into a list. Arguments: rows, and passes over them. */
public final class BufferedPartitions {
    public static void main(String[] args) {
        try (JavaSparkContext spark = Job.context("order audit")) {
            for (int pass = 0; pass < Integer.parseInt(args[1]); pass++) {
                System.out.println(
                        Job.numbers(spark, Long.parseLong(args[0]), spark.defaultParallelism())
                                .mapPartitions(BufferedPartitions::audit)
                                .reduce(Long::sum));
            }
        }
    }

    private static Iterator<Long> audit(Iterator<Long> ids) {
        List<Order> orders = new ArrayList<>();
        while (ids.hasNext()) {
            orders.add(new Order(ids.next()));
        }
        long total = 0;
        for (Order order : orders) {
            total += order.cents;
        }
        return Collections.singleton(total).iterator();
    }
}
