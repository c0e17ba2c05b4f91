"""Refuse what confinement refuses, in the same words, whether or not the worker is confined.

This makes a mark the same on every machine. It is no guard: code can undo all of it.
"""

import errno
import os
import sys
import threading
from collections.abc import Callable
from typing import Any, NoReturn

ON_A_PATH = {
    *("open", "os.listdir", "os.scandir", "os.chdir", "os.mkdir", "os.rmdir", "os.remove"),
    *("os.rename", "os.link", "os.symlink", "os.truncate", "os.chmod", "os.chown", "os.utime"),
    "sqlite3.connect",
}
REFUSED = ON_A_PATH | {
    *("os.fork", "os.forkpty", "os.exec", "os.spawn", "os.posix_spawn", "os.system"),
    *("os.startfile", "os.kill", "os.killpg", "subprocess.Popen", "_winapi.CreateProcess"),
    *("_thread.start_new_thread", "_thread.start_joinable_thread"),
    *("socket.__new__", "socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"),
    *("resource.setrlimit", "resource.prlimit"),
}
IMPORTERS = ("<frozen importlib", "<frozen zipimport")


def refuse_access() -> None:
    """From now on, only imports reach a file."""
    refuse_while(lambda: True)
    # These raise no audit event. Importing has copies of its own.
    vars(os).update(stat=_absent, lstat=_absent, readlink=_absent, pipe=_refuse)
    vars(os).update(access=lambda *args, **kwargs: False, getcwd=lambda: os.sep)
    threading.Thread.start = _refuse  # type: ignore[assignment,method-assign]


def refuse_while(is_graded: Callable[[], bool]) -> None:
    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event not in REFUSED or not is_graded():
            return
        if event not in ON_A_PATH:
            _refuse()
        is_no_file = isinstance(args[0], int) or args[0] == ":memory:"
        if not is_no_file and not sys._getframe(1).f_code.co_filename.startswith(IMPORTERS):
            path = os.fspath(args[0] or os.curdir)
            raise PermissionError(errno.EACCES, "Permission denied", path)

    sys.addaudithook(audit)


def _refuse(*args: object) -> NoReturn:
    raise PermissionError(errno.EACCES, "Permission denied")


def _absent(path: Any, **options: Any) -> NoReturn:
    raise FileNotFoundError(errno.ENOENT, "No such file or directory", str(path))
