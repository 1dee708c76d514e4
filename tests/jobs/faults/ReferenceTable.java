package com.acme.faults;

import org.apache.spark.api.java.JavaSparkContext;

/** Loads one table per JVM that all but fills the heap, and then needs little else. */
public final class ReferenceTable {
    private static long[][] table;

    public static void main(String[] args) {
        try (JavaSparkContext spark = Job.context("enrich orders")) {
            System.out.println(
                    Job.numbers(spark, 12_000_000, 8).map(ReferenceTable::enrich).reduce(Long::sum));
        }
    }

    private static synchronized void load() {
        if (table == null) {
            long[][] rows = new long[375_000][];
            for (int row = 0; row < rows.length; row++) {
                rows[row] = new long[124];
            }
            table = rows;
        }
    }

    private static long enrich(long id) {
        load();
        return (id + ":" + table[(int) (id % table.length)][0]).split(":").length;
    }
}
