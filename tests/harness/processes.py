"""Child processes that cannot outlive their test."""

import contextlib
import os
import signal
import socket
import subprocess
import tempfile
import time


class Process:
    """A command in a process group of its own. Leaving the `with` block ends that group.

    `env` is laid over this process's environment; None as a value removes a variable.
    """

    def __init__(self, command, *, env=None, cwd=None):
        self.command = [str(word) for word in command]
        merged = {**os.environ, **(env or {})}
        with contextlib.ExitStack() as stack:
            self._outputs = [stack.enter_context(tempfile.TemporaryFile("a+b")) for _ in range(2)]
            self._child = subprocess.Popen(
                self.command,
                env={key: str(value) for key, value in merged.items() if value is not None},
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=self._outputs[0],
                stderr=self._outputs[1],
                start_new_session=True,
            )
            self._files = stack.pop_all()
        self.pid = self._child.pid

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        self._child.wait()
        self._files.close()

    def _output(self, index):
        fd = self._outputs[index].fileno()
        return os.pread(fd, os.fstat(fd).st_size, 0).decode(errors="replace")

    @property
    def stdout(self):
        return self._output(0)

    @property
    def stderr(self):
        return self._output(1)

    def running(self):
        return self._child.poll() is None

    def send_signal(self, number):
        self._child.send_signal(number)

    def wait(self, timeout=240, check=True):
        """Returns a CompletedProcess. With `check`, an exit code other than 0 fails the test."""
        try:
            code = self._child.wait(timeout)
        except subprocess.TimeoutExpired:
            raise AssertionError(self._describe(f"still ran after {timeout} s")) from None
        if check and code != 0:
            raise AssertionError(self._describe(f"exited with {code}"))
        return subprocess.CompletedProcess(self.command, code, self.stdout, self.stderr)

    def _describe(self, what):
        return f"{' '.join(self.command)}\n{what}\n{self.stdout[-3000:]}\n{self.stderr[-6000:]}"


def run(command, *, env=None, cwd=None, timeout=240, check=True):
    with Process(command, env=env, cwd=cwd) as process:
        return process.wait(timeout, check)


def wait_until(condition, what, timeout=120):
    """Polls `condition` and returns its first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {timeout} s for {what}"
        time.sleep(0.05)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
