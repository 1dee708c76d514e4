"""Runs tests/jobs/known/Sites.java, and sets what a report says of each site beside the truth."""

import collections

import pytest

from harness.cli import edenscope_json
from harness.jvm import run_java

Site = collections.namedtuple("Site", "size_bytes parts survival_percent")

EVERY_SIZE = [Site(size, 1, 0) for size in (16, 256, 4 << 10, 64 << 10, 512 << 10, 4 << 20)]
EVERY_SURVIVAL = [Site(1024, 1, percent) for percent in (0, 1, 10, 50, 100)]

_CONCURRENT = ("Z", "Shenandoah")


def grid(collectors, since=8):
    """Test parameters: the default JDK, and under --matrix every JDK that has each collector."""
    first_jdk = {"Z": 11, "Shenandoah": 17}
    return [(None, collector) for collector in collectors] + [
        pytest.param(jdk, collector, marks=pytest.mark.matrix)
        for jdk in (8, 11, 17, 21, 25)
        for collector in collectors
        if jdk >= max(since, first_jdk.get(collector, 0))
    ]


def collector_options(collector):
    unlock = ["-XX:+UnlockExperimentalVMOptions"] if collector in _CONCURRENT else []
    return [*unlock, f"-XX:+Use{collector}GC"]


def run_sites(folder, sites, total_mib, *, collector="G1", jdk=None, options=(), agent=""):
    """Returns the report, and each site's entry there with `true_share` and `true_survival`."""
    specs = [":".join(map(str, site)) for site in sites]
    options = ["-Xms1g", "-Xmx1g", *collector_options(collector), *options]
    agent = f"dir={folder},{agent}"
    run_java("known", "known.Sites", total_mib, *specs, agent=agent, jdk=jdk, options=options)
    report = edenscope_json("report", folder)
    by_method = {entry["method"]: entry for entry in report["sites"]}
    all_parts = sum(site.parts for site in sites)
    return report, [
        {
            **by_method.get(f"known.Sites.site{number}", {}),
            "true_share": site.parts / all_parts,
            "true_survival": site.survival_percent / 100,
        }
        for number, site in enumerate(sites)
    ]
