package com.acme.faults;

import java.util.Collections;
import java.util.Iterator;
import org.apache.spark.api.java.JavaSparkContext;

/** Each task keeps a sliding window of recent rows. Arguments: rows, and the window's length. */
public final class Sessions {
    public static void main(String[] args) {
        int length = Integer.parseInt(args[1]);
        try (JavaSparkContext spark = Job.context("sessions")) {
            System.out.println(
                    Job.numbers(spark, Long.parseLong(args[0]), 16)
                            .mapPartitions(ids -> slide(ids, length))
                            .reduce(Long::sum));
        }
    }

    private static Iterator<Long> slide(Iterator<Long> ids, int length) {
        Order[] window = new Order[length];
        long total = 0;
        for (int at = 0; ids.hasNext(); at = (at + 1) % length) {
            total += window[at] == null ? 0 : window[at].cents;
            window[at] = new Order(ids.next());
        }
        return Collections.singleton(total).iterator();
    }
}
