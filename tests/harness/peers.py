"""JVM options that start other profilers. Each writes its result in `folder`."""

import platform
import zipfile

from harness import jvm, paths, processes


def async_profiler(folder):
    jar = jvm.maven_jar("tools.profiler", "async-profiler", "4.6")
    member = f"linux-{'x64' if platform.machine() == 'x86_64' else 'arm64'}/libasyncProfiler.so"
    library = paths.CACHE / "async-profiler" / member
    if not library.exists():
        with zipfile.ZipFile(jar) as archive:
            archive.extract(member, paths.CACHE / "async-profiler")
    return [f"-agentpath:{library}=start,event=alloc,total,file={folder}/a.collapsed"]


def jfr(folder):
    recording = f"-XX:StartFlightRecording=settings=profile,filename={folder}/a.jfr"
    return [recording, "-Xlog:jfr+startup=off"]


def idle_agent(folder):
    """Builds an agent that takes the JVM's one sampling slot and asks for no event."""
    include, library = jvm.java_home() / "include", folder / "rival.so"
    options = ["-shared", "-fPIC", f"-I{include}", f"-I{include}/linux"]
    processes.run(["cc", *options, paths.JOBS / "rival/rival.c", "-o", library])
    return f"-agentpath:{library}"
