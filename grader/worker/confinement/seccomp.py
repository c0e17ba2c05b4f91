"""The system calls that a worker may make. Every other one fails as "permission denied"."""

import errno
import os
from types import ModuleType

COMPUTING = (
    *("read", "readv", "pread64", "write", "writev", "recvfrom", "sendto", "lseek", "close"),
    *("fstat", "getcwd", "uname", "getrandom", "futex", "exit", "exit_group"),
    *("brk", "mmap", "mmap2", "munmap", "mremap", "mprotect", "madvise"),
    *("rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack", "restart_syscall"),
    *("getpid", "gettid", "getuid", "geteuid", "getgid", "getegid", "sched_yield"),
    *("clock_gettime", "clock_getres", "gettimeofday", "time", "times", "getrusage"),
    *("clock_nanosleep", "nanosleep", "poll", "ppoll", "select", "pselect6"),
)
IMPORTING = ("stat", "lstat", "newfstatat", "statx", "getdents64")
NOT_READING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_PATH
F_GETFD = 1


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
