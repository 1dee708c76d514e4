"""TPC-H tables in Parquet, made once and kept in the cache."""

import sys
import tempfile
from pathlib import Path

from harness import paths, processes

GENERATOR = "tpchgen-cli==2.0.2"


def data(scale):
    """The folder that holds TABLE.parquet at that scale factor, where 1 is about 1 GB of text."""
    folder = paths.CACHE / f"tpch-{scale}"
    if folder.exists():
        return folder
    paths.CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=paths.CACHE) as scratch:
        venv, tables = Path(scratch) / "venv", Path(scratch) / "tables"
        processes.run([sys.executable, "-m", "venv", venv])
        processes.run([venv / "bin/pip", "install", "--quiet", GENERATOR])
        options = ["--scale-factor", scale, "--format", "parquet", "--output-dir", tables]
        processes.run([venv / "bin/tpchgen-cli", *options], timeout=1800)
        tables.rename(folder)
    return folder
