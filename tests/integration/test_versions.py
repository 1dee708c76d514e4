"""Every Spark from 3.1, and every JDK, through each of the agent's hooks."""

import pytest

from harness.cli import edenscope_json
from harness.spark import SPARK_3, SPARK_4, Spark, java_job

pytestmark = pytest.mark.matrix

PAIRS = [
    ("3.1.3", 8),
    ("3.1.3", 11),
    ("3.2.4", 11),
    ("3.3.4", 17),
    ("3.4.4", 17),
    (SPARK_3, 8),
    ("4.0.5", 21),
    ("4.1.4", 17),
    ("4.2.1", 21),
    (SPARK_4, 25),
]


@pytest.mark.parametrize(("version", "jdk"), PAIRS)
def test_tasks_stages_and_sites(tmp_path, version, jdk):
    spark = Spark(tmp_path, version, jdk)
    job = java_job("versions", "versions.Everything")
    # With that refill, JDK 8's own counter reads up to 2% high, as the report's note says.
    options = ["-XX:TieredStopAtLevel=1", *(["-XX:-FastTLABRefill"] if jdk == 8 else [])]
    done = spark.submit(job, event_log=True, options=options)
    report = edenscope_json("report", spark.recording, "--tasks")
    tasks = sorted(report["tasks"], key=lambda task: task["id"])

    assert done.stderr.count("edenscope: ") == (jdk == 8)
    assert (report["app"]["name"], report["app"]["spark_version"]) == ("everything", version)
    assert [(task["id"], task["stage"], task["run_ms"]) for task in tasks] == sorted(
        (end["Task Info"]["Task ID"], end["Stage ID"], end["Task Metrics"]["Executor Run Time"])
        for end in spark.event_log("TaskEnd")
    )
    assert [task["allocated_bytes"] for task in tasks[2:4]] == pytest.approx([1 << 30] * 2, 0.005)
    assert any("FastTLABRefill" in note for note in report["notes"]) == (jdk == 8)
    assert tasks[-1]["error_class"] == "java.lang.ArithmeticException"
    names = " ".join(stage["name"] for stage in report["stages"])
    assert "HashAggregate" in names
    assert report["stages"][1]["name"].startswith("foreach at Everything.java:23")
    if jdk > 8:
        largest = max(report["sites"], key=lambda site: site["allocated_bytes"])
        assert largest["method"] == "versions.Everything.allocate"
