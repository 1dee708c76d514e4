"""Starts Spark from plain Python, as a notebook does, and reports while the session runs.

Usage: notebook.py FLAG EDENSCOPE
"""

import subprocess
import sys
import time

from pyspark.sql import SparkSession

flag, edenscope = sys.argv[1:]
spark = SparkSession.builder.config("spark.driver.extraJavaOptions", flag).getOrCreate()
spark.sparkContext.parallelize(range(3), 3).count()
time.sleep(3)
subprocess.run([edenscope, "report", "recording", "--format", "json"], check=True)
