"""The few system calls that Python does not wrap."""

import ctypes
import errno
import os
import signal
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import ModuleType

import numpy

LIBC = ctypes.CDLL(None, use_errno=True)
SET_PDEATHSIG, SET_SECCOMP, SET_NO_NEW_PRIVS = 1, 22, 38
SECCOMP_MODE_FILTER = 2
CAPABILITY_VERSION_3 = 0x20080522
CAP_DAC_READ_SEARCH = 1 << 2
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446  # the same on every architecture
PATH_BENEATH = 1
READ_FILE, READ_DIR = 1 << 2, 1 << 3
EVERY_RIGHT = (1 << 13) - 1  # those of the first Landlock; seccomp covers what came later
COMPUTING = (
    *("read", "readv", "pread64", "write", "writev", "recvfrom", "sendto", "lseek", "close"),
    *("fstat", "getcwd", "uname", "getrandom", "futex", "exit", "exit_group"),
    *("brk", "mmap", "mmap2", "munmap", "mremap", "mprotect", "madvise"),
    *("rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack", "restart_syscall"),
    *("getpid", "gettid", "getuid", "geteuid", "getgid", "getegid", "sched_yield"),
    *("clock_gettime", "clock_getres", "gettimeofday", "time", "times", "getrusage"),
    *("clock_nanosleep", "nanosleep", "poll", "ppoll", "select", "pselect6"),
    "sched_getaffinity",  # MKL counts the cores
)
IMPORTING = ("stat", "lstat", "newfstatat", "statx", "getdents64")
NOT_READING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_PATH
F_GETFD = 1


def call(function: str, *args: int | bytes | None) -> int:
    words = [ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in args]
    result: int = getattr(LIBC, function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def die_with_parent() -> None:
    call("prctl", SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def give_up_privileges() -> None:
    """Keep only root's right to read, in case Python lies in another user's folder."""
    call("prctl", SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    header = struct.pack("Ii", CAPABILITY_VERSION_3, 0)
    held = ctypes.create_string_buffer(24)
    LIBC.capget(header, held)
    kept = struct.unpack_from("I", held)[0] & CAP_DAC_READ_SEARCH
    call("capset", header, struct.pack("6I", kept, kept, 0, 0, 0, 0))


def install_filter(program: bytes) -> None:
    instructions = ctypes.create_string_buffer(program)
    description = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
    call("prctl", SET_SECCOMP, SECCOMP_MODE_FILTER, description, 0, 0)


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
    if os.path.islink(numpy.__file__):  # an installer has linked each file to its own cache
        for folder, _, names in os.walk(numpy.__path__[0]):
            yield from ((os.path.join(folder, name), READ_FILE) for name in names)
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


def build_filter(seccomp: ModuleType, paths: bool) -> bytes:
    """Compile the filter once, for every fork. Allow `paths` only where Landlock limits them."""
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EACCES))
    for name in COMPUTING + (IMPORTING if paths else ()):
        rules.add_rule(seccomp.ALLOW, name)
    if paths:
        rules.add_rule(seccomp.ALLOW, "open", seccomp.Arg(1, seccomp.MASKED_EQ, NOT_READING, 0))
        rules.add_rule(seccomp.ALLOW, "openat", seccomp.Arg(2, seccomp.MASKED_EQ, NOT_READING, 0))
        rules.add_rule(seccomp.ALLOW, "fcntl", seccomp.Arg(1, seccomp.EQ, F_GETFD))
    reading, writing = os.pipe()
    with open(reading, "rb") as program:
        with open(writing, "wb") as file:
            rules.export_bpf(file)
        return program.read()
