"""Pipeline.java for PySpark, whose RDD stages all look the same to the JVM."""

import sys

from pyspark.sql import SparkSession, functions


def numbers(spark, step, count):
    spark.sparkContext.setLocalProperty("step", step)
    return spark.sparkContext.parallelize(range(count))


def rows(spark, step, count):
    spark.sparkContext.setLocalProperty("step", step)
    return spark.range(count).withColumn("key", functions.col("id") % 97)


def rdd_steps(spark):
    # Tests put an RDD job here.
    words = numbers(spark, "words", 40000).map(lambda n: (str(n), 1)).reduceByKey(max)
    words.map(lambda pair: (len(pair[0]), 1)).reduceByKey(max).collect()
    numbers(spark, "sums", 3000).map(lambda n: (n % 1500, n)).reduceByKey(max).collect()
    for _ in range(3):
        numbers(spark, "loop", 1000).filter(lambda n: n % 2).count()


def sql_steps(spark):
    # Tests put a query here.
    digits = functions.udf(lambda n: len(str(n)), "int")
    rows(spark, "udf", 9000).groupBy(digits("id")).count().collect()
    rows(spark, "totals", 50000).groupBy("key").sum("id").count()


for variant in sys.argv[1:]:
    name, partitions, adaptive, order = variant.split(":")
    session = (
        SparkSession.builder.appName(name)
        .config("spark.default.parallelism", partitions)
        .config("spark.sql.shuffle.partitions", partitions)
        .config("spark.sql.adaptive.enabled", adaptive)
        .getOrCreate()
    )
    for steps in (rdd_steps, sql_steps) if order == "forward" else (sql_steps, rdd_steps):
        steps(session)
    session.stop()
