"""Run a command as on a system without Landlock, or without seccomp too.

Usage: lesser_kernel.py no-landlock|nothing COMMAND...
"""

import errno
import os
import sys

import pyseccomp

LANDLOCK_CREATE_RULESET, PR_SET_SECCOMP = 444, 22

if __name__ == "__main__":
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    absent = pyseccomp.ERRNO(errno.ENOSYS)
    rules.add_rule(absent, LANDLOCK_CREATE_RULESET)
    if sys.argv[1] == "nothing":
        rules.add_rule(absent, "seccomp")
        rules.add_rule(absent, "prctl", pyseccomp.Arg(0, pyseccomp.EQ, PR_SET_SECCOMP))
    rules.load()
    os.execv(sys.argv[2], sys.argv[2:])
