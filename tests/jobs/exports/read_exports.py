"""Reads the exported tables in a folder, and prints their row counts and sums as JSON.

Arguments: the folder, and a name for this application and its jobs.
"""

import json
import sys
from pathlib import Path

from pyspark.sql import SparkSession

folder, name = Path(sys.argv[1]), sys.argv[2]
spark = SparkSession.builder.appName(name).getOrCreate()
spark.sparkContext.setJobDescription(name)

SUMMED = {
    "tasks": "allocated_bytes",
    "stages": "allocated_bytes",
    "sites": "allocated_bytes",
    "pauses": "duration_ms",
}
READERS = {
    "csv": lambda path: spark.read.csv(path, header=True, escape='"', mode="FAILFAST"),
    "jsonl": lambda path: spark.read.json(path, mode="FAILFAST"),
}

rows = None
for extension, read in READERS.items():
    for table, column in SUMMED.items():
        file = f"{table}.{extension}"
        part = read(str(folder / file)).selectExpr(
            f"'{file}' AS file", "app_id", "app_name", f"double({column}) AS figure"
        )
        rows = part if rows is None else rows.union(part)
rows.createOrReplaceTempView("rows")
sums = spark.sql(
    "SELECT file, app_id, app_name, count(*) n, sum(figure) sum FROM rows GROUP BY ALL"
)
print(json.dumps([row.asDict() for row in sums.collect()]))
spark.stop()
