"""A running `edenscope collect`, and a client that speaks to it as an agent does."""

import os
import re
import socket
import struct

from harness import paths, processes, records


class Collector(processes.Process):
    """Listens on loopback once constructed. `wrapper` is a command to start it under."""

    def __init__(self, folder, *options, port=0, env=None, wrapper=()):
        command = [paths.EDENSCOPE, "collect", "--dir", folder, "--listen", f":{port}", *options]
        super().__init__([*wrapper, *command], env={"EDENSCOPE_TOKEN": None, **(env or {})})
        self.port = int(processes.wait_until(self._announced, "the collector to listen")[1])

    def _announced(self):
        assert self.running(), self.stderr
        return re.search(r"collecting on 127\.0\.0\.1:(\d+)", self.stderr)


class Connection:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=90)
        self._replies = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._replies.close()
        self.socket.close()

    def greet(self, stream_id=None, token=None, version=1):
        hello = records.frame(records.Hello(token=token))
        return self.exchange(records.preamble(stream_id or os.urandom(16), version) + hello)

    def exchange(self, data):
        self.socket.sendall(data)
        return self.reply()

    def store(self, data, end_offset):
        """Sends frames, and waits until they are acknowledged or refused."""
        reply = self.exchange(data)
        while not reply.refusal and reply.stored_offset < end_offset:
            reply = self.reply()
        return reply

    def reply(self):
        """The next Reply, or None once the collector has closed the connection."""
        head = self._replies.read(20)
        if not head:
            return None
        return records.Reply.FromString(self._replies.read(struct.unpack_from("<I", head, 8)[0]))


def replay(path, port):
    """Sends a recording's file as its agent would have."""
    data = path.read_bytes()
    with Connection(port) as connection:
        assert not connection.greet(data[12:28]).refusal
        assert not connection.store(data[28:], len(data) - 28).refusal
