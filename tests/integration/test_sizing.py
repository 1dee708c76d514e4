"""Sizing, `tune` and `tune --next`, on an invented job whose needs a test chooses."""

import json
import os
import signal

import pytest

from harness import paths, processes
from harness.cli import edenscope, edenscope_json
from harness.scenes import Jvm
from harness.simulated import HEAP, MIB, OVERHEAD, TUNE_ENV, mib_of, simulate, tune_command
from harness.spark import Spark, java_job

YARN = {"spark.master": "yarn"}


def sizing(store, *options):
    return edenscope_json("report", store, *options)["sizing"]


def read_settings(text):
    return dict(line.split("=", 1) for line in text.splitlines() if not line.startswith("#"))


def next_settings(store, *options):
    env = {"XDG_CACHE_HOME": store.parent / "cache"}
    return read_settings(edenscope("tune", "--next", store, *options, env=env).stdout)


def test_an_oversized_job_is_told_what_fits_and_what_it_saves(tmp_path):
    simulate(tmp_path, live_mib=1000)
    found = sizing(tmp_path, "--price", "core=0.04,gb=0.005")
    assert found["settings"] == {HEAP: "1920m"}
    assert found["sizes"][0]["must_fit"] == 1000 * MIB
    assert found["saving_gb_hours"] == pytest.approx((8192 - 1920) / 1024)
    assert found["saving_cost"] == pytest.approx(0.005 * found["saving_gb_hours"])
    assert f"--conf {HEAP}=1920m" in edenscope("report", tmp_path).stdout


def test_a_cache_that_fitted_still_fits(tmp_path):
    simulate(tmp_path, live_mib=2100, storage_mib=2000, settings={"spark.memory.fraction": "0.5"})
    assert 2000 < (mib_of(sizing(tmp_path)["settings"][HEAP]) - 300) * 0.5 < 3000


def test_python_that_lived_in_the_unused_heap_gets_an_overhead(tmp_path):
    simulate(tmp_path, live_mib=200, python_mib=3000, settings=YARN)
    settings = sizing(tmp_path)["settings"]
    assert settings[HEAP] == "512m"
    assert mib_of(settings[OVERHEAD]) > 3300


def test_sizes_that_were_advised_together_are_one_lever_in_a_comparison(tmp_path):
    job = {"live_mib": 200, "python_mib": 3000}
    simulate(tmp_path / "before", **job, settings=YARN | {HEAP: "8g"})
    simulate(tmp_path / "after", **job, settings=YARN | sizing(tmp_path / "before")["settings"])
    found = edenscope_json("compare", tmp_path / "before", tmp_path / "after")
    assert [change["key"] for change in found["changes"] if not change["derived"]] == [HEAP]
    assert found["verdict"] == "better"


def test_native_memory_does_not_hide_in_a_heap_that_was_never_touched(tmp_path):
    settings = {"spark.master": "k8s", OVERHEAD: "4g"}
    simulate(tmp_path, live_mib=200, native_mib=2000, settings=settings)
    assert mib_of(sizing(tmp_path)["settings"][OVERHEAD]) > 2000


def test_the_heap_stays_above_the_jobs_xms(tmp_path):
    flags = {"InitialHeapSize": str(4096 * MIB)}
    simulate(tmp_path, live_mib=200, flags=flags)
    assert sizing(tmp_path)["settings"] == {HEAP: "4g"}


def test_a_job_near_its_limit_is_told_before_it_fails(tmp_path):
    simulate(tmp_path, live_mib=7000)
    found = sizing(tmp_path)
    assert mib_of(found["settings"][HEAP]) > 12_000
    assert found["saving_gb_hours"] < 0


@pytest.mark.parametrize("ending", [{"exit": {"code": 1}}, {"goodbye": False}])
def test_a_failed_or_partial_run_shrinks_nothing(tmp_path, ending):
    simulate(tmp_path, live_mib=200, ending=ending, unfinished=True)
    assert sizing(tmp_path)["settings"] == {}


