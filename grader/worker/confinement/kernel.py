"""The few system calls that Python does not wrap."""

import ctypes
import os
import signal
import struct

LIBC = ctypes.CDLL(None, use_errno=True)
SET_PDEATHSIG, SET_SECCOMP, SET_NO_NEW_PRIVS = 1, 22, 38
SECCOMP_MODE_FILTER = 2
CAPABILITY_VERSION_3 = 0x20080522
CAP_DAC_READ_SEARCH = 1 << 2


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
