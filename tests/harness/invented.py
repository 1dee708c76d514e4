"""Recordings of invented runs, whose figures a test chooses."""

import itertools
from dataclasses import dataclass, field

from harness import records

GIB = 1 << 30
HOUR_MS = 3_600_000
TASKS = 4
_numbers = itertools.count(1)


@dataclass
class Stage:
    """Its tasks run one after another. Figures are for all of them together."""

    method: str
    ms: float = 60_000
    pause_ms: float = 1200
    allocated: float = 40 * GIB
    input_records: int = 0
    line: int = 10
    described: dict = field(default_factory=dict)  # overrides fields of the Stage record


def _stage_record(number, stage, first_us):
    """Its symbols are a class and a method, and one frame and node, all its own."""
    task_us, pause_us = int(stage.ms * 1000 / TASKS), int(stage.pause_ms * 1000 / TASKS)
    starts = [first_us + task * task_us for task in range(TASKS)]
    metrics = [0] * 17
    metrics[5] = stage.input_records // TASKS
    tally = {
        "samples": 10_000,
        "bytes": int(stage.allocated),
        "bytes_squared": stage.allocated**2 / 10_000,
        "caused_ns": int(stage.pause_ms * 1e6),
    }
    of_class = {**tally, "class_name": 2 * number + 1}
    breakdown = records.MESSAGES["eds.Breakdown"](
        classes=[of_class], stacks=[{**of_class, "stack": number + 1}]
    )
    rdd = {"class_name": "org.apache.spark.rdd.MapPartitionsRDD", "closures": [stage.method]}
    described = {"id": number, "job_id": number, "partitions": TASKS, "rdds": [rdd]}
    return records.Record(
        time_us=first_us + TASKS * task_us,
        symbols={
            "first_name": 2 * number + 1,
            "names": ["byte[]", stage.method],
            "first_frame": number + 1,
            "frame_names": [2 * number + 2],
            "frame_lines": [stage.line],
            "first_node": number + 1,
            "node_frames": [number + 1],
            "node_callers": [0],
        },
        stages=[{**described, **stage.described}],
        tasks=[
            {
                "id": TASKS * number + task,
                "stage_id": number,
                "partition": task,
                "status": "TASK_SUCCEEDED",
                "start_us": start,
                "duration_us": task_us,
                "allocated_bytes": int(stage.allocated / TASKS),
                "gc_suffered_us": pause_us,
                "spark_metrics": metrics,
            }
            for task, start in enumerate(starts)
        ],
        pauses=[
            {"start_us": start + 1, "duration_us": pause_us, "kind": "PAUSE_YOUNG"}
            for start in starts
        ],
        profiles=[
            {
                "owner": {"stage_id": number},
                "total": tally,
                "breakdown": breakdown.SerializeToString(),
            }
        ],
    )


def write_run(folder, stages, *, settings=None, flags=None, chosen=(), jvm=None, last=None, **app):
    """Writes one executor's file and returns its path. Each run starts later than the last.

    `jvm` and `app` override fields of those records, and `last` adds some to the last record.
    """
    number = next(_numbers)
    head = records.Record(
        time_us=0,
        jvm={
            "start_unix_ms": 1_700_000_000_000 + number * HOUR_MS,
            "collector": "COLLECTOR_G1",
            "java_version": "17.0.9",
            "java_major": 17,
            "heap_max_bytes": 8 * GIB,
            "executor_cores": 4,
            "flags": [
                {"key": key, "value": value, "chosen": key in chosen}
                for key, value in (flags or {}).items()
            ],
            **(jvm or {}),
        },
        applications=[
            {
                "id": f"app-{number}",
                "name": "nightly",
                "executor_id": "1",
                "settings": [{"key": key, "value": v} for key, v in (settings or {}).items()],
                **app,
            }
        ],
    )
    written = [head]
    for index, stage in enumerate(stages):
        written.append(_stage_record(index, stage, written[-1].time_us))
    pulse = {"allocated_bytes": int(sum(stage.allocated for stage in stages))}
    ending = {"time_us": written[-1].time_us, "pulse": pulse, "goodbye": True, **(last or {})}
    return records.write(folder, [*written, records.Record(**ending)])
