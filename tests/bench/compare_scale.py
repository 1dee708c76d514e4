"""Times `runs` and `compare` on made-up stores.

PYTHONPATH=tests python3 tests/bench/compare_scale.py
"""

import statistics
import tempfile
import time
from pathlib import Path

from harness import paths, processes
from harness.cli import edenscope

# Tasks, executors and stages of each side.
COMPARISONS = [(5000, 10, 10), (20_000, 4, 5000), (1_000_000, 1000, 10)]


def make_store(folder, **options):
    words = [word for name, value in options.items() for word in (f"--{name}", value)]
    processes.run([paths.BUILD / "bin" / "make_store", folder, *words])
    return folder


def show(what, repeats, *args, env=None):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        edenscope(*args, env=env)
        times.append(time.perf_counter() - start)
    print(f"{what}: {statistics.median(times):.3f} s")


def main(folder):
    store = make_store(folder / "store", apps=5000, names=50, tasks=40, executors=4, stages=5)
    env = {"XDG_CACHE_HOME": folder}
    show("runs, 5,000 applications, first call", 1, "runs", store, env=env)
    show("  later calls", 5, "runs", store, env=env)
    show("  as JSON", 5, "runs", store, "--format", "json", env=env)
    make_store(store / "new", seed=1, tasks=40)
    show("  with one new", 1, "runs", store, env=env)
    for tasks, executors, stages in COMPARISONS:
        sizes = {"tasks": tasks, "executors": executors, "stages": stages}
        sides = [make_store(folder / f"{tasks}-{seed}", seed=seed, **sizes) for seed in (1, 2)]
        show(f"compare, {sizes}", 1 if tasks > 100_000 else 3, "compare", *sides)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
