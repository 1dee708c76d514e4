package com.acme.faults;

import org.apache.spark.api.java.JavaSparkContext;

/** Equal tasks that only compute. */
public final class Scores {
    public static void main(String[] args) {
        try (JavaSparkContext spark = Job.context("scores")) {
            System.out.println(
                    Job.numbers(spark, 400_000, 40).map(id -> Job.mix(id, 10_000)).reduce(Long::sum));
        }
    }
}
