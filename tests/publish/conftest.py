import os
import re
import subprocess
import sys
import sysconfig

import pytest


@pytest.fixture(scope="session")
def shell(tmp_path_factory):
    """Runs a script whose pip finds our dependencies at hand, and so installs only the project."""
    at_hand = tmp_path_factory.mktemp("dependencies")
    for entry in os.scandir(sysconfig.get_path("purelib")):
        if not re.match(r"grader|.*lmkata|pip|setuptools", entry.name):
            (at_hand / entry.name).symlink_to(entry.path)
    path = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
    # pip reads "false" as the value of build isolation itself.
    quick = {"PYTHONPATH": str(at_hand), "PIP_NO_BUILD_ISOLATION": "false", "PATH": path}

    def run(script, cwd, code=0, **env):
        command = ["bash", "-e", "-o", "pipefail", "-c", script]
        done = subprocess.run(
            command, cwd=cwd, env=os.environ | quick | env, capture_output=True, text=True
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run
