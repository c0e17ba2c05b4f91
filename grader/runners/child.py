"""What runs in the processes that runners start. It never loads a kit."""

import gc
import os
import signal
import socket
import sys
import threading
from contextlib import suppress
from typing import NoReturn

from grader.runners.refusals import refuse_access
from grader.runtime.messages import HEADER
from grader.runtime.serve import prepare, serve, use_numpy

FORK = 0  # any other request to the template is the id of a worker to end
REQUEST = 4
STACK = 64 * 2**20  # the main thread's may be too small for the recursion limit


def template(control_fd: int, package_folders: int, megabytes: int, sandbox: bool) -> None:
    """On Linux, the warm process from which every worker is forked."""
    from grader.runners.sandbox.guard import Guard

    control = socket.socket(fileno=control_fd)
    _prepare()
    guard = Guard(megabytes, sandbox)
    _detach(package_folders)
    control.send(f"{guard.kind}:{guard.reason}".encode())
    workers: set[int] = set()
    try:
        with suppress(ConnectionError):
            while (received := socket.recv_fds(control, REQUEST, 1))[0]:  # until the judge has gone
                if (worker := int.from_bytes(received[0])) != FORK:
                    os.kill(worker, signal.SIGKILL)
                    os.waitpid(worker, 0)
                    workers.remove(worker)
                    continue
                if (worker := os.fork()) == 0:
                    workers.clear()
                    control.close()
                    connection = socket.socket(fileno=received[1][0])
                    guard.enter()
                    _serve(connection)
                os.close(received[1][0])
                workers.add(worker)
                control.send(worker.to_bytes(REQUEST))
    finally:
        for worker in workers:
            os.kill(worker, signal.SIGKILL)
        os._exit(0)


def plain(connection_fd: int, package_folders: int) -> None:
    """A worker that is an ordinary process, for Windows and macOS. It is not confined."""
    if sys.platform == "win32":
        connection = socket.fromshare(bytes.fromhex(input()))
    else:
        connection = socket.socket(fileno=connection_fd)
    _prepare()
    _detach(package_folders)
    threading.stack_size(STACK)
    threading.Thread(target=_serve, args=[connection]).start()
    while os.read(0, 1):  # standard input closes when the judge has gone, however it ended
        pass
    os._exit(0)


def _prepare() -> None:
    use_numpy()  # BLAS reads the environment, loads its parts and claims its buffer on first use
    os.environ.clear()
    prepare()
    gc.freeze()  # or a search for garbage in a fork would copy every page of the template


def _detach(package_folders: int) -> None:
    del sys.path[-package_folders:]  # they served only to import the worker
    os.dup2(1, 2)  # the judge listens to standard error only while this starts


def _serve(connection: socket.socket) -> NoReturn:
    try:
        connection.sendall(b"!")
        requests = connection.makefile("rb")
        refuse_access()
        serve(lambda: requests.read(int.from_bytes(requests.read(HEADER))), connection.sendall)
    finally:
        os._exit(1)
