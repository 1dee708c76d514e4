"""A Python worker that grows to 900 MiB while the JVM's heap stays nearly empty."""

import time

from pyspark import SparkContext


def load_model(rows):
    layers = []
    for _ in range(30):
        layers.append(b"w" * (30 << 20))
        time.sleep(0.15)
    yield len(layers) + sum(rows)


with SparkContext(appName="score with a large model") as spark:
    print(spark.parallelize(range(10), 1).mapPartitions(load_model).collect())
