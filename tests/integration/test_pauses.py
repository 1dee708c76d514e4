"""The agent's pauses against HotSpot's own GC log."""

import collections
import re
import statistics

import pytest

from harness import gc_log, records
from harness.cli import edenscope_json
from harness.jvm import run_java
from harness.known import collector_options, grid

HEAP_BYTES = 128 << 20


@pytest.mark.parametrize(("jdk", "collector"), grid(["G1", "Parallel", "Serial"]))
def test_collections_match_the_gc_log(tmp_path, jdk, collector):
    log = tmp_path / "gc.log"
    options = [f"-Xmx{HEAP_BYTES}", "-XX:MetaspaceSize=4m", *collector_options(collector)]
    options += gc_log.options(log, jdk)
    run_java("known", "known.Collections", agent=f"dir={tmp_path}", jdk=jdk, options=options)
    report = edenscope_json("report", tmp_path, "--pauses")
    seen = [pause for pause in report["pauses"] if pause["kind"] != "other"]
    if (jdk, collector) == (8, "Serial"):
        # This log leaves out a young collection that gives up at once.
        seen = [p for p in seen if p["heap_after_bytes"] is not None or p["duration_ms"] > 1]
    logged = gc_log.pauses(log)
    # A concurrent cycle can go on after the agent's goodbye.
    while len(logged) > len(seen) and logged[-1].kind in ("remark", "cleanup"):
        logged.pop()

    assert {"young", "full"} <= {pause.kind for pause in logged}
    assert [(p["kind"], p["cause"]) for p in seen] == [(p.kind, p.cause) for p in logged]
    # A busy machine can stop the JVM between the two clocks, so totals are for the benchmark.
    pairs = [(ours["duration_ms"], theirs.ms) for ours, theirs in zip(seen, logged, strict=True)]
    assert statistics.median(abs(ours - ms) / max(0.2, 0.02 * ms) for ours, ms in pairs) <= 1
    figures = [
        (ours[f"heap_{when}"], getattr(theirs, when))
        for ours, theirs in zip(seen, logged, strict=True)
        for when in ("before_bytes", "after_bytes")
        if theirs.kind in ("young", "full")
    ]
    measured = [(ours, theirs) for ours, theirs in figures if ours is not None]
    assert len(measured) > len(figures) / 2
    assert max(abs(ours - theirs) for ours, theirs in measured) <= 0.02 * HEAP_BYTES


@pytest.mark.matrix
@pytest.mark.parametrize("jdk", [8, 11])
def test_cms_marks_are_not_full_collections(tmp_path, jdk):
    log = tmp_path / "gc.log"
    options = [
        "-Xmx512m",
        "-Xms512m",
        "-Xmn80m",
        "-XX:CMSInitiatingOccupancyFraction=30",
        "-XX:+UseConcMarkSweepGC",
    ]
    options += gc_log.options(log, jdk)
    run_java("known", "known.Ring", 60, 16000, agent=f"dir={tmp_path}", jdk=jdk, options=options)
    report = edenscope_json("report", tmp_path, "--pauses")
    logged = collections.Counter(pause.kind for pause in gc_log.pauses(log))
    seen = collections.Counter(
        "initial mark" if pause["cause"] == "CMS Initial Mark" else pause["kind"]
        for pause in report["pauses"]
    )

    assert report["totals"]["full_gcs"] == logged["full"]
    for kind in ("initial mark", "remark"):
        # One more cycle can run after the agent's goodbye.
        assert 2 < seen[kind] <= logged[kind] <= seen[kind] + 1
    ours = [p["heap_after_bytes"] for p in report["pauses"] if p["heap_after_bytes"] is not None]
    theirs = [p.after_bytes for p in gc_log.pauses(log) if p.kind in ("young", "full")]
    assert len(ours) > len(theirs) / 2
    # JDK 11 also logs a young collection that gives up at once.
    remaining = iter(theirs)
    assert all(any(abs(own - after) <= 1 << 20 for after in remaining) for own in ours)
    assert {pause["heap_before_bytes"] for pause in report["pauses"]} == {None}
    (path,) = tmp_path.glob("*.edenscope")
    edens = [p.eden_before_bytes for r in records.read(path) for p in r.pauses if p.kind == 1]
    assert statistics.median(edens) == pytest.approx(64 << 20, rel=0.02)
    assert "leak" not in [finding["kind"] for finding in report["findings"]]


@pytest.mark.matrix
def test_generational_shenandoah_has_cycles_but_no_survival(tmp_path):
    log = tmp_path / "gc.log"
    options = ["-Xmx256m", *collector_options("Shenandoah"), "-XX:ShenandoahGCMode=generational"]
    options += gc_log.options(log, 25)
    run_java("known", "known.Ring", 40, 3000, agent=f"dir={tmp_path}", jdk=25, options=options)
    report = edenscope_json("report", tmp_path)
    cycles = len(set(re.findall(r"GC\((\d+)\)", log.read_text())))
    assert report["totals"]["cycles"] == pytest.approx(cycles, rel=0.1, abs=3)
    assert report["totals"]["survival"] is None
    assert "generational Shenandoah" in report["no_survival_reason"]
    assert report["sites"][0]["method"] == "known.Ring.main"


@pytest.mark.matrix
def test_a_profiler_thread_that_falls_behind_says_so(tmp_path):
    options = ["-Xmx64m", "-Xmn1m", "-XX:+UseSerialGC"]
    run_java("known", "known.Starve", agent=f"dir={tmp_path}", jdk=17, options=options)
    assert any("fell behind" in note for note in edenscope_json("report", tmp_path)["notes"])


@pytest.mark.parametrize(("jdk", "collector"), grid(["Z", "Shenandoah"]))
def test_a_concurrent_collector_shows_its_cycles_and_stalls(tmp_path, jdk, collector):
    log = tmp_path / "gc.log"
    options = ["-Xmx128m", *collector_options(collector), f"-Xlog:gc,gc+alloc=debug:file={log}"]
    job = ("known.Sites", 6000, "1024:1:10")
    run_java("known", *job, agent=f"dir={tmp_path}", jdk=jdk, options=options)
    report = edenscope_json("report", tmp_path)

    cycles = len(set(re.findall(r"GC\((\d+)\)", log.read_text())))
    assert report["totals"]["cycles"] == pytest.approx(cycles, rel=0.1, abs=3)
    assert report["totals"]["stall_ms"] is not None
    assert any("cycles" in note for note in report["notes"])
    if collector == "Z":
        stalls = re.findall(r"Allocation Stall \(main\) ([\d.]+)ms", log.read_text())
        stall_ms = sum(map(float, stalls))
        assert report["totals"]["stall_ms"] == pytest.approx(stall_ms, rel=0.5, abs=400)


@pytest.mark.parametrize(("jdk", "collector"), grid(["Z"], since=17))
def test_no_agent_thread_enters_the_jvm_once_zgc_has_stopped(tmp_path, jdk, collector):
    """With a full heap that can crash the JVM, but too rarely for a test to wait for it."""

    def detached_threads(agent):
        options = [*collector_options(collector), "-Xlog:os+thread"]
        job = ("known.Sites", 1000, "1024:1:1")
        return run_java("known", *job, agent=agent, jdk=jdk, options=options).stdout.count(
            "JavaThread detaching"
        )

    assert detached_threads(f"dir={tmp_path}") == detached_threads(None) > 0
    assert edenscope_json("report", tmp_path)["complete"]
