package com.acme.orders;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/**
 * Sums each customer's orders, where one customer has half of them. With the argument `reduce` it
 * sums before the shuffle. tests/fixtures/invoices holds a run of each kind.
 */
public final class Invoices {
    private static final int SLICES = 12;
    private static final int ORDERS_PER_SLICE = 350_000;
    private static final int PARTITIONS = 48;

    public static void main(String[] args) {
        SparkConf conf = new SparkConf().setAppName("nightly invoices");
        try (JavaSparkContext spark = new JavaSparkContext(conf)) {
            List<Integer> slices = IntStream.range(0, SLICES).boxed().collect(Collectors.toList());
            JavaPairRDD<Integer, String> orders =
                    spark.parallelize(slices, SLICES).flatMapToPair(Invoices::read);
            JavaPairRDD<Integer, Long> totals =
                    args.length > 0 && args[0].equals("reduce")
                            ? orders.mapValues(Invoices::cents).reduceByKey(Long::sum, PARTITIONS)
                            : orders.groupByKey(PARTITIONS).mapValues(Invoices::total);
            System.out.println(totals.values().reduce(Long::sum));
        }
    }

    private static Iterator<Tuple2<Integer, String>> read(int slice) {
        return IntStream.range(slice * ORDERS_PER_SLICE, (slice + 1) * ORDERS_PER_SLICE)
                .mapToObj(Invoices::order)
                .iterator();
    }

    private static Tuple2<Integer, String> order(int id) {
        int customer = id % 2 == 0 ? 0 : id % 20_011;
        return new Tuple2<>(customer, id + ",EUR," + id % 9973);
    }

    private static long cents(String order) {
        return Long.parseLong(order.split(",")[2]);
    }

    private static long total(Iterable<String> orders) {
        List<Long> amounts = new ArrayList<>();
        for (String order : orders) {
            amounts.add(cents(order));
        }
        return amounts.stream().mapToLong(Long::longValue).sum();
    }
}
