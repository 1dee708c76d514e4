package com.acme.faults;

import org.apache.spark.sql.SparkSession;

/** Runs the SQL given as its argument, and throws the rows away. */
public final class Queries {
    public static void main(String[] args) {
        SparkSession spark = Job.session("query");
        spark.sql(args[0]).write().format("noop").mode("overwrite").save();
        spark.stop();
    }
}
