package com.acme.faults;

import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.storage.StorageLevel;

/** Caches more objects than the heap has room for. Fixed: a serialised cache. */
public final class CachedOrders {
    public static void main(String[] args) {
        try (JavaSparkContext spark = Job.context("order reports")) {
            StorageLevel level =
                    Job.fixed(args) ? StorageLevel.MEMORY_ONLY_SER() : StorageLevel.MEMORY_ONLY();
            JavaRDD<Order> orders = Job.numbers(spark, 3_000_000, 12).map(Order::new).persist(level);
            for (int report = 0; report < 4; report++) {
                System.out.println(
                        orders.map(order -> (long) (order.customer + order.product).length())
                                .reduce(Long::sum));
            }
        }
    }
}
