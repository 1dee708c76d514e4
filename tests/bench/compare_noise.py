"""How often `edenscope compare` calls a difference where there is none, and misses a planted one.

    PYTHONPATH=tests python tests/bench/compare_noise.py FOLDER [JOB...]

Runs each PySpark job of tests/jobs/sizing several times, and compares all reruns of one job, and
all different jobs. With --slowdown it also sets three runs against three that wait for 15% of
their time; do that on an idle machine. FOLDER keeps the runs. Exits with 1 on any miss.
"""

import argparse
import itertools
import statistics
import sys
from pathlib import Path

from harness import cases, paths
from harness.cli import edenscope_json

JOBS = "aggregate star_join ranking words json_fields"
CALLED = ("better", "worse")


def record(name: str, folder: Path, *args: float) -> Path:
    job = paths.JOBS / "sizing/jobs.py"
    case = cases.Case(name, job, cases.Answer(""), [name, *args], needs=["tpch"])
    return cases.run(case, folder).recording


def count_called(title: str, pairs: list) -> int:
    results = [edenscope_json("compare", *pair) for pair in pairs]
    called = [result["summary"] for result in results if result["verdict"] in CALLED]
    rows = sum(any(row["verdict"] in CALLED for row in r["totals"].values()) for r in results)
    print(f"{title}: {len(pairs)} pairs; the verdict is called in {len(called)}, a row in {rows}")
    print(*called, sep="\n")
    return len(called)


def slowdown_is_called(name: str, folder: Path) -> bool:
    """One side after the other, as users run them."""
    plain = [record(name, folder / f"plain/{number}") for number in range(3)]
    times_ms = [edenscope_json("report", run)["totals"]["duration_ms"] for run in plain]
    for number in range(3):
        record(name, folder / f"slow/{number}", 0.15 * statistics.mean(times_ms) / 1000)
    result = edenscope_json("compare", folder / "plain", folder / "slow")
    print(result["summary"])
    return result["verdict"] == "worse"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("jobs", nargs="*", default=JOBS.split())
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--slowdown", action="store_true")
    options = parser.parse_args()
    runs = [
        [record(name, options.folder / name / str(number)) for number in range(options.rounds)]
        for name in options.jobs
    ]
    reruns = [pair for job in runs for pair in itertools.combinations(job, 2)]
    misses = count_called("Reruns", reruns)
    firsts = [run for job in runs for run in job[:1]]
    misses += count_called("Other jobs", list(itertools.combinations(firsts, 2)))
    if options.slowdown:
        for name in options.jobs:
            misses += not slowdown_is_called(name, options.folder / "slowdown" / name)
    return misses > 0


if __name__ == "__main__":
    sys.exit(main())
