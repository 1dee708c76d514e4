"""Chooses its master in code, whatever spark-submit was told."""

from pyspark import SparkContext

with SparkContext("local-cluster[1,1,1024]", "own master") as spark:
    print("sum", spark.parallelize(range(10), 2).sum(), flush=True)
