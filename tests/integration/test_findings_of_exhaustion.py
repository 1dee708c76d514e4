"""Memory that ran out or will, on invented recordings."""

import re

import pytest

from harness.cli import edenscope
from harness.scenes import (
    EVERY_5_S,
    GIB,
    USER,
    Jvm,
    busy,
)


def dying(heap_gib, used_gib, *, done=False, **fields):
    jvm = Jvm(**fields).stage().tasks(4, 100, done=done).pauses([99], 0.5, heap_gib, kind="FULL")
    pulse = {"container_used_bytes": round(used_gib * GIB), "container_limit_bytes": 10 * GIB}
    return jvm.add(100, pulse={**pulse, "resident_bytes": 6 * GIB, "heap_committed_bytes": 5 * GIB})


def test_a_container_kill_is_never_cured_with_heap(verdict):
    finding = verdict("container-kill", dying(3, 9.9), goodbye=False)
    assert finding["inferred"]
    assert "inferred" in finding["cause"]
    assert re.fullmatch(r"--conf spark.executor.memoryOverhead=\d+g", finding["paste"])


def test_a_full_heap_under_kill_9_is_no_container_kill(verdict):
    jvm = dying(7.9, 9.9, chosen={"OnOutOfMemoryError": "kill -9"})
    assert verdict("oom-heap", jvm, goodbye=False)["inferred"]


def test_an_idle_executor_that_is_stopped_is_no_finding(report):
    assert report(dying(7.9, 9.9, done=True), goodbye=False)["findings"] == []


def test_a_lost_executor_with_memory_to_spare_is_not_called_healthy(report):
    result = report(dying(3, 6), goodbye=False)
    assert result["findings"] == []
    assert "Executor 1 stopped" in result["verdict"]


def test_one_oversized_request_is_not_blamed_on_the_heap(verdict):
    error = {"time_us": 50 * 10**6, "kind": "MEMORY_HEAP"}
    jvm = busy().pauses([49], 0.1, 0.5, kind="FULL").add(50, out_of_memory=[error])
    assert "in pieces" in verdict("oom-heap", jvm)["lever"]


def test_the_overhead_leaves_out_what_spark_adds_again(verdict):
    settings = {
        "spark.executor.memoryOverhead": "1g",
        "spark.executor.pyspark.memory": "2g",
        "spark.memory.offHeap.enabled": "true",
        "spark.memory.offHeap.size": "2g",
    }
    jvm = dying(3, 9.9, heap_max_bytes=5 * GIB, settings=settings)
    paste = verdict("container-kill", jvm, goodbye=False)["paste"]
    assert paste == "--conf spark.executor.memoryOverhead=2048m"


def test_a_container_that_is_ended_by_term_over_its_limit(verdict):
    jvm = Jvm(settings={"spark.executor.memoryOverhead": "1g"}).stage().tasks(4, 100, done=False)
    jvm.pauses([50], 0.1, 1).add(
        100, pulse={"resident_bytes": round(9.6 * GIB), "heap_committed_bytes": 5 * GIB}
    )
    verdict("container-kill", jvm)


def test_tasks_killed_long_before_are_not_charged_to_an_error(verdict):
    killed = {"id": 10**6, "status": "TASK_KILLED", "duration_us": 10**7}
    survivor = {
        "id": 10**6 + 1,
        "status": "TASK_SUCCEEDED",
        "start_us": 49 * 10**6,
        "duration_us": 10**7,
    }
    error = {"time_us": 50 * 10**6, "kind": "MEMORY_HEAP", "owner": {"task_id": 10**6 + 1}}
    jvm = busy().add(60, tasks=[killed, survivor], out_of_memory=[error])
    assert verdict("oom-heap", jvm)["severity"] == "warning"


def test_an_error_that_was_survived_comes_before_the_gc_that_led_to_it(report):
    error = {"time_us": 97 * 10**6, "kind": "MEMORY_HEAP"}
    jvm = Jvm(None).pauses(EVERY_5_S, 1, 7.6, kind="FULL").add(99, out_of_memory=[error])
    (finding,) = report(jvm.add(100, exit={"code": 0}))["findings"]
    assert (finding["kind"], finding["severity"]) == ("oom-heap", "warning")


def growing(gib_at):
    """Tasks that fill 100 s and leave objects behind, with next to no time in GC."""
    jvm = busy().samples(USER, survival=0.5)
    for at in range(15, 99, 10):
        left = round(gib_at(at) * GIB)
        site = {"owner": {"stage_id": 0}, "stack": jvm.frames, "bytes": left}
        census = {"after_marking": True, "bytes": left, "ended_task_bytes": left, "sites": [site]}
        jvm.pauses([at], 0.01, gib_at(at)).add(at + 0.1, census=census)
    return jvm


def test_a_heap_that_grows_gets_a_time_until_it_fills_while_gc_is_cheap(verdict):
    finding = verdict("leak", growing(lambda at: at / 50))
    assert "full in 5.1 min" in finding["cause"]
    assert "Job.parse:7" in finding["lever"] and finding["settings"] is None
    assert sum(part["bytes"] for part in finding["account"]) == pytest.approx(1.9 * GIB)


def test_a_pool_that_fills_and_stays_is_no_leak(report):
    assert report(growing(lambda at: min(at, 35) / 10))["findings"] == []


@pytest.mark.parametrize(("top", "kinds"), [(100, ["leak"]), (30, [])])
def test_native_memory_that_keeps_growing_is_never_given_more_overhead(report, top, kinds):
    jvm = busy(settings={"spark.executor.memoryOverhead": "4g"})
    for at in range(0, 101, 5):
        resident = round((8 + min(at, top) / 50) * GIB)
        jvm.add(at, pulse={"resident_bytes": resident, "heap_committed_bytes": 8 * GIB})
    findings = report(jvm)["findings"]
    assert [finding["kind"] for finding in findings] == kinds
    assert all("in 100 s" in f["cause"] and f["settings"] is None for f in findings)


def test_an_executor_killed_for_its_memory_by_the_drivers_word(verdict):
    change = {"executor_id": "1", "removal": "REMOVAL_MEMORY_LIMIT"}
    driver = Jvm("driver").add(101, driver={"executors": [change]})
    assert not verdict("container-kill", driver, dying(3, 8), goodbye=False)["inferred"]


def test_results_over_sparks_limit(verdict):
    ended = {"id": 0, "result": "RESULT_TOO_LARGE", "end_us": 10**8}
    driver = Jvm("driver").add(100, driver={"jobs": [ended], "stages": [ended]})
    finding = verdict("size-limit", driver, busy())
    assert "maxResultSize" in finding["cause"] and finding["executor"] == "driver"


def test_the_overviews_memory_is_not_that_of_an_executor_that_had_only_started(tmp_path):
    dying(3, 6).write(tmp_path, goodbye=False)
    Jvm("2").add(100, pulse={"resident_bytes": GIB // 8}).write(tmp_path)
    assert re.search(r"^  Memory +6.00 GiB at most", edenscope("report", tmp_path).stdout, re.M)
