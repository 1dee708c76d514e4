"""The diagnosis on real Spark: faults are named, levers work, and healthy jobs give no finding."""

import pytest

from harness import cases, faults, jvm, tpch
from harness.cli import edenscope_json
from harness.spark import SPARK_4, Spark, java_job, python_job

QUICK = {"oom-heap-silent", "io-wait", "retention-partitions"}


def diagnose(fault, folder):
    report = edenscope_json("report", faults.run(fault, folder).recording)
    assert report["findings"], report["verdict"]
    return report, report["findings"][0]


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=() if n in QUICK else pytest.mark.matrix) for n in faults.FAULTS]
)
def test_fault_is_the_verdict_and_its_lever_works(name, tmp_path):
    fault = faults.FAULTS[name]
    before, finding = diagnose(fault, tmp_path / "before")
    assert finding["kind"] == fault.kind, before["findings"]
    assert before["verdict"].endswith(finding["cause"])
    assert len(finding["evidence"]) >= 2
    assert fault.lever in finding["lever"]

    cured = faults.run(faults.with_lever(fault, finding), tmp_path / "after")
    after = edenscope_json("report", cured.recording)
    # Whether a time got shorter is for tests/bench/levers.py to say, on an idle machine.
    if fault.fails or fault.kind == "flags":
        assert fault.kind not in [found["kind"] for found in after["findings"]]
        assert after["totals"]["failed_tasks"] == 0


def assert_all_healthy(recording, count):
    runs = edenscope_json("runs", recording)["runs"]
    assert len(runs) == count
    for run in runs:
        report = edenscope_json("report", recording, "--app", run["id"])
        assert report["findings"] == [], report["app"]
        assert report["verdict"].startswith("Healthy")


@pytest.mark.matrix
def test_tpch_is_healthy(tmp_path):
    spark = Spark(tmp_path)
    queries = [f"q{number}" for number in range(1, 23)]
    job = python_job("tpch/queries.py", tpch.data(cases.TPCH_SCALE), *queries)
    spark.submit(job, conf={"spark.driver.memory": "1g"})
    assert_all_healthy(spark.recording, len(queries))


def test_bundled_examples_are_healthy(tmp_path):
    spark = Spark(tmp_path)
    examples = jvm.spark_home(SPARK_4) / "examples/src/main/python"
    spark.submit(python_job("faults/bundled_examples.py", examples))
    assert_all_healthy(spark.recording, 4)


@pytest.mark.matrix
def test_fast_allocation_with_little_gc_is_healthy(tmp_path):
    spark = Spark(tmp_path)
    job = java_job("faults", "com.acme.faults.LogLines")
    spark.submit(job, options=[faults.PARALLEL])
    assert edenscope_json("report", spark.recording)["totals"]["allocated_bytes"] > 8 << 30
    assert_all_healthy(spark.recording, 1)
