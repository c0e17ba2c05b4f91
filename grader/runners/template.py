"""The warm process from which every worker is forked on Linux. It never loads a kit."""

from __future__ import annotations

import gc
import os
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module

from grader.runners.sandbox.guard import Guard
from grader.runners.serve import prepare, serve
from grader.runtime.limits import Limits

FORK = 0  # any other request is the id of a worker to end
REQUEST = 4


def main(
    control_fd: int, package_folders: int, megabytes: int | None, sandbox: bool, warm: bool
) -> None:
    control = socket.socket(fileno=control_fd)
    if warm:  # worth the wait where many submissions follow
        for name in ("bisect", "dataclasses", "decimal", "fractions", "heapq", "statistics"):
            import_module(name)
    prepare()
    guard = Guard(megabytes or Limits().megabytes, sandbox)
    del sys.path[-package_folders:]  # they served only to import the worker
    os.dup2(1, 2)  # the judge listens to standard error only while this starts
    control.send(f"{guard.kind}:{guard.reason}".encode())
    gc.freeze()
    gc.enable()
    workers: set[int] = set()
    try:
        _fork_on_request(control, guard, workers)
    finally:
        for worker in workers:
            os.kill(worker, signal.SIGKILL)
        os._exit(0)


def _fork_on_request(control: socket.socket, guard: Guard, workers: set[int]) -> None:
    with suppress(ConnectionError):
        while True:
            request, fds, _, _ = socket.recv_fds(control, REQUEST, 1)
            if not request:  # the judge has gone, however it ended
                return
            if (worker := int.from_bytes(request)) != FORK:
                os.kill(worker, signal.SIGKILL)
                os.waitpid(worker, 0)
                workers.remove(worker)
                continue
            if (worker := os.fork()) == 0:
                workers.clear()
                control.close()
                connection = socket.socket(fileno=fds[0])
                guard.enter()
                connection.sendall(b"!")
                serve(connection)
            os.close(fds[0])
            workers.add(worker)
            control.send(worker.to_bytes(REQUEST))
