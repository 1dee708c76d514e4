"""The built `edenscope` command and the agent's flag."""

import json

from harness import paths, processes


def edenscope(*args, **options):
    """Takes the options of `processes.run`."""
    return processes.run([paths.EDENSCOPE, *args], **options)


def edenscope_json(*args, **options):
    return json.loads(edenscope(*args, "--format", "json", **options).stdout)


def agent_flag(options="", library=paths.AGENT):
    return f"-agentpath:{library}" + (f"={options}" if options else "")


def largest_site(holder):
    """Of a report or a stage, whose own order is by GC caused."""
    return max(holder["sites"], key=lambda site: site["allocated_bytes"])
