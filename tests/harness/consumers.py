"""The real programs that read the exports and /metrics, and an HTTP client for the live view."""

import http.client
import re
import subprocess

from harness import processes
from harness.collector import Collector


def pprof(path, *options):
    return processes.run(["go", "tool", "pprof", *options, path])


def pprof_total(path, weight, unit, *options):
    """The sum of one weight over the samples that `options` keep."""
    shown = pprof(
        path, "-top", "-nodefraction=0", f"-sample_index={weight}", f"-unit={unit}", *options
    )
    assert shown.stderr == ""
    return int(re.search(r"accounting for (\d+)", shown.stdout)[1])


def checked_metrics(text):
    """Has promtool check an answer of /metrics. Returns its values by series."""
    checked = subprocess.run(
        ["promtool", "check", "metrics"], input=text, capture_output=True, text=True, check=False
    )
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, "")
    lines = [line.rpartition(" ") for line in text.split("\n") if line and line[0] != "#"]
    values = {series: float(value) for series, _, value in lines}
    assert len(values) == len(lines), "a series is there twice"
    return values


class LiveCollector(Collector):
    """A collector that also serves HTTP on a free loopback port."""

    def __init__(self, folder, *options, env=None):
        env = {
            "EDENSCOPE_HTTP_TOKEN": None,
            "XDG_CACHE_HOME": folder.parent / "cache",
            **(env or {}),
        }
        super().__init__(folder, "--http", ":0", *options, env=env)
        announced = processes.wait_until(
            lambda: re.search(r"http://127\.0\.0\.1:(\d+)/", self.stderr), "the live view"
        )
        self.url, self.http_port = announced[0], int(announced[1])

    def ask(self, path, method="GET", **headers):
        """Sends a request, and returns the connection on which its answer will come."""
        connection = http.client.HTTPConnection("127.0.0.1", self.http_port, timeout=120)
        connection.request(method, path, headers=headers)
        return connection

    def get(self, path, method="GET", **headers):
        return answer_on(self.ask(path, method, **headers))


def answer_on(connection):
    """The response, with its body as `text`."""
    try:
        response = connection.getresponse()
        response.text = response.read().decode()
        return response
    finally:
        connection.close()
