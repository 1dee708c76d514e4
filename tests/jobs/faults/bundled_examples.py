"""Runs Python examples that come with Spark, one application each. Argument: their folder."""

import random
import runpy
import sys
from pathlib import Path

randomly = random.Random(1)


def write(name, make_line):
    Path(name).write_text("".join(f"{make_line()}\n" for _ in range(60_000)))
    return name


def numbers(count):
    return " ".join(str(randomly.randrange(500)) for _ in range(count))


folder = Path(sys.argv[1])
for example, *arguments in (
    ("pi.py", "10"),
    ("wordcount.py", write("words.txt", lambda: numbers(12))),
    ("sort.py", write("numbers.txt", lambda: numbers(1))),
    ("pagerank.py", write("links.txt", lambda: numbers(2)), "3"),
):
    sys.argv = [example, *arguments]
    runpy.run_path(str(folder / example), run_name="__main__")
