"""How much one collector core takes in: PYTHONPATH=tests python3 tests/bench/collector_scale.py

Each of the connections plays the same recording, by default a made-up one.
"""

import argparse
import json
import os
import re
import tempfile
from pathlib import Path

from harness import paths, processes
from harness.collector import Collector


def make_recording(folder: Path, tasks_per_frame: int, frames: int) -> Path:
    sizes = ["--tasks", tasks_per_frame * frames, "--cores", tasks_per_frame]
    program = paths.BUILD / "bin" / "make_store"
    processes.run([program, folder, *sizes, "--executors", 1, "--stages", 1])
    return next(folder.iterdir())


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_mib(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def measure(store: Path, recording: Path, options: argparse.Namespace) -> None:
    cores = sorted(os.sched_getaffinity(0))
    with Collector(store, wrapper=["taskset", "-c", cores[0]]) as collector:
        load = ["taskset", "-c", cores[-1], paths.BUILD / "bin" / "load_collector", recording]
        load += ["--port", collector.port, "--connections", options.connections]
        load += ["--time", f"{options.seconds}s", "--rate", options.rate]
        sent = json.loads(processes.run(load).stdout)
        cpu_s, memory_mib = cpu_seconds(collector.pid), peak_mib(collector.pid)
    sizes = [path.stat().st_size for path in store.glob("*.edenscope")]
    assert len(sizes) == options.connections
    assert sum(sizes) == sent["bytes"] + 28 * len(sizes), "what was acknowledged is not all stored"
    seconds = sent["seconds"]
    print(
        f"{options.connections} connections for {seconds:.1f} s:"
        f" {sent['task_records'] / seconds:,.0f} task records/s"
        f" in {sent['sends'] / seconds:,.0f} sends/s,"
        f" {sent['bytes'] / seconds / 2**20:.0f} MiB/s;"
        f" {cpu_s:.1f} s of CPU with connecting, {memory_mib:.0f} MiB resident"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recording", type=Path, help="one JVM's file, to play instead")
    parser.add_argument("--connections", type=int, default=5000)
    parser.add_argument("--tasks-per-frame", type=int, default=100)
    parser.add_argument("--rate", type=int, default=0, help="task records a second; 0 for no limit")
    parser.add_argument("--seconds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        recording = options.recording or make_recording(
            Path(scratch) / "source", options.tasks_per_frame, frames=1000
        )
        measure(Path(scratch) / "store", recording, options)


if __name__ == "__main__":
    main()
