"""Measures edenscope's cost and error beside async-profiler and JFR.

    PYTHONPATH=tests python tests/bench/overhead.py [--rounds N] [--only PART,...] [--keep DIR]

It needs perf, Maven, a JDK whose libjvm has symbols, and an otherwise idle machine.
"""

import argparse
import collections
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cpu_share

from harness import jvm, paths, peers, plugin, processes, tpch
from harness.cli import agent_flag, edenscope_json
from harness.spark import Spark, python_job

SPARK_WORKLOADS = ["text", "json", "shallow", "tiny", "udf", "tpch", "text-later", "json-later"]
PARTS = ["steady", "start", "error", *SPARK_WORKLOADS]
ARMS = ["none", "edenscope", "plugin", "async-profiler", "jfr"]
TINY_TASKS = 20_000
TPCH_SCALE = 0.3
KNOWN_SIZES = [16, 1 << 10, 32 << 10, 512 << 10, 4 << 20]


def flags(arm, folder):
    folder.mkdir(parents=True, exist_ok=True)
    if arm == "edenscope":
        return [agent_flag(f"dir={folder}")]
    if arm == "async-profiler":
        return peers.async_profiler(folder)
    return peers.jfr(folder) if arm == "jfr" else []


def plain(arm, folder, main_class, *args, prefix=(), options=()):
    options = ["-Xms1g", "-Xmx1g", *options, *flags(arm, folder)]
    command = jvm.java_command("known", main_class, *args, options=options)
    return processes.run([*prefix, *command])


