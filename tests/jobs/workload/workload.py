"""Java RDD, SQL and Python UDF jobs in one application. Prints their results as JSON.

Usage: workload.py FOLDER SECRET, with the jar of this folder's classes in --jars.
"""

import json
import sys
import time

from pyspark.sql import SparkSession
from pyspark.sql.functions import col, expr, udf
from pyspark.sql.types import StringType

folder, secret = sys.argv[1:]
spark = SparkSession.builder.appName("workload").getOrCreate()
context = spark.sparkContext
rdds, java_context = context._jvm.workload.Rdds, context._jsc
results = {}


def group(name, description=None):
    context.setLocalProperty("spark.jobGroup.id", name)
    context.setLocalProperty("spark.job.description", description)


def allocate_before_python(mebibytes):
    rows = spark.range(0, 2, 1, 2).select(expr(f"allocate(cast({mebibytes} + id * 0 as int)) t"))
    return [row[0] for row in rows.select(udf(lambda name: name)("t")).collect()]


context.setLocalProperty("db.password", f"{secret}-property")
spark.conf.set("spark.sql.catalog.lake.credential", f"{secret}-session")

group("words")
results["words"] = rdds.countWords(java_context, f"{folder}/words")
group("fail", f"SELECT * FROM users WHERE password = '{secret}-description'")
results["fail"] = rdds.failOnce(java_context, f"{secret}-exception")
group("fetch", f"load jdbc:postgresql://etl:{secret}-url@db/sales")
results["fetch"] = rdds.loseFetch(java_context)
group("kill")
rdds.kill(java_context, f"{folder}/started")

# The first tasks on an executor also load classes, so each measured job follows an empty one.
group("warm-up")
rdds.allocate(java_context, 0)
group("allocate", "Nightly allocation")
results["allocate"] = rdds.allocate(java_context, 1024)

group("sql")
spark.range(0, 30_000, 1, 3).selectExpr("id", "id % 5 as k").write.parquet(f"{folder}/table")
table = spark.read.parquet(f"{folder}/table").where(f"cast(id as string) != '{secret}-literal'")
results["sql"] = sorted(map(list, table.groupBy("k").sum("id").collect()))

group("udf")
digits = udf(lambda number: str(len(str(number))))
results["udf"] = sorted(map(list, table.groupBy(digits(col("id"))).count().collect()))

spark.udf.registerJavaFunction("allocate", "workload.Allocator", StringType())
group("warm-up")
allocate_before_python(0)
group("writer")
threads = allocate_before_python(4096)

# The cancelled task must have ended too, or the event log would lack it.
while any(e.numRunningTasks() for e in java_context.sc().statusTracker().getExecutorInfos()):
    time.sleep(0.05)
spark.stop()
print(json.dumps({"results": results, "threads": threads}))
