"""Set confinement up once in the template, prove that it holds, and apply it to each fork."""

import os
import pkgutil
import resource
import socket
import warnings
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from types import ModuleType

from grader.runners.sandbox import kernel
from grader.runtime.libraries import LIBRARIES
from grader.runtime.serve import use_numpy

PROBES: dict[str, Callable[[], object]] = {
    "read the grader's files": lambda: os.open(__file__, os.O_RDONLY),
    "open a file for writing": lambda: os.open(os.devnull, os.O_WRONLY),
    "open a socket": lambda: socket.socket(socket.AF_UNIX),
    "start a process": lambda: os.fork() or os._exit(0),
    "signal another process": lambda: os.kill(os.getppid(), 0),
}
UNIMPORTED = ("colorsys", "numpy.rec")  # any small modules that the template has no use for
NO_LIBSECCOMP = (
    "libseccomp is missing. Install the package libseccomp2 on Debian or Ubuntu, or libseccomp "
    "on Fedora, Arch, Alpine or conda"
)
NOT_FOR_IMPORT = {"__main__", "conftest", "distutils", "f2py", "test", "tests", "_pyinstaller"}


class Guard:
    def __init__(self, megabytes: int, sandbox: bool) -> None:
        self.kind, self.reason = "none", "it was turned off"
        self._filter: bytes | None = None
        self._room = megabytes * 2**20
        self._memory = _address_space() + self._room
        if not sandbox:
            return
        try:
            seccomp = import_module("pyseccomp")
        except ImportError, RuntimeError, OSError:
            self.reason = NO_LIBSECCOMP
            return
        try:
            self._set_up(seccomp)
            self.reason = self._self_test()
        except OSError as error:
            self.reason = f"it could not be set up ({error})"
        if self.reason:
            self.kind, self._filter = "none", None

    def enter(self) -> None:
        """Confine the calling fork, for good."""
        kernel.die_with_parent()
        _lower(resource.RLIMIT_AS, self._memory)
        _lower(resource.RLIMIT_CORE, 0)
        if self._filter:
            kernel.install_filter(self._filter)

    def _set_up(self, seccomp: ModuleType) -> None:
        kernel.give_up_privileges()
        try:
            kernel.restrict_reading()
            self.kind = "landlock"
        except OSError:
            preload_libraries()
            self.kind = "no-paths"
            self._memory = _address_space() + self._room
        self._filter = kernel.build_filter(seccomp, paths=self.kind == "landlock")

    def _self_test(self) -> str:
        """Return what is wrong with the confinement, or ""."""
        reading, writing = os.pipe()
        if (child := os.fork()) == 0:
            try:
                os.write(writing, self._probe().encode())
                os._exit(0)
            finally:
                os._exit(1)
        os.close(writing)
        with open(reading) as report:
            found = report.read()
        return found if os.waitpid(child, 0)[1] == 0 else "Python or numpy cannot run under it"

    def _probe(self) -> str:
        try:
            self.enter()
        except OSError as error:
            return f"this system refuses seccomp filters ({error.strerror})"
        for name in UNIMPORTED:
            import_module(name)
        use_numpy(96)
        for what, probe in PROBES.items():
            try:
                probe()
            except PermissionError:
                continue
            return f"in a test, confined code could still {what}"
        return ""


def _address_space() -> int:
    with open("/proc/self/statm") as sizes:
        return int(sizes.read().split()[0]) * resource.getpagesize()


def _lower(limit: int, value: int) -> None:
    hard = resource.getrlimit(limit)[1]
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(limit, (value, value))


def preload_libraries() -> None:
    with warnings.catch_warnings(action="ignore"):
        for name in sorted(LIBRARIES):
            _import_tree(name)


def _import_tree(name: str) -> None:
    with suppress(Exception):  # many belong to other systems
        for inner in pkgutil.iter_modules(getattr(import_module(name), "__path__", [])):
            if inner.name not in NOT_FOR_IMPORT:
                _import_tree(f"{name}.{inner.name}")
