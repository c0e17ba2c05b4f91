"""The judge's end of the line to a worker. It never blocks for long, and trusts no byte."""

from __future__ import annotations

import selectors
import socket

import msgspec

from grader.worker.messages import HEADER, MAX_REPLY, Reply, frame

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
