"""An invented job that needs a chosen amount of memory, and fails without it.

As a program, it stands in for spark-submit; its last argument is `simulate`'s, as JSON.
"""

import itertools
import json
import re
import sys
import time
from pathlib import Path

from harness import paths, records
from harness.cases import mib as mib_of

MIB = 1 << 20
HOUR_US = 3_600_000_000
HEAP, OVERHEAD = "spark.executor.memory", "spark.executor.memoryOverhead"
TASKS = 20
INPUT_RECORDS, OUTPUT_RECORDS, PEAK_EXECUTION = 5, 7, 16  # among a task's spark_metrics
_days = itertools.count(1)


def _task(number, task_us, scale, rows, buffers_mib):
    metrics = [0] * 17
    metrics[INPUT_RECORDS], metrics[OUTPUT_RECORDS] = 1000 * scale, rows
    metrics[PEAK_EXECUTION] = buffers_mib * MIB
    return {
        "id": number,
        "stage_id": 0,
        "partition": number,
        "status": "TASK_SUCCEEDED",
        "start_us": number * task_us,
        "duration_us": task_us,
        "allocated_bytes": 1000 * MIB,
        "gc_suffered_us": 1000,
        "spark_metrics": metrics,
    }


def _pause(start_us, live, kind="PAUSE_YOUNG"):
    sizes = {"heap_before_bytes": live + 100 * MIB, "heap_after_bytes": live}
    return {"start_us": start_us, "duration_us": 1000, "kind": kind, **sizes}


def simulate(folder, *, live_mib, settings=None, scale=1, slowdown=1, rows=1, **more):
    """Writes a run of an hour, times `scale` and `slowdown`. Returns whether its heap sufficed."""
    day, settings = next(_days), settings or {}
    heap = mib_of(settings.get(HEAP, "8g")) * MIB
    buffers_mib = min(more.get("buffers_mib", 0), heap // MIB // 2)
    fits = live_mib * MIB < 0.95 * heap
    live = int(min(live_mib * MIB, 0.97 * heap))
    task_us = int(HOUR_US * scale * slowdown / TASKS)
    flags = more.get("flags", {})
    head = records.Record(
        time_us=0,
        jvm={
            "start_unix_ms": 1_700_000_000_000 + day * 86_400_000,
            "collector": "COLLECTOR_G1",
            "java_major": 17,
            "heap_max_bytes": heap,
            "executor_cores": 1,
            "flags": [{"key": key, "value": flags[key], "chosen": True} for key in flags],
        },
        applications=[
            {
                "id": f"app-{day}",
                "name": more.get("name", "nightly"),
                "executor_id": "1",
                "settings": [{"key": key, "value": value} for key, value in settings.items()],
            }
        ],
        pauses=[_pause(0, live)],
    )
    tasks = [_task(number, task_us, scale, rows, buffers_mib) for number in range(TASKS)]
    pauses = [_pause(task["start_us"] + task_us // 2, live) for task in tasks]
    if live > 0.7 * heap:
        pauses[-1]["kind"] = "PAUSE_FULL"
    if not fits or more.get("unfinished"):
        tasks[-1]["status"] = "TASK_RUNNING"
    end_us = TASKS * task_us
    error = {"out_of_memory": [{"time_us": end_us, "kind": "MEMORY_HEAP"}], "exit": {"code": 52}}
    last = {
        "time_us": end_us,
        "stages": [{"id": 0, "job_id": 0, "partitions": TASKS}],
        "tasks": tasks,
        "pauses": pauses,
        "pulse": {
            "allocated_bytes": TASKS * 1000 * MIB,
            "heap_used_bytes": live,
            "heap_committed_bytes": heap,
            "storage_bytes": more.get("storage_mib", 0) * MIB,
            "resident_bytes": live + (100 + more.get("native_mib", 300)) * MIB,
            "children_resident_bytes": more.get("python_mib", 0) * MIB,
        },
        "goodbye": True,
        **(more.get("ending", {}) if fits else error),
    }
    records.write(folder, [head, records.Record(**last)])
    if in_code := more.get("by_code"):
        coded = [{"key": key, "value": in_code[key], "by_code": True} for key in in_code]
        app = {"id": f"app-{day}", "executor_id": "driver", "settings": coded}
        jvm = {"start_unix_ms": head.jvm.start_unix_ms}
        records.write(folder, [records.Record(jvm=jvm, applications=[app], goodbye=True)])
    return fits


def _submit(words):
    job = json.loads(words[-1])
    text = "\n".join(words[:-1])
    if "--properties-file" in words:
        text = Path(words[words.index("--properties-file") + 1]).read_text() + "\n" + text
    settings = dict(re.findall(r"^(spark\.executor\.memory\w*)[= ](\w+)$", text, re.M))
    if mib_of(settings.get(HEAP, "8g")) < job.pop("below_mib", 0):
        job |= job["below"]
    while (hold := Path(job.get("wait_while", "/nonexistent"))).exists():
        hold.write_text("waiting")
        time.sleep(1)
    folder = Path(re.search(r"\bdir=([^,\s'\"]+)", text)[1])
    return 0 if simulate(folder, settings=settings, **job) else 1


def tune_command(folder, runs, **job):
    """With a spark-submit that only writes the invented job's recording."""
    submit = folder / "spark-submit"
    submit.write_text(f'#!/bin/sh\nexec {sys.executable} -m harness.simulated "$@"\n')
    submit.chmod(0o755)
    options = ["--runs", runs] if runs else []
    command = [submit, "--master", "local-cluster[1,1,8192]", "job.py", json.dumps(job)]
    return ["tune", *options, "-o", folder / "trials", "--", *command]


TUNE_ENV = {"PYTHONPATH": paths.ROOT / "tests", "SPARK_CONF_DIR": paths.JOBS / "sizing"}


if __name__ == "__main__":
    sys.exit(_submit(sys.argv[1:]))
