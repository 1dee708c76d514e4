package com.acme.faults;

import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** Sums by key with groupByKey, which holds every value. Fixed: reduceByKey. */
public final class GroupTotals {
    public static void main(String[] args) {
        try (JavaSparkContext spark = Job.context("customer totals")) {
            JavaPairRDD<Long, Long> sales =
                    Job.numbers(spark, 8_000_000, 2)
                            .mapToPair(id -> new Tuple2<>(id % 20_011, 1000 + id % 5000));
            JavaPairRDD<Long, Long> totals =
                    Job.fixed(args)
                            ? sales.reduceByKey(Long::sum)
                            : sales.groupByKey().mapValues(GroupTotals::sum);
            System.out.println(totals.values().reduce(Long::sum));
        }
    }

    private static long sum(Iterable<Long> amounts) {
        long total = 0;
        for (long amount : amounts) {
            total += amount;
        }
        return total;
    }
}
