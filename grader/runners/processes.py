"""The runners whose workers are other processes. This module is light, as base.py is."""

import os
import socket
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple

from grader.errors import GraderFault
from grader.runners.base import Allowance, Limits, Runner, Worker

if TYPE_CHECKING:
    from grader.runtime.messages import Start

PACKAGES = ("grader", "numpy", "msgspec", "pyseccomp")
# What Python needs in order to start at all on some machines. The worker then forgets these too.
NEEDED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PATH", "SYSTEMROOT")
FIXED = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "OPENBLAS_NUM_THREADS": "1"}
FIXED |= {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}
FIXED |= {"MKL_THREADING_LAYER": "SEQUENTIAL"}

Started = tuple[socket.socket, "subprocess.Popen[bytes]"]


class Process(NamedTuple):
    pid: int
    connection: socket.socket
    end: Callable[[], None]


def start_runner(limits: Limits, sandbox: bool = True) -> Runner:
    return ForkRunner(limits, sandbox) if sys.platform == "linux" else PlainRunner(limits)


class _Supervising(ABC):
    limits: Limits

    def worker(self, start: Start, budget: Allowance, private: bool = False) -> Worker:
        from grader.runners.supervisor import SupervisedWorker

        return SupervisedWorker(self._launch, self.limits, start, budget, private)

    @abstractmethod
    def _launch(self) -> Process: ...


class ForkRunner(_Supervising):
    """Forks each worker from a warm template."""

    def __init__(self, limits: Limits, sandbox: bool = True) -> None:
        self.limits = limits
        self._settings = limits.megabytes, sandbox
        self._confinement: str | None = None
        self._start()

    def _start(self) -> None:
        # No file can be made in /proc, so even unconfined code leaves none by a relative path.
        self._control, self._template = _start_python("template", "/proc", *self._settings)
        self._ready = False

    def unconfined(self) -> str:
        if not self._ready:
            found = _await_start(self._control, self._template, 4096).decode()
            if self._confinement not in (None, found):
                raise GraderFault(f"The confinement changed during the run, to {found}")
            self._confinement, self._ready = found, True
        return (self._confinement or "").partition(":")[2]

    def _launch(self) -> Process:
        try:
            return self._fork()
        except OSError:  # something killed the template
            self.close()
            self._start()
            return self._fork()

    def _fork(self) -> Process:
        self.unconfined()
        ours, theirs = socket.socketpair()
        control = self._control
        with theirs:
            socket.send_fds(control, [bytes(4)], [theirs.fileno()])
        pid = control.recv(4)
        if not pid or not ours.recv(1):
            ours.close()
            raise ConnectionError("a worker could not be started")

        def end() -> None:
            with suppress(OSError):
                control.send(pid)
            ours.close()

        return Process(int.from_bytes(pid), ours, end)

    def close(self) -> None:
        self._control.close()
        _end(self._template)  # its workers die with it


class PlainRunner(_Supervising):
    """Starts each worker as a new process."""

    def __init__(self, limits: Limits) -> None:
        from tempfile import TemporaryDirectory

        self.limits = limits
        self._folder = TemporaryDirectory(ignore_cleanup_errors=True)
        self._first: Started | None = _start_python("plain", self._folder.name)

    def unconfined(self) -> str:
        return "it needs Linux"

    def _launch(self) -> Process:
        connection, process = self._first or _start_python("plain", self._folder.name)
        self._first = None
        _await_start(connection, process, 1)

        def end() -> None:
            _end(process)
            connection.close()

        return Process(process.pid, connection, end)

    def close(self) -> None:
        if self._first:
            self._first[0].close()
            _end(self._first[1])
        self._folder.cleanup()


def _start_python(function: str, cwd: str, *settings: object) -> Started:
    """Run a function of child.py in a Python that knows nothing of this one's surroundings."""
    ours, theirs = socket.socketpair()
    specs = filter(None, map(find_spec, PACKAGES))
    homes = [(spec.submodule_search_locations or [str(spec.origin)])[0] for spec in specs]
    folders = list(dict.fromkeys(map(os.path.dirname, homes)))
    arguments = (theirs.fileno(), len(folders), *settings)
    code = f"import sys; sys.path += {folders!a}; "
    code += f"from grader.runners.child import {function}; {function}{arguments!r}"
    options: dict[str, Any]
    python = sys.executable
    if sys.platform == "win32":
        # A virtual environment's python.exe only starts the real one, which could not be timed.
        python = getattr(sys, "_base_executable", python)
        options = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    else:
        options = {"pass_fds": [theirs.fileno()], "start_new_session": True}
    with theirs:
        process = subprocess.Popen(
            [python, "-S", "-P", "-c", code],
            env={name: os.environ[name] for name in NEEDED if name in os.environ} | FIXED,
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            **options,
        )
        if sys.platform == "win32":  # there a socket is not inherited, but handed over
            assert process.stdin
            process.stdin.write(theirs.share(process.pid).hex().encode() + b"\n")
            process.stdin.flush()
    return ours, process


def _await_start(connection: socket.socket, process: subprocess.Popen[bytes], size: int) -> bytes:
    with suppress(ConnectionError):
        if greeting := connection.recv(size):
            return greeting
    assert process.stderr
    said = process.stderr.read().decode(errors="replace").strip().rpartition("\n")[2]
    raise GraderFault(f"The process that runs submissions did not start. {said}")


def _end(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.kill()
