"""The agent beside async-profiler, JFR and a Java agent, in either order."""

import shutil
import zipfile

import pytest

from harness import jvm, peers
from harness.cli import agent_flag, edenscope_json
from harness.spark import SPARK_3, Spark, java_job

pytestmark = pytest.mark.matrix


def java_agent(folder):
    jar = shutil.copy(jvm.job_jar("neighbour"), folder / "neighbour.jar")
    manifest = "Premain-Class: neighbour.Retransformer\nCan-Retransform-Classes: true\n"
    with zipfile.ZipFile(jar, "a") as archive:
        archive.writestr("META-INF/MANIFEST.MF", manifest)
    return [f"-javaagent:{jar}"]


@pytest.mark.parametrize("first", [True, False], ids=["first", "last"])
def test_all_of_them_get_their_results(tmp_path, first):
    spark = Spark(tmp_path, SPARK_3)
    ours = [agent_flag(f"dir={spark.recording}")]
    theirs = [*java_agent(tmp_path), *peers.jfr(tmp_path), *peers.async_profiler(tmp_path)]
    options = ours + theirs if first else theirs + ours
    job = java_job("versions", "versions.Everything")
    done = spark.submit(job, agent=False, options=options, event_log=True)
    report = edenscope_json("report", spark.recording, "--tasks")

    assert "retransformed org.apache.spark.executor.Executor$TaskRunner" in done.stdout
    assert 'Exception in thread "retransformer"' not in done.stderr
    assert sorted((task["id"], task["run_ms"]) for task in report["tasks"]) == sorted(
        (end["Task Info"]["Task ID"], end["Task Metrics"]["Executor Run Time"])
        for end in spark.event_log("TaskEnd")
    )
    assert report["sites"] or "sampling slot" in report["no_sampling_reason"]
    assert "Everything.allocate" in (tmp_path / "a.collapsed").read_text()
    assert b"versions/Everything" in (tmp_path / "a.jfr").read_bytes()
