"""Segments, windows, and the reports on streaming queries and servers."""

import csv
import io
import itertools

import pytest

from harness import paths, processes, records
from harness.cli import edenscope, edenscope_json, largest_site
from harness.collector import Collector
from harness.jvm import java_command
from harness.processes import wait_until
from harness.records import Record
from harness.scenes import GIB, MIB, Jvm
from harness.spark import Spark, java_job

SMALL_EDEN = ["-Xmx96m", "-Xmn2m", "-XX:+UseSerialGC"]
PAUSE_COUNTS = ("young_gcs", "full_gcs", "other_pauses")


def segments(folder, prefix="edenscope-"):
    """Of one JVM, oldest first."""
    return sorted(folder.glob(f"{prefix}*"), key=offset_of)


def offset_of(path):
    return int(path.name.split(".")[1]) if path.name.count(".") == 2 else 0


def written_past(folder, offset, prefix="edenscope-"):
    wait_until(lambda: any(offset_of(one) > offset for one in segments(folder, prefix)), "segments")


def lifelong(folder, agent):
    job = ("known", "known.Lifelong", folder / "stop")
    return processes.Process(java_command(*job, agent=agent, options=SMALL_EDEN))


def finish(folder, java):
    (folder / "stop").touch()
    return java.wait(check=False)


def pause_count(figures):
    return sum(figures[name] for name in PAUSE_COUNTS)


def logged_pauses(log):
    return log.read_text().count(" Pause ")


def test_at_its_cap_a_recording_keeps_its_end_and_the_sums_of_the_rest(tmp_path):
    folder, log = tmp_path / "recording", tmp_path / "gc.log"
    job = ("known", "known.Lifelong", tmp_path / "stop")
    options = [*SMALL_EDEN, f"-Xlog:gc:file={log}"]
    command = java_command(*job, agent=f"dir={folder},max-size=256k", options=options)
    with processes.Process(command) as java:
        written_past(folder, 400_000)
        finish(tmp_path, java)
    files = segments(folder)
    assert offset_of(files[0]) > 0
    assert sum(path.stat().st_size for path in files) <= 256 << 10
    report = edenscope_json("report", folder)
    assert report["complete"], report["notes"]
    assert report["outcome"] == "failed"
    assert report["findings"][0]["kind"] == "oom-heap"
    # Those objects were sampled, and their stack defined, in a segment that has long gone.
    (loaded,) = [
        site
        for site in report["sites"]
        if site["method"] == "known.Lifelong.load" and site["class"] == "byte[]"
    ]
    assert loaded["allocated_bytes"] == 0 and loaded["gc_caused_ms"] > 0
    # A young collection that turns into a full one is one pause, and two lines of the log.
    recorded = pause_count(report["earlier"]) + pause_count(report["totals"])
    assert 0 <= logged_pauses(log) - recorded <= report["totals"]["full_gcs"]
    assert "the figures begin at" in " ".join(report["notes"])
    assert "have been deleted" in edenscope("export", folder, "--format", "csv").stderr


def sampled_sites(store):
    """The largest of each closed later segment, read alone. One of under a second may have none."""
    reports = [edenscope_json("report", path) for path in segments(store)[1:-1]]
    return [largest_site(one) for one in reports if any(site["class"] for site in one["sites"])]


def test_segments_cross_a_restart_of_the_collector_and_each_stands_alone(tmp_path):
    store, local = tmp_path / "store", tmp_path / "local"
    with Collector(store) as first:
        agent = f"collector=127.0.0.1:{first.port},dir={local},max-size=1m"
        with lifelong(tmp_path, agent) as java:
            written_past(store, 0)
            first.send_signal(9)
            wait_until(lambda: len(segments(local, "unsent-")) > 1, "two local segments")
            with Collector(store, port=first.port):
                wait_until(lambda: not segments(local, "unsent-"), "the agent to catch up")
                written_past(store, offset_of(segments(store)[-1]))
                sites = wait_until(lambda: sampled_sites(store), "a segment with a profile")
                finish(tmp_path, java)
    files = segments(store)
    assert all(
        offset_of(one) + one.stat().st_size - 28 == offset_of(after)
        for one, after in itertools.pairwise(files)
    )
    whole = edenscope_json("report", store)
    assert whole["complete"] and whole["earlier"] is None
    for path in files[1:-1]:
        alone = edenscope_json("report", path)
        assert alone["app"]["id"] == whole["app"]["id"]
    assert {site["method"] for site in sites} == {"known.Lifelong.churn"}

    edges = [f"{whole['totals']['duration_ms'] * part / 4:.0f}ms" for part in (1, 2, 3)]
    parts = [edenscope_json("report", store, *window)["totals"] for window in adjacent(edges)]
    assert sum(map(pause_count, parts)) == pause_count(whole["totals"])
    allocated = sum(part["allocated_bytes"] for part in parts)
    assert allocated == pytest.approx(whole["totals"]["allocated_bytes"], rel=0.01)


