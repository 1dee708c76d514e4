package com.acme.faults;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/** What the faulty jobs share. Each takes the argument `fixed` when its cure is a change of code. */
final class Job {
    private Job() {}

    static boolean fixed(String[] args) {
        return Arrays.asList(args).contains("fixed");
    }

    static JavaSparkContext context(String name) {
        return new JavaSparkContext(new SparkConf().setAppName(name));
    }

    static SparkSession session(String name) {
        return SparkSession.builder().appName(name).getOrCreate();
    }

    /** The numbers below `count`, made as they are read. */
    static JavaRDD<Long> numbers(JavaSparkContext spark, long count, int partitions) {
        List<Integer> slices = new ArrayList<>();
        for (int slice = 0; slice < partitions; slice++) {
            slices.add(slice);
        }
        return spark.parallelize(slices, partitions)
                .flatMap(slice -> range(count * slice / partitions, count * (slice + 1) / partitions));
    }

    private static Iterator<Long> range(long from, long to) {
        return LongStream.range(from, to).iterator();
    }

    /** Burns CPU without allocating. */
    static long mix(long seed, int rounds) {
        for (int round = 0; round < rounds; round++) {
            seed = (seed ^ (seed >>> 29)) * 0xbf58476d1ce4e5b9L + round;
        }
        return seed;
    }
}
