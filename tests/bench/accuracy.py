"""Measures, at default settings, what is too noisy or too slow for a test.

    PYTHONPATH=tests python tests/bench/accuracy.py [sites] [clock] [effect] [blame]

All but `sites` need an otherwise idle machine.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from harness import gc_log, known
from harness.cli import edenscope_json
from harness.jvm import run_java
from harness.known import Site
from harness.spark import SPARK_3, Spark, java_job

COLLECTORS = ["G1", "Parallel", "Serial"]


def sites(new_folder):
    """How far shares and survival are from the truth, and how often their intervals hold it."""
    programs = {"share": (known.EVERY_SIZE, 12_000), "survival": (known.EVERY_SURVIVAL, 24_000)}
    for figure, (program, mebibytes) in programs.items():
        found = []
        for jdk in (11, 17, 21, 25):
            for collector in COLLECTORS:
                run = known.run_sites(
                    new_folder(), program, mebibytes, collector=collector, jdk=jdk
                )
                found += run[1]
        errors = sorted(100 * abs(site[figure] - site[f"true_{figure}"]) for site in found)
        held = sum(s[f"{figure}_low"] <= s[f"true_{figure}"] <= s[f"{figure}_high"] for s in found)
        print(
            f"{figure}: {len(found)} sites, median error {statistics.median(errors):.2f} points, "
            f"worst {errors[-1]:.2f}, {sum(error > 2 for error in errors)} above 2; "
            f"the interval held {held}"
        )


def logged_run(folder, job, options, watched=True):
    log = folder / "gc.log"
    agent = f"dir={folder}" if watched else None
    run_java("known", *job, agent=agent, options=[*options, *gc_log.options(log, None)])
    return gc_log.pauses(log)


def clock(new_folder):
    """Total pause time against the GC log's."""
    for collector in COLLECTORS:
        folder = new_folder()
        options = ["-Xmx128m", *known.collector_options(collector)]
        logged = logged_run(folder, ["known.Collections"], options)
        logged_ms = sum(pause.ms for pause in logged)
        extra_ms = edenscope_json("report", folder)["totals"]["pause_ms"] - logged_ms
        print(
            f"{collector}: {len(logged)} pauses, {100 * extra_ms / logged_ms:+.1f}%, "
            f"{extra_ms / len(logged):+.3f} ms each"
        )


def effect(new_folder, rounds=5):
    """Pause count and time in the GC log, with the agent over without."""
    small, arrays = [Site(256, 1, 2)], [Site(4 << 20, 64, 0), Site(256, 64, 2)]
    for name, program, collector in [
        ("small objects", small, "G1"),
        ("small objects", small, "Parallel"),
        ("4 MiB arrays", arrays, "G1"),
    ]:
        job = ["known.Sites", 8000, *(":".join(map(str, site)) for site in program)]
        options = ["-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch", *known.collector_options(collector)]
        runs = {True: [], False: []}
        for number in range(2 * rounds):
            watched = number % 4 in (0, 3)
            runs[watched].append(logged_run(new_folder(), job, options, watched))
        for figure, of in {"count": len, "ms": lambda run: sum(p.ms for p in run)}.items():
            without, watched = (sorted(map(of, runs[key])) for key in (False, True))
            change = statistics.median(watched) / statistics.median(without) - 1
            print(
                f"{name}, {collector}, pause {figure}: {100 * change:+.1f}%; without the agent "
                f"{without[0]:.0f} to {without[-1]:.0f}, "
                f"with it {watched[0]:.0f} to {watched[-1]:.0f}"
            )


def blame(new_folder):
    """What the top site was blamed for, against what fixing it removed."""
    for collector in COLLECTORS[:2]:
        reports = []
        for arguments in ([], ["fixed"]):
            spark = Spark(new_folder(), SPARK_3)
            job = java_job("blame", "blame.SideBySide", *arguments)
            spark.submit(job, options=["-Xms512m", *known.collector_options(collector)])
            reports.append(edenscope_json("report", spark.recording, "--tasks"))
        before, after = reports
        caused = [t["gc_caused_ms"] for t in sorted(before["tasks"], key=lambda t: t["partition"])]
        removed_ms = before["totals"]["pause_ms"] - after["totals"]["pause_ms"]
        blamed_ms = sum(
            s["gc_caused_ms"] for s in before["sites"] if "retain" in (s["method"] or "")
        )
        print(
            f"{collector}: {100 * caused[0] / sum(caused):.1f}% on the task that retains; "
            f"its method caused {blamed_ms:.0f} ms, and fixing it removed {removed_ms:.0f} ms"
        )


def main(names):
    with tempfile.TemporaryDirectory() as scratch:
        for part in (sites, clock, effect, blame):
            if part.__name__ in names or not names:
                part(lambda: Path(tempfile.mkdtemp(dir=scratch)))


if __name__ == "__main__":
    main(sys.argv[1:])
