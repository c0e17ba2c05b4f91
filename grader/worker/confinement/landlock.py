"""Let this process and its forks read the standard library and numpy, and nothing else."""

import os
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress

import numpy

from grader.worker.confinement.kernel import call

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446  # the same on every architecture
PATH_BENEATH = 1
READ_FILE, READ_DIR = 1 << 2, 1 << 3
EVERY_RIGHT = (1 << 13) - 1  # those of the first Landlock; seccomp covers what came later


def restrict_reading() -> None:
    """Raise OSError where the kernel has no Landlock."""
    ruleset = call("syscall", CREATE_RULESET, struct.pack("Q", EVERY_RIGHT), 8, 0)
    try:
        for path, rights in _readable():
            with suppress(FileNotFoundError, PermissionError):
                fd = os.open(path, os.O_PATH)
                call("syscall", ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", rights, fd), 0)
                os.close(fd)
        call("syscall", RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)


def _readable() -> Iterator[tuple[str, int]]:
    # site-packages often lies inside the standard library, and holds an installed kit's solutions.
    library = os.path.dirname(os.__file__)
    yield library, READ_DIR
    for entry in os.scandir(library):
        if not entry.name.endswith("-packages"):
            yield entry.path, READ_FILE
    yield numpy.__path__[0], READ_FILE | READ_DIR
    yield "/etc/ld.so.cache", READ_FILE
    for folder in _shared_library_folders():
        for entry in os.scandir(folder):
            is_library = entry.name.endswith(".so") or ".so." in entry.name
            if is_library and entry.is_file(follow_symlinks=False):
                yield entry.path, READ_FILE


def _shared_library_folders() -> set[str]:
    """Where compiled modules, and the libraries that they link to, are loaded from."""
    with open("/proc/self/maps", errors="surrogateescape") as maps:
        mapped = {line.split(maxsplit=5)[-1].rstrip("\n") for line in maps}
    libraries = (path for path in mapped if os.path.basename(path).startswith("lib"))
    folders = {os.path.dirname(path) for path in libraries if ".so" in path}
    folders.update(path for path in sys.path if path.endswith("lib-dynload"))
    return set(filter(os.path.isdir, folders))
