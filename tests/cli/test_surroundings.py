"""A closed pipe keeps the exit code, and a machine that runs short gives one line."""

import os
import subprocess

import pytest
from support import COUNTING, GRADE, KIT, linux_only, solved, write

pytestmark = linux_only


def run(*args, stdout=subprocess.DEVNULL, before=()):
    command = [*before, *GRADE, *map(str, args)]
    done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True)
    return done.returncode, done.stderr.splitlines()


@pytest.mark.parametrize(("text", "code"), [(KIT.stub, 1), (KIT.solution, 0)])
def test_fail_under_holds_on_a_closed_pipe(tmp_path, text, code):
    write(tmp_path, {f"{COUNTING}.py": text(COUNTING)})
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        assert run("check", tmp_path, "-l", 1, "--fail-under", 50, stdout=pipe) == (code, [])


@pytest.mark.parametrize("more", [[], ["--json"], ["--help"]])
def test_a_full_output_gives_one_line(tmp_path, more):
    with open("/dev/full", "wb") as full:
        code, [line] = run("check", write(tmp_path, solved(COUNTING)), *more, stdout=full)
    assert code == 3 and "No space left" in line


@pytest.mark.parametrize("descriptors", [6, 10, 14])
def test_few_descriptors_give_the_marks_or_one_line(tmp_path, descriptors):
    work = write(tmp_path / "class", solved(COUNTING, folder="a/") | solved(COUNTING, folder="b/"))
    limited = ["sh", "-c", f'ulimit -n {descriptors}; exec "$@"', "sh"]
    code, lines = run("class", work, "-l", 1, "--out", tmp_path / "out", before=limited)
    if code or descriptors == 6:
        [line] = lines
        assert code in (2, 3) and "Too many open files" in line
    else:
        assert (tmp_path / "out/grades.csv").read_text().count("graded") == 2
