"""Sets a recording against Spark's event log, and `report` against the History Server.

PYTHONPATH=tests python3 tests/bench/history_server.py record FOLDER   # a 20,000-task job
PYTHONPATH=tests python3 tests/bench/history_server.py measure FOLDER  # on an idle machine
"""

import json
import statistics
import sys
import time
import urllib.request

from harness import processes
from harness.cli import edenscope, edenscope_json
from harness.spark import Spark, java_job

TASKS = 20_000


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def history_server_load_s(spark, app):
    """The first request for an application, which replays its log. Start-up is left out."""
    port = processes.free_port()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(path):
        return json.load(direct.open(f"http://127.0.0.1:{port}/api/v1/applications{path}"))

    command = [spark.home / "bin/spark-class", "org.apache.spark.deploy.history.HistoryServer"]
    options = f"-Dspark.history.fs.logDirectory={spark.events} -Dspark.history.ui.port={port}"
    with spark.start(command, {"SPARK_HISTORY_OPTS": options}):
        processes.wait_until(lambda: processes.listening(port) and get(""), "the History Server")
        return seconds(lambda: get(f"/{app}/jobs"))


def measure(spark):
    report = edenscope_json("report", spark.recording)
    assert report["complete"] and report["totals"]["task_count"] == TASKS
    recording, log = (
        sum(file.stat().st_size for file in folder.glob("[!.]*"))
        for folder in (spark.recording, spark.events)
    )
    print(f"recording {recording:,} bytes, event log {log:,} bytes: 1/{log / recording:.1f}")

    ours = statistics.median(
        seconds(lambda: edenscope("report", spark.recording)) for _ in range(9)
    )
    theirs = statistics.median(history_server_load_s(spark, report["app"]["id"]) for _ in range(3))
    print(f"report {ours:.3f} s, History Server {theirs:.2f} s: {theirs / ours:.0f} times")


def record(spark):
    spark.submit(java_job("workload", "workload.ManyTasks", TASKS), event_log=True, timeout=900)


if __name__ == "__main__":
    step, folder = sys.argv[1:]
    {"record": record, "measure": measure}[step](Spark(folder))
