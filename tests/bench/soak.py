"""Runs Spark under the agent for a long time, and prints the agent's memory as it goes.

PYTHONPATH=tests python tests/bench/soak.py JDK [MINUTES]
"""

import re
import sys
import tempfile
import time
from pathlib import Path

from harness import jvm, paths, processes
from harness.cli import agent_flag, edenscope_json
from harness.spark import SPARK_3, SPARK_4, Spark, java_job

LOOKS = 10


def link_counted_agent(library):
    parts = ["agent/CMakeFiles/agent.dir/agent.c.o", "agent/libagent_core.a", "proto/libproto.a"]
    wraps = [f"-Wl,--wrap={name}" for name in ("malloc", "calloc", "realloc", "strdup", "free")]
    command = ["cc", "-shared", "-fPIC", "-o", library, paths.JOBS / "soak" / "counted.c", *wraps]
    command += [f"-Wl,--version-script={paths.ROOT}/agent/exports.map"]
    processes.run([*command, *(paths.BUILD / part for part in parts), "-l:libprotobuf-c.a", "-lm"])


def look(jdk, pid, counter):
    def jcmd(*words):
        return processes.run([jvm.java_home(jdk) / "bin/jcmd", pid, *words]).stdout

    weak = re.search(r"JNI global refs: (\d+), weak refs: (\d+)", jcmd("Thread.print"))
    counters = jcmd("PerfCounter.print")
    unloaded = re.search(r"java.cls.unloadedClasses=(\d+)", counters)[1]
    in_jvm = re.findall(
        r"(?:Internal|Serviceability) \(.*committed=(\d+)KB", jcmd("VM.native_memory")
    )
    own_kib = int.from_bytes(counter.read_bytes(), sys.byteorder) >> 10
    return (
        f"agent malloc {own_kib} KiB, JVMTI and JNI {sum(map(int, in_jvm))} KiB, "
        f"global refs {weak[1]}, weak refs {weak[2]}, classes unloaded {unloaded}"
    )


def main(jdk, minutes=20):
    with tempfile.TemporaryDirectory() as scratch:
        spark = Spark(scratch, SPARK_3 if jdk < 17 else SPARK_4, jdk)
        library, counter = Path(scratch) / "counted.so", Path(scratch) / "counter"
        link_counted_agent(library)
        counter.write_bytes(bytes(8))
        options = [
            agent_flag(f"dir={spark.recording}", library),
            "-XX:NativeMemoryTracking=summary",
        ]
        command = spark.command(
            java_job("soak", "soak.Soak", 60 * minutes),
            master="local[64]",
            agent=False,
            options=[*options, "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=240m"],
            conf={"spark.driver.memory": "1g", "spark.sql.ui.retainedExecutions": 10},
        )
        with spark.start(command, {"SOAK_COUNTER": counter}) as job:
            start = time.monotonic()
            for number in range(1, LOOKS):
                time.sleep(max(0, start + 60 * minutes * number / LOOKS - time.monotonic()))
                print(f"JDK {jdk}: {look(jdk, job.pid, counter)}", flush=True)
            printed = job.wait(timeout=60 * minutes).stdout.strip()
        report = edenscope_json("report", spark.recording)
        figures = {key: report["totals"][key] for key in ("task_count", "full_gcs", "samples")}
        print(f"JDK {jdk}: {printed}, {figures}, complete {report['complete']} {report['notes']}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
