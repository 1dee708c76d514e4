package com.acme.faults;

import org.apache.spark.api.java.JavaSparkContext;

/** Allocates fast and keeps nothing: healthy, unless the young generation is tiny. */
public final class LogLines {
    public static void main(String[] args) {
        try (JavaSparkContext spark = Job.context("log lines")) {
            System.out.println(
                    Job.numbers(spark, 16_000_000, 8).map(LogLines::parse).reduce(Long::sum));
        }
    }

    private static long parse(long id) {
        String line = id + ",GET,/shop/item/" + id % 977 + ",200,firefox";
        return line.split(",")[2].toUpperCase().length();
    }
}
