"""All that is known of a worker's process from outside: what it sends, and what it uses."""

import socket
import sys
import time
from typing import NamedTuple

import msgspec

from grader.runners.base import Stopped
from grader.runtime.messages import HEADER, MAX_REPLY, Reply, frame

TICK = 0.05
MOST_UNMETERED = 0.5
REPLY: msgspec.msgpack.Decoder[Reply] = msgspec.msgpack.Decoder(Reply)


class Channel:
    """It never blocks for long, and trusts no byte."""

    def __init__(self, connection: socket.socket) -> None:
        connection.settimeout(TICK)
        self._connection = connection
        self._outgoing = memoryview(b"")
        self._incoming = bytearray()
        self.stalled = False
        """Whether a reply has begun, and the last wait brought no more of it."""

    def send(self, message: msgspec.Struct) -> None:
        """It goes out as replies are waited for."""
        framed = frame(message)
        self._outgoing = memoryview(bytes(self._outgoing) + framed if self._outgoing else framed)

    def receive(self) -> Reply | None:
        """Return the next reply, or None if it is not whole after one wait."""
        if reply := self._take():
            return reply
        self.stalled = False
        try:
            if self._outgoing:
                self._outgoing = self._outgoing[self._connection.send(self._outgoing) :]
            elif data := self._connection.recv(2**17):
                self._incoming += data
            else:
                raise Stopped("crash")
        except TimeoutError:
            self.stalled = bool(self._incoming)
        except OSError as error:
            raise Stopped("crash") from error
        return self._take()

    def _take(self) -> Reply | None:
        if len(self._incoming) < HEADER:
            return None
        end = HEADER + int.from_bytes(self._incoming[:HEADER])
        if end > MAX_REPLY:
            raise Stopped("garbled")
        if len(self._incoming) < end:
            return None
        body = self._incoming[HEADER:end]
        del self._incoming[:end]
        try:
            return REPLY.decode(body)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise Stopped("garbled") from error


class Use(NamedTuple):
    cpu: float = 0
    idle: float = 0
    """Time spent asleep or blocked. Waiting for a turn on a busy machine counts as neither."""
    megabytes: float = 0
    since_last: float = 0
    """All its time since the last reading, also in requests that were too short for one."""


class Meter:
    """Costs nothing until a request has run for a tick, and most never do."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._cpu = self._unmetered = 0.0
        self.begin()

    def begin(self) -> None:
        self._read_at = self._asked_at = time.monotonic()
        self._is_first = True

    def read(self, has_spoken: bool) -> Use:
        """Return what this request has used since its last reading."""
        now = time.monotonic()
        elapsed = now - self._read_at
        self._unmetered += now - self._asked_at
        self._asked_at = now
        if elapsed < TICK and self._unmetered < MOST_UNMETERED:
            return Use()
        import psutil

        self._read_at, self._unmetered = now, 0
        try:
            process = psutil.Process(self._pid)
            with process.oneshot():
                cpu = sum(process.cpu_times()[:2])
                waiting = process.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED)
                megabytes = process.memory_info().rss / 2**20
        except psutil.Error:
            return Use(cpu=TICK, since_last=TICK)
        used, self._cpu = cpu - self._cpu, cpu
        if self._is_first:  # some of that was an earlier request's
            self._is_first = False
            return Use(since_last=used)
        if sys.platform != "linux":  # elsewhere the status does not tell
            waiting = not used
        if has_spoken:  # it is awake at this moment, which it may have chosen
            waiting = used < elapsed / 10
        idle = min(elapsed, 2 * TICK) if waiting else 0
        return Use(used, idle, megabytes, used + idle)