@pytest.mark.matrix
def test_under_a_cap_a_late_error_gets_the_same_verdict(tmp_path):
    """A collector keeps all segments. The newest that fit are those that the agent would keep."""
    store, capped = tmp_path / "store", tmp_path / "capped"
    with Collector(store) as collector:
        agent = f"collector=127.0.0.1:{collector.port},dir={tmp_path},max-size=1m"
        job = java_job("workload", "workload.LateExhaustion")
        Spark(tmp_path).submit(job, agent=agent, check=False, timeout=900)
    capped.mkdir()
    room = 1 << 20
    for path in reversed(segments(store)):
        if (room := room - path.stat().st_size) >= 0:
            (capped / path.name).hardlink_to(path)
    whole, part = edenscope_json("report", store), edenscope_json("report", capped)
    assert part["earlier"]["task_count"] > 0
    assert part["earlier"]["task_count"] + part["totals"]["task_count"] == 15_001
    assert whole["findings"][0]["site"]["method"] == "workload.LateExhaustion.hoard"
    for field in ("kind", "site", "stage", "task", "lever", "settings"):
        assert part["findings"][0][field] == whole["findings"][0][field]


def adjacent(edges):
    inner = [["--since", a, "--until", b] for a, b in itertools.pairwise(edges)]
    return [["--until", edges[0]], *inner, ["--since", edges[-1]]]


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    """From 22:13:20 UTC on 14 November 2023: a task that takes 26 hours and allocates 1 GiB in
    each, a short task and a pause each hour, and an OutOfMemoryError in the third hour."""
    folder = tmp_path_factory.mktemp("day")
    jvm = Jvm().stage("Long").stage("Short", number=1).tasks(1, 1, done=False)
    long_id = jvm.records.pop().tasks[0].id
    for hour in range(1, 27):
        at = hour * 3600
        jvm.tasks(1, 1, at=at - 1800, stage=1).pauses([at - 900], 0.1, 1)
        status = "TASK_SUCCEEDED" if hour == 26 else "TASK_RUNNING"
        long = {"duration_us": at * 10**6, "allocated_bytes": hour * GIB, "status": status}
        jvm.add(at - 1, tasks=[{"id": long_id, **long}], pulse={"allocated_bytes": 2 * hour * GIB})
    jvm.add(9000, out_of_memory=[{"time_us": 9000 * 10**6, "kind": "MEMORY_HEAP"}])
    jvm.write(folder)
    Jvm("2").tasks(1, 1, stage=1).write(folder)
    return folder


def test_adjacent_windows_add_up_and_share_out_a_long_task(day):
    whole = edenscope_json("report", day)["totals"]
    reports = [edenscope_json("report", day, *window) for window in adjacent(["2h", "5h", "20h"])]
    for name in ("task_count", "young_gcs", "pause_ms", "allocated_bytes", "task_ms"):
        assert sum(report["totals"][name] for report in reports) == pytest.approx(whole[name]), name
    long = reports[1]["stages"][0]
    assert (long["allocated_bytes"], long["task_ms"]) == (3 * GIB, 3 * 3600e3)
    assert [len(report["executors"]) for report in reports] == [2, 1, 1, 1]
    assert all(report["complete"] for report in reports)


def test_a_real_jvms_counters_add_up_over_windows():
    def cpu_ms(*window):
        report = edenscope_json("report", paths.FIXTURES / "invoices/before", *window)
        return sum(executor["process_cpu_ms"] or 0 for executor in report["executors"])

    assert cpu_ms("--until", "20s") + cpu_ms("--since", "20s") == pytest.approx(cpu_ms())


def test_a_profile_counts_for_the_time_that_it_covers(tmp_path):
    profile = {"owner": {"stage_id": 0}, "total": {"samples": 1, "bytes": GIB, "caused_ns": 10**8}}
    jvm = Jvm().tasks(1, 5, at=1).tasks(1, 5, at=12).pauses([3, 14], 0.1, 1)
    jvm.add(16, profiles=[profile | {"span_ms": 15_000}]).write(tmp_path)
    parts = [edenscope_json("report", tmp_path, *window) for window in adjacent(["10s"])]
    assert [part["totals"]["gc_caused_ms"] for part in parts] == pytest.approx([60, 40])


