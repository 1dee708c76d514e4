"""Runs the named workloads in one application, each after a warm-up, and prints their times.

Arguments: a scratch folder, the TPC-H data folder, then the workloads. NAME-later repeats one.
"""

import json
import sys
import time
from pathlib import Path

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

scratch, tpch_data, *wanted = sys.argv[1:]
spark = SparkSession.builder.appName("overhead").getOrCreate()
java, context = spark._jvm.overhead.Workloads, spark.sparkContext._jsc


def discard(frame):
    frame.write.format("noop").mode("overwrite").save()


def text(size):
    lines = Path(scratch) / "lines.txt"
    if not lines.exists():
        rows = (
            f"user{i % 977}, page{i * 7 % 5003}, {i % 89 + 10}, ok{i}\n" for i in range(500_000)
        )
        lines.write_text("".join(rows))
    java.parseText(context, str(lines), 12 * size)


def sql_json(size):
    document = """concat('{"id":', id, ',"name":"user', id % 977, '","tags":["a","b"]}')"""
    rows = spark.range(0, 2_000_000 * size, 1, 4).selectExpr(f"{document} AS document")
    discard(rows.select(F.from_json("document", "id long, name string, tags array<string>")))


def tiny(size):
    java.tinyTasks(context, 20_000 if size > 1 else 3_000)


def udf(size):
    label = F.udf(lambda number, word: f"{word}-{number % 7}")
    rows = spark.range(0, 1_500_000 * size, 1, 4).selectExpr("id", "cast(id AS string) AS word")
    discard(rows.select(label("id", "word")))


def shallow(size):
    """Generated code that makes small strings, a few frames deep, then a join and a window."""
    rows = spark.range(0, 2_000_000 * size, 1, 4)
    key = F.concat_ws("-", F.upper(F.hex(F.col("id") % 50_000)), F.lit("shop"))
    sales = rows.select(key.alias("key"), F.lpad(F.col("id").cast("string"), 12, "0").alias("code"))
    totals = sales.groupBy("key").agg(F.count("*").alias("n"), F.sum(F.length("code")).alias("sum"))
    ranked = totals.withColumn("rank", F.rank().over(Window.partitionBy("n").orderBy("key")))
    discard(sales.join(ranked.hint("broadcast"), "key").select(F.substring("code", 3, 6), "rank"))


def tpch(size):
    sys.path.append(str(Path(__file__).parents[1] / "tpch"))
    import queries

    queries.register(spark, tpch_data)
    for _ in range(1 if size == 1 else 2):
        for query in queries.QUERIES.values():
            discard(spark.sql(query))


for name in wanted:
    first = name.removesuffix("-later")
    workload = sql_json if first == "json" else globals()[first]
    if name == first:
        workload(1)
    start = time.monotonic()
    workload(3)
    print(json.dumps({"workload": name, "start": start, "end": time.monotonic()}), flush=True)
spark.stop()
