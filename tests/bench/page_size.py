"""Measures the page of large runs: its size, and the time to open it.

PYTHONPATH=tests python tests/bench/page_size.py
"""

import statistics
import tempfile
from pathlib import Path

from harness import paths, processes
from harness.browser import chromium, visit
from harness.cli import edenscope

REPEATS = 3
SHAPES = [  # tasks, executors, stages, distinct stacks
    (5_000, 10, 10, 200),
    (100_000, 100, 50, 2_000),
    (100_000, 1_000, 1_000, 2_000),
]
PAINTED = """() => new Promise(done =>
    requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"""


def opening_ms(browser, url):
    """From the start of navigation in a new tab to the first paint with the charts in it."""
    with visit(browser, url) as page:
        painted_ms = page.evaluate(PAINTED)
        assert page.locator(".chart, .flame").count() > 0
        return painted_ms


def main():
    print("tasks executors stages stacks | MB | open ms | open at the flame graph ms")
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        page = Path(folder) / "page.html"
        for number, shape in enumerate(SHAPES):
            store = Path(folder) / str(number)
            names = ["--tasks", "--executors", "--stages", "--sites"]
            options = [word for pair in zip(names, shape, strict=True) for word in pair]
            processes.run([paths.BUILD / "bin" / "make_store", store, *options])
            edenscope("report", store, "-o", page)
            medians = []
            for url in (page.as_uri(), page.as_uri() + "#view=flame&fold=no"):
                medians.append(statistics.median(opening_ms(browser, url) for _ in range(REPEATS)))
            size = f"{page.stat().st_size / 1e6:.1f}"
            print(*shape, "|", " | ".join([size, *(f"{ms:.0f}" for ms in medians)]))


if __name__ == "__main__":
    main()