def test_a_verdict_rests_on_its_window_alone(day):
    def kinds(*window):
        return [finding["kind"] for finding in edenscope_json("report", day, *window)["findings"]]

    assert "oom-heap" in kinds("--since", "2h", "--until", "3h")
    assert "oom-heap" not in kinds("--until", "2h") + kinds("--since", "3h")


@pytest.mark.parametrize(
    ("since", "hours"),
    [
        ("90min", 1.5),
        ("+1.5h", 1.5),
        ("2023-11-15T01:13:20Z", 3),
        ("2023-11-15 02:13:20", 3),
        ("2023-11-15 06:43:20 +05:30", 3),
        ("2023-11-14 20:13:20.000 -0500", 3),
        ("2023-11-15 01:13:20 UTC", 3),
        ("23/11/15 02:13:20", 3),
        ("2023-11-16", 24 + 2800 / 3600),
        ("14:13:20", 15),
        ("2:13:20 pm", 15),
        ("2PM", 15 - 800 / 3600),
        ("23:13:20", 24),
        ("13:13:20Z", 15),
        ("-2h", 24 - 1 / 3600),
    ],
)
def test_times_as_people_type_them(day, since, hours):
    report = edenscope_json("report", day, "--since", since, env={"TZ": "CET-1"})
    from_ms = report["window"]["from_unix_ms"] - report["app"]["start_unix_ms"]
    assert from_ms == pytest.approx(hours * 3600e3)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--since", "noonish"], "is not a time"),
        (["--since", "2023-02-30"], "is not a time"),
        (["--until", "14:00 CET"], "is not a time"),
        (["--last", "5"], "is not a length of time"),
        (["--last", "1h", "--since", "2h"], "give one"),
        (["--since", "yesterday 2pm"], "they run from 2023-11-14"),
        (["--since", "3h", "--until", "2h"], "no records in that window"),
    ],
)
def test_a_window_that_makes_no_sense(day, options, words):
    for command in (["report"], ["export", "--format", "csv"]):
        result = edenscope(*command, day, *options, check=False, env={"TZ": "UTC"})
        assert result.returncode != 0 and words in result.stderr


def test_export_and_compare_take_windows(day):
    table = edenscope("export", day, "--format", "csv", "--table", "pauses", "--last", "3h").stdout
    assert len(list(csv.DictReader(io.StringIO(table)))) == 3
    sides = ["--last", "1h", "--before-until", "-24h", "--after-last", "2h"]
    pauses = edenscope_json("compare", day, *sides)["totals"]["pause_ms"]
    assert (pauses["before"], pauses["after"]) == (100, 200)


def test_a_window_opens_no_segment_before_it(tmp_path):
    start = {"start_unix_ms": 1_700_000_000_000}
    hours = []
    for hour in range(4):
        at_us = hour * 3600 * 10**6
        before = {"tasks": hour, "last_stage_id": hour * 30_000} if hour else None
        task = {"id": hour, "start_us": at_us + 10**9, "status": "TASK_SUCCEEDED"}
        hours += [Record(time_us=at_us, jvm=start, segment=before)]
        hours += [Record(time_us=at_us + 10**9, tasks=[task], goodbye=hour == 3)]
    records.write(tmp_path, hours)
    latest = edenscope_json("report", tmp_path)
    assert (latest["totals"]["task_count"], latest["earlier"]["task_count"]) == (3, 1)
    assert edenscope_json("report", tmp_path, "--since", "0")["totals"]["task_count"] == 4

    segments(tmp_path)[1].unlink()
    assert not edenscope_json("report", tmp_path, "--since", "0")["complete"]
    assert edenscope_json("report", tmp_path, "--last", "1h")["complete"]


def test_a_server_s_queries_are_ranked_by_who_sent_them(tmp_path):
    for name, field in (("sessions", "session"), ("groups", "job_group")):
        jvm = Jvm()
        for number, (sender, tasks) in enumerate([("ann", 1), ("bo", 3), ("ann", 1), (None, 1)]):
            origin = {"session": "one", field: sender}
            jvm.add(0, stages=[{"id": number, "sql_execution_id": number, "origin": origin}])
            jvm.tasks(tasks, 1, stage=number)
        jvm.write(tmp_path / name)
        clients = edenscope_json("report", tmp_path / name)["clients"]
        found = [(one[field], one["query_count"], one["allocated_bytes"] / GIB) for one in clients]
        assert found == [("bo", 1, 3), ("ann", 2, 2), (None, 1, 1)]
        assert "Session or job group" in edenscope("report", tmp_path / name).stdout


