"""Real Spark jobs whose collector or executor goes away."""

import os
import signal
import time

import pytest

from harness import records
from harness.cli import edenscope_json
from harness.collector import Collector
from harness.processes import free_port, wait_until
from harness.spark import CLUSTER, Spark, java_job

# Longer than an agent waits for an acknowledgement, and than it waits before it spills.
LONG_OUTAGE_S = 35


class Job:
    """Batches of tasks on two executors, for as long as the test needs them."""

    def __init__(self, folder):
        self.spark = Spark(folder)
        self.port = free_port()
        self.store = self.spark.recording / "store"
        self.stop_file = folder / "stop"
        self.process = self.spark.start(
            self.spark.command(
                java_job("batches", "batches.Batches", self.stop_file),
                master=CLUSTER,
                agent=f"collector=127.0.0.1:{self.port},dir={self.spark.recording}",
                options=["-XX:TieredStopAtLevel=1"],
                conf={"spark.scheduler.minRegisteredResourcesRatio": "1", "spark.cores.max": "2"},
                event_log=True,
            )
        )

    def collector(self):
        return Collector(self.store, port=self.port)

    def run_batches(self, count=3):
        wanted = self.process.stdout.count("sum") + count
        wait_until(lambda: self.process.stdout.count("sum") >= wanted, "batches")

    def await_storing(self):
        def sizes():
            return {path: path.stat().st_size for path in self.store.glob("*.edenscope")}

        before = sizes()
        wait_until(lambda: len(sizes().items() - before.items()) == 2, "both executors to report")

    def finish(self):
        self.stop_file.touch()
        assert set(self.process.wait().stdout.splitlines()) == {"sum 204"}

    def report(self):
        """From the store and whatever the agents spilled, once they have all ended."""

        def settled():
            report = edenscope_json("report", self.spark.recording, "--tasks")
            return all(executor["end"] != "running" for executor in report["executors"]) and report

        return wait_until(settled, "the executors to end")

    def assert_has_every_task_once(self):
        report = self.report()
        logged = [event["Task Info"]["Task ID"] for event in self.spark.event_log("TaskEnd")]
        assert sorted(task["id"] for task in report["tasks"]) == sorted(logged)
        assert report["complete"], report["notes"]

    def stored_tasks(self):
        stored = [
            record for path in self.store.glob("*.edenscope") for record in records.read(path)
        ]
        return [task.id for record in stored for task in record.tasks if task.status]


@pytest.fixture
def job(tmp_path):
    started = Job(tmp_path)
    with started.process:
        yield started


def test_collector_started_late_then_suspended_killed_and_restarted(job):
    job.run_batches()
    with job.collector() as collector:
        job.await_storing()
        collector.send_signal(signal.SIGSTOP)
        job.run_batches()
        collector.send_signal(signal.SIGCONT)
        job.await_storing()
        collector.send_signal(signal.SIGSTOP)
        job.run_batches()
        collector.send_signal(signal.SIGKILL)
    with job.collector() as collector:
        job.await_storing()
        collector.send_signal(signal.SIGTERM)
        collector.wait()
    job.run_batches()
    with job.collector():
        job.await_storing()
        job.finish()
        job.assert_has_every_task_once()
    assert sorted(job.stored_tasks()) == list(range(len(job.spark.event_log("TaskEnd"))))


@pytest.mark.matrix
def test_collector_hung_for_long(job):
    with job.collector() as collector:
        job.await_storing()
        collector.send_signal(signal.SIGSTOP)
        time.sleep(LONG_OUTAGE_S)
        collector.send_signal(signal.SIGCONT)
        job.await_storing()
        wait_until(lambda: not list(job.spark.recording.glob("*.edenscope")), "spills to go")
        job.finish()
        job.assert_has_every_task_once()


@pytest.mark.matrix
def test_collector_that_never_returns(job):
    with job.collector():
        job.run_batches()
        job.await_storing()
    job.run_batches()
    job.finish()
    job.assert_has_every_task_once()
    assert len(job.stored_tasks()) < len(job.spark.event_log("TaskEnd"))


@pytest.mark.matrix
def test_executor_killed_by_kill_9(job):
    with job.collector():
        job.run_batches(12)
        job.await_storing()
        victim = records.read(next(job.store.glob("*.edenscope")))[0].jvm
        killed_ms = time.time() * 1000
        os.kill(victim.pid, signal.SIGKILL)
        job.run_batches()
        job.finish()
        report = job.report()
    reported = {task["id"] for task in report["tasks"] if task["status"] == "succeeded"}
    logged = [event["Task Info"] for event in job.spark.event_log("TaskEnd")]
    missing = [task for task in logged if not task["Failed"] and task["Task ID"] not in reported]
    assert len(reported) + len(missing) == sum(not task["Failed"] for task in logged)
    for task in missing:
        assert task["Executor ID"] == victim.executor_id
        assert task["Finish Time"] > killed_ms - 1100
    assert any(f"xecutor {victim.executor_id}" in note for note in report["notes"]), report["notes"]
