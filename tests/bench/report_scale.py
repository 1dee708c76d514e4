"""How `report` grows with a run: PYTHONPATH=tests python3 tests/bench/report_scale.py

The stores are made up by make_store, and the largest takes 0.5 GB in the temporary folder.
"""

import os
import statistics
import subprocess
import tempfile
import time

from harness import paths, processes

SIZES = [(5_000, 10), (100_000, 100), (1_000_000, 1_000)]
FORMS = [[], ["--format", "json"], ["--format", "json", "--tasks"]]
REPEATS = 3


def measure(store: str, options: list[str]) -> tuple[float, float]:
    """Seconds and peak resident MiB."""
    start = time.perf_counter()
    child = subprocess.Popen(
        [paths.EDENSCOPE, "report", store, *options], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    for tasks, executors in SIZES:
        with tempfile.TemporaryDirectory() as store:
            sizes = ["--tasks", tasks, "--executors", executors]
            processes.run([paths.BUILD / "bin" / "make_store", store, *sizes])
            for options in FORMS:
                runs = [measure(store, options) for _ in range(REPEATS)]
                seconds, mebibytes = zip(*runs, strict=True)
                print(
                    f"{tasks:>9,} tasks {executors:>5,} executors {' '.join(options):22}"
                    f"{statistics.median(seconds):7.3f} s {max(mebibytes):5.0f} MiB"
                )


if __name__ == "__main__":
    main()
