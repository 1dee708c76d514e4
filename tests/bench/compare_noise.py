"""How often `edenscope compare` calls a difference between runs that are identical.

    PYTHONPATH=tests python tests/bench/compare_noise.py DIR --rounds 5

Each round adds one run of every job to DIR. Then every run is compared with the next of its job,
and also with all its later ones. With --rounds 0 it only judges what DIR holds.
"""

import argparse
import itertools
import shutil
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from harness import faults
from harness.cli import edenscope_json
from harness.spark import CLUSTER

NAMES = ["retention-group", "cache", "churn-udf", "spill", "leak", "humongous", "collector-serial"]
JOBS = {name: faults.FAULTS[name] for name in NAMES}
JOBS["two-executors"] = replace(faults.FAULTS["churn-young"], master=CLUSTER)
CALLED = ("better", "worse")


def record(folder):
    for name, job in JOBS.items():
        with tempfile.TemporaryDirectory() as scratch:
            shutil.move(faults.run(job, scratch).recording, folder / name / str(time.time_ns()))


def judge(title, pairs):
    ratios = defaultdict(list)
    totals = verdicts = stages = sites = changes = 0
    for before, after in pairs:
        result = edenscope_json("compare", before, after)
        called = [name for name, total in result["totals"].items() if total["verdict"] in CALLED]
        if called:
            print(f"  {before.parent.name} {before.name} {after.name}: {', '.join(called)}")
        totals += bool(called)
        verdicts += result["verdict"] in CALLED
        metrics = [metric for stage in result["stages"] for metric in stage["metrics"].values()]
        stages += any(metric["verdict"] in CALLED for metric in metrics)
        sites += bool(result["sites"])
        changes += bool(result["changes"])
        for name, total in result["totals"].items():
            if total["before"] and total["after"]:
                low, high = sorted([total["before"], total["after"]])
                ratios[name].append(high / low - 1)
    print(f"{title}: {len(pairs)} pairs. Called: a total in {totals}, the verdict in {verdicts},")
    print(f"a stage's figure in {stages}. Listed: a site in {sites}, a change in {changes}.")
    for name, values in ratios.items():
        values.sort()
        print(f"  {name:20} median {values[len(values) // 2]:7.1%}  largest {values[-1]:7.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    for name in JOBS:
        (options.folder / name).mkdir(parents=True, exist_ok=True)
    for _ in range(options.rounds):
        record(options.folder)
    runs = [sorted((options.folder / name).iterdir()) for name in JOBS]
    judge("Each with the next", [pair for job in runs for pair in itertools.pairwise(job)])
    judge("All pairs", [pair for job in runs for pair in itertools.combinations(job, 2)])


if __name__ == "__main__":
    main()
