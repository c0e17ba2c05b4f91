"""The judge's end of the line to a worker. It never blocks for long, and trusts no byte."""

from __future__ import annotations

import selectors
import socket
import sys
import time
from typing import NamedTuple

import msgspec

from grader.runtime.messages import HEADER, MAX_REPLY, Reply, frame

REPLY: msgspec.msgpack.Decoder[Reply] = msgspec.msgpack.Decoder(Reply)
Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class HungUp(Exception):
    """The worker is gone."""


class Garbled(Exception):
    """The worker sent something that is no reply."""


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        connection.setblocking(False)
        self._connection = connection
        self._selector = Selector()
        self._events = self._selector.register(connection, selectors.EVENT_READ).events
        self._outgoing = memoryview(b"")
        self._incoming = bytearray()
        self._silent = False

    def send(self, message: msgspec.Struct) -> None:
        framed = frame(message)
        self._outgoing = memoryview(bytes(self._outgoing) + framed if self._outgoing else framed)
        try:  # most requests go out whole, with no need to wait
            self._write()
        except OSError:
            return  # `receive` finds out why

    @property
    def stalled(self) -> bool:
        """Whether a reply has begun, and the last wait brought no more of it."""
        return bool(self._incoming) and self._silent

    def receive(self, timeout: float) -> Reply | None:
        """Return the next reply, or None if it is not whole after one wait."""
        if reply := self._take():
            return reply
        try:
            self._exchange(timeout)
        except BlockingIOError:
            pass
        except OSError as error:
            raise HungUp from error
        return self._take()

    def _exchange(self, timeout: float) -> None:
        events = selectors.EVENT_READ
        if self._outgoing:
            events |= selectors.EVENT_WRITE
        if events != self._events:
            self._events = self._selector.modify(self._connection, events).events
        happened = self._selector.select(timeout)
        self._silent = not happened
        for _, ready in happened:
            if ready & selectors.EVENT_READ:
                if not (data := self._connection.recv(2**17)):
                    raise HungUp
                self._incoming += data
            elif self._outgoing:
                self._write()

    def _write(self) -> None:
        self._outgoing = self._outgoing[self._connection.send(self._outgoing) :]

    def _take(self) -> Reply | None:
        if len(self._incoming) < HEADER:
            return None
        end = HEADER + int.from_bytes(self._incoming[:HEADER])
        if end > MAX_REPLY:
            raise Garbled
        if len(self._incoming) < end:
            return None
        body = self._incoming[HEADER:end]
        del self._incoming[:end]
        try:
            return REPLY.decode(body)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise Garbled from error


TICK = 0.05


class Use(NamedTuple):
    cpu: float = 0
    idle: float = 0
    """Time spent asleep or blocked. Waiting for a turn on a busy machine counts as neither."""
    megabytes: float = 0


class Meter:
    """Costs nothing until a request has run for a tick, and most never do."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._read_at = time.monotonic()
        self._cpu: float | None = None

    def read(self) -> Use:
        """Return what was used since the last reading."""
        elapsed = time.monotonic() - self._read_at
        if elapsed < TICK:
            return Use()
        import psutil

        self._read_at += elapsed
        try:
            process = psutil.Process(self._pid)
            with process.oneshot():
                cpu = sum(process.cpu_times()[:2])
                waiting = process.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED)
                megabytes = process.memory_info().rss / 2**20
        except psutil.Error:
            return Use(cpu=TICK)
        before, self._cpu = self._cpu, cpu
        if before is None:
            return Use()
        if sys.platform != "linux":  # elsewhere the status does not tell
            waiting = cpu == before
        return Use(cpu - before, min(elapsed, 2 * TICK) if waiting else 0, megabytes)