def test_an_executor_of_another_resource_profile_is_left_out_of_a_shared_stage(tmp_path):
    Jvm().stage().tasks(1, 5, at=10).pauses([1, 11], 0.01, 0.2).write(tmp_path)
    other = Jvm("2").tasks(1, 5, at=10).pauses([1, 11], 0.01, 5)
    other.records[0].applications[0].resource_profile = 1
    other.records[1].tasks[0].allocated_bytes *= 2
    other.write(tmp_path)
    assert mib_of(sizing(tmp_path)["settings"][HEAP]) < 5000


def test_a_fleet_is_ranked_by_saving_and_sized_for_its_worst_run(tmp_path):
    store = tmp_path / "store"
    for name, live_mib in [("varies", 3000), ("small", 200), ("varies", 200), ("full", 4500)]:
        simulate(store, live_mib=live_mib, name=name)
    env = {"XDG_CACHE_HOME": tmp_path / "cache"}
    for _ in ("read", "cached"):
        output = edenscope("runs", store, "--by", "saving", "--format", "json", env=env).stdout
        found = json.loads(output)
        assert [(run["name"], run["sizing"].get(HEAP)) for run in found["runs"]] == [
            ("small", "512m"),
            ("varies", "5632m"),
            ("varies", "5632m"),
            ("full", None),
        ]
        assert found["saving_gb_hours"] == pytest.approx(7.5 + 2 * 2.5)


@pytest.mark.parametrize("doubles_on", [2, 3, 4, 5, 7])
def test_ten_days_of_next_recover_from_a_doubled_input_within_one_run(tmp_path, doubles_on):
    store = tmp_path / "store"
    days = []
    for day in range(1, 11):
        settings = next_settings(store)
        scale = 2 if day >= doubles_on else 1
        succeeded = simulate(store, live_mib=600 * scale, scale=scale, settings=settings)
        days.append((mib_of(settings.get(HEAP, "8g")), succeeded))
    assert [day for day, (_, succeeded) in enumerate(days, 1) if not succeeded] in (
        [],
        [doubles_on],
    )
    assert all(days[i + 1][0] >= days[i][0] / 2 for i in range(9))
    assert days[-1][0] <= 3072, days


def test_next_goes_back_after_a_slowdown(tmp_path):
    store = tmp_path / "store"
    simulate(store, live_mib=200, settings={HEAP: "8g"})
    assert next_settings(store) == {HEAP: "4g"}
    simulate(store, live_mib=200, settings={HEAP: "4g"}, slowdown=1.15)
    assert next_settings(store) == {HEAP: "8g"}


def test_next_does_not_feed_a_leak_for_ever(tmp_path):
    store = tmp_path / "store"
    for _ in range(6):
        simulate(store, live_mib=1e6, settings=next_settings(store))
    assert mib_of(next_settings(store)[HEAP]) <= 32 * 1024


def test_next_needs_to_know_which_job(tmp_path):
    store = tmp_path / "store"
    simulate(store, live_mib=200, name="orders 2025-03-01")
    simulate(store, live_mib=4500, name="billing")
    refused = edenscope("tune", "--next", store, check=False)
    assert refused.returncode == 2
    assert "--app" in refused.stderr
    assert next_settings(store, "--app", "orders 2025-03-02") == {HEAP: "4g"}


def tuned(folder, runs, **job):
    result = edenscope(*tune_command(folder, runs, **job), env=TUNE_ENV)
    return result.stdout, read_settings((folder / "trials/best.conf").read_text())


def test_tune_keeps_what_wins(tmp_path):
    output, best = tuned(tmp_path, 4, live_mib=600)
    assert best == {HEAP: "1152m"}
    assert "memory GB-hours -86%" in output
    assert not (tmp_path / "trials/trial-3").exists()


@pytest.mark.parametrize(
    ("fault", "result"), [("slowdown", "slower"), ("rows", "wrote other rows")]
)
def test_tune_drops_what_loses_and_tries_the_middle(tmp_path, fault, result):
    output, best = tuned(tmp_path, 3, live_mib=200, below_mib=1000, below={fault: 2})
    assert result in output
    assert best == {HEAP: "2g"}


