"""The plugin is there for kits, and for nobody else."""

import shutil
import subprocess
import sys

from support import ROOT, grade, write

PLANTED = {"conftest.py": "open(__file__ + '.ran', 'w')"}


def pytest_in(folder, *args):
    command = [sys.executable, "-m", "pytest", "-q", *args]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return done.stdout + done.stderr


def test_another_project_is_untouched(tmp_path):
    conftest = "def pytest_addoption(parser):\n    parser.addoption('--submission')"
    test = "import grader\ndef test_it():\n    assert grader.MINE"
    write(tmp_path, {"grader.py": "MINE = 1", "conftest.py": conftest, "test_it.py": test})
    assert "1 passed" in pytest_in(tmp_path, "--submission=x")


def test_a_new_kit_grades_work_without_running_its_conftest(tmp_path):
    kit = tmp_path / "kit"
    grade("kit", "new", kit)
    work = write(shutil.copytree(kit / "exercises", tmp_path / "work"), PLANTED)
    assert "1 failed" in pytest_in(kit, "tests/lessons", "--submission", work)
    (kit / "pytest.ini").unlink()
    assert "1 failed" in pytest_in(kit, "tests/lessons", f"--submission={work}")
    assert "Write --submission=" in pytest_in(kit, "tests/lessons", "--submission", work)
    assert not (work / "conftest.py.ran").exists()


def test_making_the_stubs_upgrades_an_old_kit(tmp_path):
    kit = shutil.copytree(ROOT / "tests/frozen/0.1.0/kit", tmp_path / "kit")
    grade("kit", "stubs", "--kit", kit)
    assert "2 passed" in pytest_in(kit, "tests/lessons")
