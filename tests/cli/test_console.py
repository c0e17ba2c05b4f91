"""What printing loads and starts."""

import subprocess
import sys
import threading

from support import solved, write

from grader.cli.console import with_progress

LEARNER = """
import sys
from grader import check
from grader.cli.main import main
main(["check", ".", "-l", "1"])
check(len, "count_symbols")
print({"jinja2", "rich"} & set(sys.modules))
"""


def test_a_learner_does_not_wait_for_the_slow_libraries(tmp_path):
    printed = subprocess.check_output(
        [sys.executable, "-c", LEARNER], cwd=write(tmp_path, solved())
    )
    assert b"30/30" in printed and printed.split()[-1] == b"set()"


def test_the_bar_is_for_terminals_and_starts_no_thread(capsys, monkeypatch):
    assert [*with_progress("ab", 2, "learner")] == ["a", "b"]
    assert capsys.readouterr().err == ""
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    threads = set(threading.enumerate())
    assert all(set(threading.enumerate()) <= threads for _ in with_progress("ab", 2, "learner"))
    assert "2/2" in capsys.readouterr().err