def measure_steady(arm, folder, results, first_round):
    job = ("known.Steady", 100, 3000)
    run = plain(arm, folder, *job, prefix=["time", "-f", "%M"], options=["-XX:+AlwaysPreTouch"])
    results["steady", "wall s"][arm].append(float(run.stdout.split()[-1]))
    results["steady", "resident MiB"][arm].append(int(run.stderr.split()[-1]) / 1024)
    if first_round:
        record = cpu_share.record_command(folder / "perf.data")
        plain(arm, folder, *job, prefix=record, options=[cpu_share.JVM_OPTION])
        samples = cpu_share.read_samples(folder / "perf.data")
        results["steady", "% of the job's CPU"][arm].append(
            100 * cpu_share.share(samples[len(samples) // 4 :])
        )


def measure_start(arm, folder, results):
    for _ in range(3):
        command = jvm.java_command("known", "known.Steady", 0, 0, options=flags(arm, folder))
        start = time.monotonic()
        # The harness polls for a process's end, too coarsely for this.
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        results["start and exit", "wall ms"][arm].append(1000 * (time.monotonic() - start))


def site_bytes(arm, folder):
    """Bytes by method name, as each tool reports them."""
    if arm == "edenscope":
        sites = edenscope_json("report", folder)["sites"]
        return [(site["method"] or "", site["allocated_bytes"]) for site in sites]
    if arm == "async-profiler":
        lines = (line.rsplit(" ", 1) for line in (folder / "a.collapsed").read_text().splitlines())
        return [(stack, int(weight)) for stack, weight in lines]
    command = [jvm.java_home() / "bin/jfr", "print", "--json", "--stack-depth", 1]
    printed = processes.run([*command, "--events", "jdk.ObjectAllocationSample", folder / "a.jfr"])
    events = [event["values"] for event in json.loads(printed.stdout)["recording"]["events"]]
    return [(json.dumps(event["stackTrace"]), event["weight"]) for event in events]


def measure_error(arm, folder, results):
    plain(arm, folder, "known.Sites", 30_000, *(f"{size}:1:0" for size in KNOWN_SIZES))
    found = collections.Counter()
    for where, size in site_bytes(arm, folder):
        found.update(dict.fromkeys(re.findall(r"site\d", where), size))
    shares = [found[f"site{i}"] / found.total() for i in range(len(KNOWN_SIZES))]
    worst = max(abs(share - 1 / len(KNOWN_SIZES)) for share in shares)
    results["known sites", "worst share error, points"][arm].append(100 * worst)
    total_error = abs(found.total() / (30_000 << 20) - 1)
    results["known sites", "total error %"][arm].append(100 * total_error)


def measure_spark(arm, folder, results, workloads):
    spark = Spark(folder)
    data = tpch.data(TPCH_SCALE) if "tpch" in workloads else "-"
    job = python_job("overhead/driver.py", folder, data, *workloads)
    # The peers have nothing to do on a driver.
    on_driver = flags(arm, spark.recording) if arm == "edenscope" else []
    conf = {"spark.executor.memory": "2g", "spark.driver.memory": "1g"}
    conf["spark.driver.extraJavaOptions"] = " ".join([cpu_share.JVM_OPTION, *on_driver])
    conf |= plugin.settings(spark.recording, jar="") if arm == "plugin" else {}
    command = spark.command(
        ["--jars", f"{jvm.job_jar('overhead')},{paths.JAR}", *job],
        master="local-cluster[1,2,2048]",
        agent=False,
        options=[cpu_share.JVM_OPTION, *flags(arm, spark.recording)],
        conf=conf,
    )
    with spark.start([*cpu_share.record_command(folder / "perf.data"), *command]) as process:
        lines = process.wait(timeout=1800).stdout.splitlines()
    (folder / "spans.jsonl").write_text("\n".join(lines))
    samples = cpu_share.read_samples(folder / "perf.data")
    executor = next(sample.pid for sample in samples if sample.thread.startswith("Executor task"))
    everything = [s for s in samples if s.thread != "perf"]
    results["all, from the start", "% of the job's CPU"][arm].append(
        100 * cpu_share.share(everything)
    )
    for span in (json.loads(line) for line in lines if line.startswith("{")):
        name, start, end = span["workload"], span["start"], span["end"]
        results[name, "wall s"][arm].append(end - start)
        whole_job = [s for s in everything if start <= s.time <= end]
        own = cpu_share.without_compilers(s for s in whole_job if s.pid == executor)
        spent = sum(map(cpu_share.is_profiler, own))
        results[name, "% of the job's CPU"][arm].append(100 * cpu_share.share(whole_job))
        results[name, "% of the executor's, without JIT"][arm].append(100 * spent / len(own))
        if name == "tiny":
            results[name, "µs a task"][arm].append(1e6 * spent / cpu_share.HERTZ / TINY_TASKS)


def spread(values):
    median = f"{statistics.median(values):.4g}"
    return median if len(values) == 1 else f"{median} ({min(values):.3g} to {max(values):.3g})"


def cell(figure, by_arm, arm):
    """Figures are given net of the run without a profiler in the same round.

    Even that run spends some CPU time in the JVM's checks of whether anyone is profiling.
    """
    values, baseline = by_arm.get(arm), by_arm.get("none")
    if not values:
        return ""
    if not baseline or arm == "none":
        return spread(values)
    pairs = list(zip(values, baseline, strict=True))
    if figure == "wall s":
        return spread([100 * (value / base - 1) for value, base in pairs]) + " %"
    return spread([value - base for value, base in pairs])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", default=",".join(PARTS), help=f"of {', '.join(PARTS)}")
    parser.add_argument("--arms", default=",".join(ARMS))
    parser.add_argument("--keep", type=Path, help="keep recordings and perf data here")
    arguments = parser.parse_args()
    parts, arms = arguments.only.split(","), arguments.arms.split(",")
    workloads = [part for part in parts if part in SPARK_WORKLOADS]

    results = collections.defaultdict(lambda: collections.defaultdict(list))
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(arguments.rounds):
            # The order turns, so that drift in the machine falls on no one arm.
            for arm in arms[number % len(arms) :] + arms[: number % len(arms)]:
                print(f"round {number + 1}: {arm}", file=sys.stderr)
                folder = (arguments.keep or Path(scratch)) / f"{arm}-{number}"
                if "steady" in parts and arm != "plugin":
                    measure_steady(arm, folder / "steady", results, number == 0)
                if "start" in parts and arm != "plugin":
                    measure_start(arm, folder / "start", results)
                if "error" in parts and arm not in ("none", "plugin"):
                    measure_error(arm, folder / "error", results)
                if workloads:
                    measure_spark(arm, folder / "spark", results, workloads)

    print(f"| Workload | Figure | {' | '.join(arms)} |\n{'|---' * (2 + len(arms))}|")
    for (workload, figure), by_arm in sorted(results.items()):
        cells = " | ".join(cell(figure, by_arm, arm) for arm in arms)
        print(f"| {workload} | {figure} | {cells} |")


if __name__ == "__main__":
    main()
