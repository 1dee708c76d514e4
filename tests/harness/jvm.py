"""JDKs, the Java jobs under tests/jobs, and plain JVMs that run them."""

import functools
import hashlib
import os
import re
import shutil
import tempfile
import zipfile
from pathlib import Path

from harness import paths, processes
from harness.cli import agent_flag

# Jobs are compiled against this Spark, and run on every other.
SPARK_3 = "3.5.10"


@functools.cache
def spark_home(version):
    """Installs that Spark into the cache on first use."""
    installed = processes.run([paths.ROOT / "scripts" / "install-spark", version], timeout=1800)
    return Path(installed.stdout.strip())


def java_major(home):
    version = re.search(r'JAVA_VERSION="(?:1\.)?(\d+)', (home / "release").read_text())
    return int(version[1])


@functools.cache
def java_home(major=None):
    """The default JDK, or one of that major version, installed from conda-forge if need be."""
    default = Path(os.environ.get("JAVA_HOME") or Path(shutil.which("javac")).resolve().parents[1])
    if major is None:
        return default
    for home in [default, *sorted(Path("/usr/lib/jvm").glob("*"))]:
        whole = (home / "bin/javac").exists() and (home / "release").exists()
        if whole and java_major(home) == major:
            return home
    prefix = conda_environment(f"jdk-{major}", f"openjdk={major}")
    return prefix / "lib/jvm" if (prefix / "lib/jvm").exists() else prefix


def conda_environment(name, *packages):
    prefix = paths.CACHE / name
    if not (prefix / "conda-meta" / "history").exists():
        assert shutil.which("micromamba"), f"install micromamba: this test needs {packages}"
        command = ["micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", *packages]
        processes.run(command, timeout=1800)
    return prefix


def maven_jar(group, artifact, version):
    jar = paths.CACHE / "jars" / f"{artifact}-{version}.jar"
    if not jar.exists():
        assert shutil.which("mvn"), f"install Maven: this test needs {artifact}"
        command = ["mvn", "-q", "-B", "dependency:copy", f"-DoutputDirectory={jar.parent}"]
        processes.run([*command, f"-Dartifact={group}:{artifact}:{version}"], timeout=900)
    return jar


def job_jar(folder):
    """Compiles tests/jobs/FOLDER for Java 8, unless a jar of the same sources is at hand."""
    sources = sorted((paths.JOBS / folder).rglob("*.java"))
    assert sources, f"no Java files in {paths.JOBS / folder}"
    text = b"".join(source.read_bytes() for source in sources)
    jar = paths.BUILD / "jobs" / f"{Path(folder).name}-{hashlib.sha256(text).hexdigest()[:12]}.jar"
    if jar.exists():
        return jar
    jar.parent.mkdir(parents=True, exist_ok=True)
    command = [java_home() / "bin/javac", "-J-XX:TieredStopAtLevel=1", "--release", "8", "-g"]
    command += ["-encoding", "UTF-8", "-proc:none", "-Xlint:all,-options,-path", "-Werror"]
    if b"org.apache." in text:
        command += ["-cp", spark_home(SPARK_3) / "jars" / "*"]
    with tempfile.TemporaryDirectory(dir=jar.parent) as scratch:
        processes.run([*command, "-d", scratch, *sources])
        with zipfile.ZipFile(Path(scratch) / "job.jar", "w") as archive:
            for compiled in Path(scratch).rglob("*.class"):
                archive.write(compiled, compiled.relative_to(scratch))
        (Path(scratch) / "job.jar").rename(jar)
    return jar


def java_command(folder, main_class, *args, agent=None, jdk=None, options=()):
    """`agent` is the agent's option string, such as f"dir={path}"; None runs without it."""
    flags = [*options] if agent is None else [agent_flag(agent), *options]
    return [java_home(jdk) / "bin/java", *flags, "-cp", job_jar(folder), main_class, *args]


def run_java(folder, main_class, *args, agent=None, jdk=None, options=(), **run_options):
    command = java_command(folder, main_class, *args, agent=agent, jdk=jdk, options=options)
    return processes.run(command, **run_options)


if __name__ == "__main__":
    # The Java lint: every job must compile without a warning.
    for jobs in sorted(paths.JOBS.iterdir()):
        if any(jobs.rglob("*.java")):
            job_jar(jobs.name)
