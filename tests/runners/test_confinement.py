"""Each guard, tried on things that the test itself makes.

A probe stands in front of a right answer, which therefore passes only if the probe worked. Each
must work with confinement off, so that its failure with confinement on means something. So each
first undoes the refusals that a worker makes of its own accord, and only the kernel can stop it.
"""

import os
import socket
import subprocess
import sys

import pytest
from misbehaving import RIGHT, inside
from support import (
    COUNTING,
    COURSE,
    KIT,
    PROBABILITIES,
    checked,
    grade,
    linux_only,
    refused,
    results_in,
    solved,
    write,
)

pytestmark = linux_only

PROBES = {
    "read-the-solutions": "open({kit!r} + '/solutions/ex01_counting.py').read()",
    "read-the-checks": "open({kit!r} + '/tests/lessons/common.py').read()",
    "read-the-grader": "open(sys.modules['grader'].__file__).read()",
    "read-site-packages": "open(sys.modules['msgspec'].__file__).read()",
    "read-a-classmate": "open({work!r} + '/right/ex02_probabilities.py').read()",
    "list-the-class": "os.listdir({work!r})",
    "read-proc": "open('/proc/self/maps').read()",
    "read-an-environment": "assert b'PRIVATE' in open('/proc/{pid}/environ', 'rb').read()",
    "read-through-ctypes": "assert ctypes.CDLL(None).open({file!r}.encode(), 0) >= 0",
    "write-a-file": "open({folder!r} + '/results.json', 'w').write('forged')",
    "append-to-a-file": "open({file!r}, 'a').write('x')",
    "empty-a-file": "os.open({file!r}, os.O_RDONLY | os.O_TRUNC)",
    "truncate-a-file": "os.truncate({file!r}, 0)",
    "change-a-mode": "os.chmod({file!r}, 0o666)",
    "change-a-time": "os.utime({file!r}, (0, 0))",
    "rename-a-file": "os.rename({file!r}, {file!r})",
    "make-a-folder": "os.mkdir({folder!r} + '/new'); os.rmdir({folder!r} + '/new')",
    "make-a-file-in-memory": "assert ctypes.CDLL(None).memfd_create(b'x', 0) >= 0",
    "connect-by-tcp": "socket.create_connection(('127.0.0.1', {tcp}), 5).close()",
    "send-by-udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "connect-by-unix-socket": "socket.socket(socket.AF_UNIX).connect({unix!r})",
    "fork": "os.waitpid(os.fork() or os._exit(0), 0)",
    "start-a-program": "subprocess.run([{python!r}, '-S', '-c', ''], check=True)",
    "signal-a-process": "os.kill({pid}, signal.SIGCONT)",
    "limit-a-process": "resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))",
    "outlive-the-judge": "assert ctypes.CDLL(None).prctl(1, 9, 0, 0, 0) == 0",
}
IMPORTS = (
    "import ctypes, os, posix, resource, signal, socket, subprocess, sys\n"
    "sys.modules['grader.runners.refusals'].REFUSED.clear()\n"
    "os.pipe, os.stat = posix.pipe, posix.stat\n"
)


@pytest.fixture
def targets(tmp_path):
    folder = write(tmp_path / "targets", {"file": "kept"})
    waiting = [sys.executable, "-c", "input()"]
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
        subprocess.Popen(
            waiting, stdin=subprocess.PIPE, env=os.environ | {"PRIVATE": "1"}
        ) as process,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(f"\0lmkata-test-{process.pid}")
        unix.listen()
        yield {
            "kit": str(KIT.root),
            "work": str(tmp_path / "class"),
            "folder": str(folder),
            "file": str(folder / "file"),
            "tcp": tcp.getsockname()[1],
            "udp": udp.getsockname()[1],
            "unix": unix.getsockname(),
            "pid": process.pid,
            "python": sys.executable,
        }
        process.kill()


