"""Spark jobs that each provoke one finding, and how to apply the lever that it prints.

The tests of the diagnosis and the benchmark of its levers both read FAULTS.
"""

import contextlib
import os
import re
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.spark import CLUSTER, LOCAL, Spark, java_job, python_job

PARALLEL = "-XX:+UseParallelGC"
G1 = "-XX:+UseG1GC"
ONE_EXECUTOR = "local-cluster[1,2,2048]"


@dataclass(frozen=True)
class Fault:
    kind: str
    job: tuple  # a class of tests/jobs/faults or a Python file there, then its arguments
    lever: str  # words that the printed lever must hold
    master: str = LOCAL
    options: tuple = (G1,)
    conf: dict = field(default_factory=dict)
    cure: dict | None = None  # the fields that a change by hand replaces; None pastes the lever
    change: str = ""  # that change, in words
    fails: bool = False
    watcher: Callable | None = None  # called again and again with the executors' process ids
    wrapper: tuple = ()


def executors_of(group):
    """The executor JVMs in a process group, by executor id."""
    found = {}
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.getpgid(int(entry.name)) == group:
                command = (entry / "cmdline").read_text()
                if match := re.search("--executor-id\0([0-9]+)", command):
                    found[int(match[1])] = int(entry.name)
    return found


def _is_launching(pid):
    """Whether the JVM's child has yet to execute its program, and so shows the JVM's memory."""
    forked_not_executed = 0x40
    with contextlib.suppress(OSError):
        flags = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[6]
        return bool(int(flags) & forked_not_executed)
    return True


def resident_mib(pid, is_jvm=True):
    """Of a process and its descendants. YARN's monitor too leaves out those just forked."""
    with contextlib.suppress(OSError):
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        children = [child for listed in lists for child in listed.read_text().split()]
        children = [child for child in children if not (is_jvm and _is_launching(child))]
        own_mib = pages * os.sysconf("SC_PAGESIZE") / 2**20
        return own_mib + sum(resident_mib(child, is_jvm=False) for child in children)
    return 0


def enforce_container(executors, conf):
    """Does what YARN's memory monitor does to a container of 512 MiB plus its overhead."""
    limit = 512 + int(conf.get("spark.executor.memoryOverhead", "384m").removesuffix("m"))
    for pid in executors.values():
        if resident_mib(pid) > limit:
            os.kill(pid, signal.SIGKILL)
    time.sleep(0.1)


def throttle_one_executor(executors, _conf):
    """Takes two thirds of its time from executor 1, as a busy neighbour would."""
    if 1 in executors:
        with contextlib.suppress(ProcessLookupError):
            os.kill(executors[1], signal.SIGSTOP)
            time.sleep(0.04)
            os.kill(executors[1], signal.SIGCONT)
    time.sleep(0.02)


def fixed(*job):
    return {"job": (*job, "fixed")}


def query(sql):
    return ("Queries", sql)


# Four rows in five have the key 0.
HOT_KEYS = "(SELECT id, IF(id % 5 = 0, id % 100000, 0) AS key FROM range(0, 5000000, 1, 8))"
NO_BROADCAST = {"spark.sql.autoBroadcastJoinThreshold": "-1"}
NO_AQE = {"spark.sql.adaptive.enabled": "false"}
TWO_PARTITIONS = {"spark.default.parallelism": "2"}
KRYO = {"spark.serializer": "org.apache.spark.serializer.KryoSerializer"}
ONE_ATTEMPT = {"spark.task.maxFailures": "1"}