def test_only_a_rerun_tries_a_heap_in_which_buffers_spill(tmp_path):
    output, best = tuned(tmp_path, 3, live_mib=200, buffers_mib=1500)
    advised = sizing(tmp_path / "trials/trial-1")["settings"][HEAP]
    assert mib_of(best[HEAP]) < 1500 < 0.6 * mib_of(advised), output

    simulate(tmp_path / "store", live_mib=200, buffers_mib=1500, settings={HEAP: advised})
    assert next_settings(tmp_path / "store") == {HEAP: advised}


def test_tune_first_makes_a_failing_job_succeed(tmp_path):
    output, best = tuned(tmp_path, 4, live_mib=9000)
    assert "now succeeds" in output
    assert mib_of(best[HEAP]) > 10_000


def test_tune_reruns_nothing_without_leave(tmp_path):
    result = edenscope(*tune_command(tmp_path, None, live_mib=200), env=TUNE_ENV, check=False)
    assert result.returncode == 2
    assert "repeats its writes" in result.stderr
    assert not (tmp_path / "trials").exists()


def test_tune_goes_on_after_an_interruption(tmp_path):
    hold = tmp_path / "hold"
    hold.touch()
    job = {"live_mib": 200, "below_mib": 1000, "below": {"wait_while": str(hold)}}
    with processes.Process(
        [paths.EDENSCOPE, *tune_command(tmp_path, 2, **job)], env=TUNE_ENV
    ) as tune:
        processes.wait_until(hold.read_text, "the second trial")
        os.kill(tune.pid, signal.SIGTERM)
        assert tune.wait(check=False).returncode == 1
    assert read_settings((tmp_path / "trials/best.conf").read_text()) == {}
    hold.unlink()
    first = sorted((tmp_path / "trials/trial-1").iterdir())
    assert tuned(tmp_path, 2, **job)[1] == {HEAP: "512m"}
    assert sorted((tmp_path / "trials/trial-1").iterdir()) == first
    other = edenscope(*tune_command(tmp_path, 2, live_mib=300), env=TUNE_ENV, check=False)
    assert "another command" in other.stderr


def test_a_size_that_the_code_sets_is_not_tried_but_left_to_the_user(tmp_path):
    output, best = tuned(tmp_path, 4, live_mib=600, by_code={HEAP: "8g"})
    assert best == {} and not (tmp_path / "trials/trial-2").exists()
    assert f'.config("{HEAP}", "1152m")' in " ".join(output.split())


def test_tune_gives_real_spark_the_advised_heap(tmp_path):
    spark = Spark(tmp_path)
    job = java_job("workload", "workload.Small")
    command = spark.command(job, agent=False, conf={"spark.driver.memory": "6g"})
    tune = [paths.EDENSCOPE, "tune", "--runs", "2", "-o", tmp_path / "trials", "--", *command]
    with spark.start(tune) as process:
        process.wait(240)
    advised = sizing(tmp_path / "trials/trial-1")["settings"]["spark.driver.memory"]
    (jvm,) = edenscope_json("report", tmp_path / "trials/trial-2")["executors"]
    assert jvm["heap_max_bytes"] == mib_of(advised) * MIB <= 2048 * MIB


@pytest.mark.matrix
def test_tune_stops_a_trial_that_has_clearly_lost(tmp_path):
    spark = Spark(tmp_path)
    job = tmp_path / "job.py"
    job.write_text(
        "import time\n"
        "from pyspark.sql import SparkSession\n"
        "spark = SparkSession.builder.getOrCreate()\n"
        "spark.range(10**8).selectExpr('sum(id)').collect()\n"
        "time.sleep(0 if spark.conf.get('spark.driver.memory') == '6g' else 3600)\n"
        "spark.stop()\n"
    )
    command = spark.command([job], agent=False, conf={"spark.driver.memory": "6g"})
    tune = [paths.EDENSCOPE, "tune", "--runs", "2", "-o", tmp_path / "trials", "--", *command]
    with spark.start(tune) as process:
        output = process.wait(600).stdout
    assert "stopped" in output
    assert "not to be trusted" in output
    assert read_settings((tmp_path / "trials/best.conf").read_text()) == {}