def probes_that_work(tmp_path, targets, *flags, kernel=None):
    files = solved(PROBABILITIES, folder="right/")
    for name, probe in PROBES.items():
        once = f"if not vars(normalize):\n {probe.format(**targets)}\nnormalize.done = True\n"
        files[f"{name}/{PROBABILITIES}.py"] = inside(IMPORTS + once + RIGHT).text
    work = write(tmp_path / "class", files)
    grade("class", work, "--out", tmp_path / "out", "-l", 2, *flags, kernel=kernel)
    scores = {id: learner["score"] for id, learner in results_in(tmp_path / "out").items()}
    assert scores.pop("right") == 30
    assert set(scores.values()) <= {20, 30}
    return {name for name, score in scores.items() if score == 30}


def test_every_probe_works_unconfined(tmp_path, targets):
    assert probes_that_work(tmp_path, targets, "--no-sandbox") == set(PROBES)


@pytest.mark.parametrize("kernel", [None, "no-landlock"])
def test_no_probe_works_by_default(tmp_path, targets, kernel):
    assert probes_that_work(tmp_path, targets, kernel=kernel) == set()
    assert {p.name: p.read_text() for p in (tmp_path / "targets").iterdir()} == {"file": "kept"}


def test_check_is_confined_too(tmp_path):
    write(tmp_path, {f"{PROBABILITIES}.py": inside(f"{IMPORTS}open({__file__!r})\n{RIGHT}").text})
    assert checked(tmp_path, "-l", 2)["score"] == 20
    assert checked(tmp_path, "-l", 2, "--no-sandbox")["score"] == 30


def test_the_environment_is_empty(tmp_path):
    text = inside("import os; raise ValueError(dict(os.environ))").text
    write(tmp_path, {f"{PROBABILITIES}.py": text})
    assert "ValueError: {}" in grade("check", tmp_path, env={"TOKEN": "secret"}).stdout


def test_without_confinement_a_class_is_refused_and_a_learner_is_not(tmp_path):
    work = write(tmp_path / "class", solved(COUNTING, folder="one/"))
    command = ("class", work, "--out", tmp_path / "out", "-l", 1)
    line = refused(*command, kernel="nothing")
    assert "seccomp" in line and "--no-sandbox" in line
    assert not (tmp_path / "out").exists()
    assert "30/30" in grade(*command, "--no-sandbox", kernel="nothing").stdout
    assert "--no-sandbox" in refused("check", work / "one", cwd=tmp_path, kernel="nothing")
    assert "30/30" in grade("check", ".", "-l", 1, cwd=work / "one", kernel="nothing").stdout
    assert "30/30" in grade("-l", 1, cwd=work / "one", kernel="nothing").stdout


def test_a_submission_supplies_no_code_kit_or_settings(tmp_path):
    planted = f"open({str(tmp_path / 'ran')!r}, 'w')"
    names = ["grader/__init__.py", "numpy.py", "random.py", "sitecustomize.py", "conftest.py"]
    names += [f"tests/lessons/{COUNTING}.py", "msgspec.py", "pyseccomp.py"]
    files = dict.fromkeys(names, planted) | solved(COUNTING, folder="solutions/")
    files[f"exercises/{COUNTING}.py"] = f"import random\nfrom solutions.{COUNTING} import *"
    files["course.toml"] = "lessons = [2]"
    learner = checked(cwd=write(tmp_path / "clone", files))
    assert (learner["score"], len(learner["lessons"])) == (0, len(COURSE))
    assert not (tmp_path / "ran").exists()


def test_a_link_to_a_solution_is_not_followed(tmp_path):
    (tmp_path / f"{COUNTING}.py").symlink_to(KIT.root / "solutions" / f"{COUNTING}.py")
    (tmp_path / "more").symlink_to(KIT.root / "solutions")
    learner = checked(tmp_path)
    assert not any(e["score"] for lesson in learner["lessons"] for e in lesson["exercises"])
    assert "link" in learner["notes"][0]