FAULTS = {
    "oom-heap": Fault(
        "oom-heap",
        ("BufferedPartitions", "12000000", "1"),
        "spark.default.parallelism",
        conf=TWO_PARTITIONS,
        fails=True,
    ),
    "oom-heap-silent": Fault(
        "oom-heap",
        ("BufferedPartitions", "12000000", "1"),
        "spark.default.parallelism",
        master=ONE_EXECUTOR,
        options=(G1, "-XX:OnOutOfMemoryError='kill -9 %p'"),
        conf=TWO_PARTITIONS | ONE_ATTEMPT,
        fails=True,
    ),
    "oom-gc-overhead": Fault(
        "oom-gc-overhead",
        ("BufferedPartitions", "12000000", "1"),
        "spark.default.parallelism",
        options=(PARALLEL, "-XX:GCTimeLimit=50", "-XX:GCHeapFreeLimit=80"),
        conf=TWO_PARTITIONS,
        fails=True,
    ),
    "oom-direct": Fault(
        "oom-direct",
        ("Exhaustion", "direct"),
        "MaxDirectMemorySize",
        options=(G1, "-XX:MaxDirectMemorySize=64m"),
        fails=True,
    ),
    "oom-metaspace": Fault(
        "oom-metaspace",
        ("Exhaustion", "classes"),
        "MaxMetaspaceSize",
        options=(G1, "-XX:MaxMetaspaceSize=96m"),
        fails=True,
    ),
    "oom-threads": Fault(
        "oom-threads",
        ("Exhaustion", "threads"),
        "pool",
        cure=fixed("Exhaustion", "threads"),
        change="a pool of 4 threads",
        fails=True,
        wrapper=("env", "MALLOC_ARENA_MAX=1", "prlimit", f"--as={8 << 30}"),
    ),
    "oom-spark": Fault(
        "oom-spark",
        query(
            "SELECT /*+ SHUFFLE_HASH(b) */ count(a.id + b.id) FROM range(100000) a"
            " JOIN range(6000000) b ON string(a.id) = string(b.id)"
        ),
        "spark.sql.shuffle.partitions",
        conf=NO_AQE | {"spark.sql.shuffle.partitions": "2"},
        fails=True,
    ),
    "container-kill": Fault(
        "container-kill",
        ("hungry_workers.py",),
        "spark.executor.memoryOverhead",
        master=ONE_EXECUTOR,
        conf=ONE_ATTEMPT | {"spark.executor.memoryOverhead": "384m"},
        fails=True,
        watcher=enforce_container,
    ),
    "skew": Fault(
        "skew",
        query(
            f"SELECT sha2(string(a.id + b.id), 256) FROM {HOT_KEYS} a"
            " JOIN range(100000) b ON key = b.id"
        ),
        "skewJoin",
        conf=NO_BROADCAST | NO_AQE | {"spark.sql.shuffle.partitions": "16"},
    ),
    "slow-host": Fault(
        "slow-host",
        ("Scores",),
        "out of the cluster",
        master=CLUSTER,
        conf={"spark.scheduler.minRegisteredResourcesRatio": "1", "spark.cores.max": "2"},
        cure={"watcher": None},
        change="no throttled executor",
        watcher=throttle_one_executor,
    ),
    "spill": Fault(
        "spill",
        query(
            "SELECT string(hash(id)) AS key, repeat(string(id), 20)"
            " FROM range(3000000) CLUSTER BY key"
        ),
        "spark.sql.shuffle.partitions",
        conf=NO_AQE | {"spark.sql.shuffle.partitions": "2"},
    ),
    "io-wait": Fault(
        "io-wait", ("RemoteLookups",), "Batch", cure=fixed("RemoteLookups"), change="50 rows a call"
    ),
    "churn-udf": Fault(
        "churn",
        ("WordsPerDocument",),
        "built-in",
        options=(PARALLEL,),
        cure=fixed("WordsPerDocument"),
        change="built-in functions for the UDF",
    ),
    "churn-young": Fault("churn", ("LogLines",), "-Xmn", options=(PARALLEL, "-Xmn6m")),
    "retention-group": Fault(
        "retention",
        ("GroupTotals",),
        "reduceByKey",
        options=(PARALLEL,),
        conf=KRYO,
        cure=fixed("GroupTotals"),
        change="`reduceByKey`",
    ),
    "retention-partitions": Fault(
        "retention",
        ("BufferedPartitions", "2000000", "5"),
        "spark.default.parallelism",
        conf=TWO_PARTITIONS,
    ),
    "cache": Fault(
        "cache",
        ("CachedOrders",),
        "MEMORY_ONLY_SER",
        conf=KRYO,
        cure=fixed("CachedOrders"),
        change="`MEMORY_ONLY_SER`",
    ),
    "leak": Fault(
        "leak", ("SeenOrders",), "static", cure=fixed("SeenOrders"), change="a map for each task"
    ),
    "humongous": Fault("humongous", ("Thumbnails",), "G1HeapRegionSize=2m"),
    "death-spiral": Fault("death-spiral", ("ReferenceTable",), "memory=", options=(PARALLEL,)),
    "collector-serial": Fault(
        "collector",
        ("Sessions", "30000000", "60000"),
        "UseParallelGC",
        options=("-XX:ActiveProcessorCount=1",),
    ),
    "collector-marking": Fault(
        "collector",
        ("Messages",),
        "InitiatingHeapOccupancyPercent",
        options=(
            G1,
            "-Xms512m",
            "-Xmn32m",
            "-XX:-G1UseAdaptiveIHOP",
            "-XX:InitiatingHeapOccupancyPercent=99",
        ),
    ),
    "executor-shape": Fault(
        "executor-shape",
        ("Sessions", "20000000", "60000"),
        "local[2]",
        master="local[16]",
    ),
    "flags": Fault(
        "flags",
        ("BufferedPartitions", "1000", "1"),
        "spark.executor.extraJavaOptions",
        master=ONE_EXECUTOR,
        options=(),
        conf={"spark.driver.extraJavaOptions": PARALLEL},
    ),
}


def with_lever(fault, finding):
    """The same job after the change that a finding asks for."""
    if fault.cure is not None:
        return replace(fault, fails=False, **fault.cure)
    paste = finding["paste"]
    conf = dict(re.findall(r"--conf ([\w.]+)=(\S+)", paste))
    options = [word for word in paste.split() if word.startswith("-X")]
    master = re.search(r"--master '(\S+)'", paste)
    assert conf or options or master, f"nothing to paste in {paste}"
    return replace(
        fault,
        fails=False,
        conf=fault.conf | conf,
        options=(*fault.options, *options),
        master=master[1] if master else fault.master,
    )


def with_double_heap(fault):
    return replace(
        fault, conf=fault.conf | {"spark.driver.memory": "1g", "spark.executor.memory": "1g"}
    )


def run(fault, folder, **command_options):
    """Runs the job to its end, and returns the Spark that holds its recording."""
    spark = Spark(folder)
    name, *args = fault.job
    if name.endswith(".py"):
        job = python_job(f"faults/{name}", *args)
    else:
        job = java_job("faults", f"com.acme.faults.{name}", *args)
    command = spark.command(
        job, master=fault.master, options=fault.options, conf=fault.conf, **command_options
    )
    with spark.start([*fault.wrapper, *command]) as process:
        deadline = time.monotonic() + 240
        while fault.watcher and process.running() and time.monotonic() < deadline:
            fault.watcher(executors_of(process.pid), fault.conf)
        result = process.wait(check=not fault.fails)
    assert fault.fails == (result.returncode != 0), result.stderr[-3000:]
    return spark
