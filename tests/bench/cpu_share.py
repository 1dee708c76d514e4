"""Measures with perf what share of a JVM's CPU time goes to a profiler."""

import collections
import re
import subprocess

HERTZ = 1999

# A sample is a profiler's if it is on one of its threads, in its library, or in the code by which
# the JVM serves profilers.
_THREAD = re.compile(r"edenscope|Async-profiler|JFR ", re.IGNORECASE)
_FRAME = re.compile(
    r"libedenscope|libasyncProfiler|Jvmti|jvmti_|ThreadHeapSampler|Jfr|jfr_|AllocTracer"
)
_HEAD = re.compile(r"\s*(.*?)\s+(\d+)\s+(\d+\.\d+):")

# The JVM needs this for a call chain to pass through Java frames.
JVM_OPTION = "-XX:+PreserveFramePointer"

Sample = collections.namedtuple("Sample", "thread pid time frames")


def record_command(data_file):
    """Put before a command, to record it and its children."""
    options = ["-q", "-N", "-B", "-e", "cpu-clock", "-F", HERTZ, "-k", "monotonic"]
    return ["perf", "record", *options, "--call-graph", "fp,32", "-o", data_file, "--"]


def read_samples(data_file):
    command = ["perf", "script", "-i", data_file, "--no-inline", "-F", "comm,pid,time,ip,sym,dso"]
    text = subprocess.check_output(command, text=True, errors="replace", stderr=subprocess.DEVNULL)
    blocks = (block.strip("\n").partition("\n") for block in text.split("\n\n"))
    heads = ((_HEAD.match(head), frames) for head, _, frames in blocks)
    return [Sample(h[1], int(h[2]), float(h[3]), frames) for h, frames in heads if h]


def is_profiler(sample):
    return bool(_THREAD.match(sample.thread) or _FRAME.search(sample.frames))


def share(samples):
    return sum(map(is_profiler, samples)) / len(samples)


def without_compilers(samples):
    return [sample for sample in samples if "Compiler" not in sample.thread]