def streaming(folder, state_rows, settings=()):
    """A batch of 1,000 rows each 10 s, in two stages. Its state takes 1 MiB a row."""
    jvm = Jvm("driver")
    for batch, rows in enumerate(state_rows):
        at = 10 * batch
        for number in (2 * batch, 2 * batch + 1):
            stage = {"id": number, "shape": number % 2, "origin": {"batch": batch}}
            if batch == 0:
                stage |= {"rdds": [{"class_name": "StateStoreRDD"}], "sql_execution_id": 0}
                stage |= {"origin": {"batch": 0, "stream_id": "a"}, "settings": settings}
            # A stage is described as its first task ends, which is after its first profile.
            profile = {"owner": {"stage_id": number}, "total": {"samples": 1, "bytes": MIB}}
            jvm.add(at + 0.5, profiles=[profile]).add(at + 1, stages=[stage])
            jvm.tasks(2, 1, at=at + 1, stage=number)
        ended = {"stream_id": "a", "stream_name": "orders", "batch": batch, "input_rows": 1000}
        ended |= {"end_us": (at + 4) * 10**6, "duration_ms": 4000}
        ended |= {"trigger_ms": 3000 if batch < 10 else 10_000}
        ended |= {"states": [{"rows": rows, "bytes": rows * MIB}]}
        jvm.add(at + 4, driver={"batches": [ended]})
        jvm.pauses([at + 3.9], 0.1, 1 + rows / 1024 + batch % 3)
    jvm.write(folder)
    return edenscope_json("report", folder)


def test_the_batches_of_a_stream_are_one_row(tmp_path):
    report = streaming(tmp_path, [0] * 40)
    stages = [(one["batch_count"], one["task_count"], one["skew"]) for one in report["stages"]]
    assert stages == [(40, 80, None)] * 2
    assert len(report["queries"]) == 1
    assert {batch["allocated_bytes"] for batch in report["batches"]} == {4 * GIB}
    (stream,) = report["streams"]
    assert (stream["median_batch_ms"], stream["interval_ms"]) == (4000, 10_000)
    assert (stream["trigger_ms"], stream["late_share"]) == (10_000, 0.25)
    assert stream["bytes_per_row"] == pytest.approx(4 * GIB / 1000)
    later = edenscope_json("report", tmp_path, "--since", "100s")
    assert [stage["batch_count"] for stage in later["stages"]] == [30, 30]


def test_only_state_that_keeps_growing_on_the_heap_fills_it(tmp_path):
    def foretold(name, state_rows, **options):
        return streaming(tmp_path / name, state_rows, **options)["streams"][0]["fills_in_ms"]

    growing = range(0, 4100, 100)
    room_mib = 8192 - 1024 - growing[-1]
    assert foretold("growing", growing) == pytest.approx(room_mib / 10 * 1000, rel=0.01)
    assert foretold("levelled", [min(rows, 2500) for rows in growing]) is None
    assert foretold("evicted", [rows % 1300 for rows in growing]) is None
    key = "spark.sql.streaming.stateStore.providerClass"
    rocks = [{"key": key, "value": "RocksDBStateStoreProvider"}]
    assert foretold("rocks", growing, settings=rocks) is None


def test_figures_from_before_records_were_dropped_give_no_verdict(tmp_path):
    """As the first release left a recording that had reached its cap."""
    error = {"time_us": 20 * 10**6, "kind": "MEMORY_HEAP"}
    for name, last in (("quiet", {}), ("failed", {"out_of_memory": [error]})):
        jvm = Jvm().tasks(8, 10).pauses([1, 2, 3], 0.01, 0.5)
        jvm.add(19, loss={"pauses": 900}).add(20, **last).write(tmp_path / name)
    assert not edenscope_json("report", tmp_path / "quiet")["judged"]
    finding = edenscope_json("report", tmp_path / "failed")["findings"][0]
    assert finding["kind"] == "oom-heap"
    assert not any(
        word in " ".join([finding["cause"], *finding["evidence"]]) for word in ("512 MiB", "array")
    )
