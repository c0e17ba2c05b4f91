"""Start and end workers. This module is light, so that one can start before the judge loads."""

from __future__ import annotations

import os
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from typing import Any, NamedTuple, Protocol

from grader.errors import BadInput, GraderFault
from grader.runtime.limits import Limits

PACKAGES = ("grader", "numpy", "msgspec", "pyseccomp")
# What Python needs in order to start at all on some machines. The worker then forgets these too.
NEEDED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PATH", "SYSTEMROOT")
FIXED = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "OPENBLAS_NUM_THREADS": "1"}
FIXED |= {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}
# Reuse freed memory. Fresh pages from the kernel cost more than the sums done in them.
FIXED |= {"MALLOC_MMAP_THRESHOLD_": str(2**24), "MALLOC_TRIM_THRESHOLD_": str(2**25)}

Started = tuple[socket.socket, "subprocess.Popen[bytes]"]


class Worker(NamedTuple):
    pid: int
    connection: socket.socket
    end: Callable[[], None]


class Confinement(NamedTuple):
    kind: str
    """"landlock", "no-paths" or "none"."""
    reason: str = ""
    """Why there is none."""


class Runner(Protocol):
    limits: Limits

    def confinement(self) -> Confinement: ...
    def launch(self) -> Worker: ...
    def close(self) -> None: ...


def start_runner(limits: Limits, sandbox: bool = True, warm: bool = False) -> Runner:
    return ForkRunner(limits, sandbox, warm) if sys.platform == "linux" else ProcessRunner(limits)


def require_confinement(launcher: Runner) -> None:
    kind, reason = launcher.confinement()
    if kind == "none":
        raise BadInput(
            f"Submissions cannot be confined here: {reason}. If you trust their code, or this "
            "machine has nothing to lose, add --no-sandbox."
        )


class ForkRunner:
    """Forks each worker from a warm template."""

    def __init__(self, limits: Limits, sandbox: bool = True, warm: bool = False) -> None:
        self.limits = limits
        self._settings = limits.megabytes, sandbox, warm
        self._confinement: Confinement | None = None
        self._start()

    def _start(self) -> None:
        # No file can be made in /proc, so even unconfined code leaves none by a relative path.
        self._control, self._template = _start_python("template", "/proc", *self._settings)
        self._ready = False

    def confinement(self) -> Confinement:
        if not self._ready:
            report = _await_start(self._control, self._template, 4096)
            found = Confinement(*report.decode().split(":", 1))
            if self._confinement and found != self._confinement:
                raise GraderFault(f"The confinement changed during the run: {found.reason}")
            self._confinement, self._ready = found, True
        assert self._confinement
        return self._confinement

    def launch(self) -> Worker:
        try:
            return self._fork()
        except OSError:  # something killed the template
            self.close()
            self._start()
            return self._fork()

    def _fork(self) -> Worker:
        self.confinement()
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

        return Worker(int.from_bytes(pid), ours, end)

    def close(self) -> None:
        self._control.close()
        _end(self._template)  # its workers die with it


class ProcessRunner:
    """Starts each worker as a new process."""

    def __init__(self, limits: Limits) -> None:
        from tempfile import TemporaryDirectory

        self.limits = limits
        self._folder = TemporaryDirectory(ignore_cleanup_errors=True)
        self._first: Started | None = _start_python("plain", self._folder.name)

    def confinement(self) -> Confinement:
        return Confinement("none", "it needs Linux")

    def launch(self) -> Worker:
        connection, process = self._first or _start_python("plain", self._folder.name)
        self._first = None
        _await_start(connection, process, 1)

        def end() -> None:
            _end(process)
            connection.close()

        return Worker(process.pid, connection, end)

    def close(self) -> None:
        if self._first:
            self._first[0].close()
            _end(self._first[1])
        self._folder.cleanup()


def _start_python(module: str, cwd: str, *settings: object) -> Started:
    """Run a module of the worker in a Python that knows nothing of this one's surroundings."""
    ours, theirs = socket.socketpair()
    specs = filter(None, map(find_spec, PACKAGES))
    homes = [(spec.submodule_search_locations or [str(spec.origin)])[0] for spec in specs]
    folders = list(dict.fromkeys(map(os.path.dirname, homes)))
    arguments = (theirs.fileno(), len(folders), *settings)
    code = f"import gc, sys; gc.disable(); sys.path += {folders!a}; "
    code += f"import grader.runners.{module} as m; m.main{arguments!r}"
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
