"""Is the sizing right? PYTHONPATH=tests python3 tests/bench/sizing.py FOLDER [JOB...]

Gives each job, with far too much memory, to `tune --runs 4`. Then it repeats the sizes that the
first trial advised, and with --sweep searches for the smallest heap that is at most 10% slower.
Prints the table of docs/sizing.md. FOLDER keeps the runs. Time it on an idle machine. Exits with 1
if an advised run fails or is over 10% slower.
"""

import argparse
import bisect
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from harness import cases, paths
from harness.cli import edenscope_json

JOBS = (
    "aggregate large_lists star_join large_cache ranking words large_hash_join json_fields"
    " cached_table large_blocks merge_join pandas_udf"
)
HEAP = "spark.executor.memory"
SWEEP_MIB = [512, 768, 1024, 1536, 2048, 3072, 4096, 6144]
SLOWER_MAX = 1.1


def case_of(name: str, options: argparse.Namespace) -> cases.Case:
    job, conf = paths.JOBS / "sizing/jobs.py", {HEAP: options.heap}
    return cases.Case(name, job, cases.Answer(""), [name], conf, ["tpch"], scale=options.scale)


def report_of(recording: Path) -> dict:
    return edenscope_json("report", recording, "--pauses")


def heap_mib(report: dict) -> int:
    return cases.mib(report["app"]["settings"][HEAP])


def slowdown(report: dict, first: dict) -> float:
    if report["outcome"] != "succeeded":
        return float("inf")
    return report["totals"]["duration_ms"] / first["totals"]["duration_ms"]


def smallest_mib(case: cases.Case, folder: Path, first: dict, advised_mib: int) -> int:
    def suffices(mib: int) -> bool:
        run = cases.run(case, folder / f"{mib}m", settings={HEAP: f"{mib}m"})
        return slowdown(report_of(run.recording), first) <= SLOWER_MAX

    heaps = [mib for mib in SWEEP_MIB if mib < advised_mib]
    return [*heaps, advised_mib][bisect.bisect_left(heaps, True, key=suffices)]


@dataclass
class Row:
    peak_mib: float
    advised_mib: int
    smallest_mib: int | None
    times: list[float]
    tuned: str


def measure(case: cases.Case, folder: Path, options: argparse.Namespace) -> Row:
    tuning = cases.run(case, folder / "tune", trials=4)
    first, *trials = map(report_of, sorted(tuning.recording.glob("trial-*")))
    settings = first["sizing"]["settings"]
    advised = cases.mib(settings.get(HEAP, options.heap))
    reruns = [trial for trial in trials[:1] if heap_mib(trial) == advised]
    while settings and len(reruns) < options.repeats:
        run = cases.run(case, folder / f"{advised}m-{len(reruns)}", settings=settings)
        reruns.append(report_of(run.recording))
    pauses = [pause for pause in first["pauses"] if pause["executor"] != "driver"]
    _, best = tuning.tuned
    saved = 1 - best["sizing"]["memory_gb_hours"] / first["sizing"]["memory_gb_hours"]
    return Row(
        1.2 * max(pause["heap_before_bytes"] or 0 for pause in pauses) / 2**20,
        advised,
        smallest_mib(case, folder, first, advised) if options.sweep else None,
        sorted(slowdown(report, first) for report in reruns),
        f"{heap_mib(best)} | {saved:.0%}",
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("jobs", nargs="*", default=JOBS.split())
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--heap", default="8g", help="of the first run")
    parser.add_argument("--scale", type=int, default=1, help="times the TPC-H input")
    parser.add_argument("--sweep", action="store_true")
    options = parser.parse_args()
    print("| Job | Peak + 20% | Advised | Times | Smallest | Tuned | GB-hours saved |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    rows = []
    for name in options.jobs:
        rows.append(row := measure(case_of(name, options), options.folder / name, options))
        times = ", ".join(f"{time:.2f}" for time in row.times)
        cells = [f"{row.peak_mib:.0f}", row.advised_mib, times, row.smallest_mib, row.tuned]
        print(f"| `{name}` |", " | ".join(str(cell or "-") for cell in cells), "|", flush=True)
    pairs = [("advised_mib", "peak_mib")]
    if options.sweep:
        pairs += [("advised_mib", "smallest_mib"), ("smallest_mib", "peak_mib")]
    for part, whole in pairs:
        mean = statistics.geometric_mean(getattr(row, part) / getattr(row, whole) for row in rows)
        print(f"{part} over {whole}: {mean:.2f}")
    failed = any(float("inf") in row.times for row in rows)
    return failed or any(statistics.median(row.times or [1]) > SLOWER_MAX for row in rows)


if __name__ == "__main__":
    sys.exit(main())
