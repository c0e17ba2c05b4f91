"""The learner's loop: hint, compare, reset, update and watch."""

import re
import sys

import pytest
from support import (
    COUNTING,
    GRADE,
    GREEDY,
    KIT,
    PROBABILITIES,
    grade,
    refused,
    solved,
    with_code,
    write,
)

FIRST = f"exercises/{COUNTING}.py"
LOWERED = with_code(COUNTING, "def vocabulary(text):\n    return sorted(set(text.lower()))")


@pytest.fixture
def workspace(tmp_path):
    grade("init", tmp_path)
    return tmp_path


def flowed(done):
    return " ".join(done.stdout.split())


def test_hints_come_one_at_a_time(workspace):
    hints = KIT.exercise("count_symbols").hints
    for given in (*range(1, len(hints) + 1), len(hints)):
        shown = flowed(grade("hint", cwd=workspace))
        assert [hint in shown for hint in hints].count(True) == given
    assert "Hint 1 of" in grade("hint", "softmax", cwd=workspace).stdout
    assert "Did you mean softmax?" in refused("hint", "softmx", cwd=workspace)


def test_compare_keeps_the_source_until_it_is_earned_or_asked_for(workspace):
    write(workspace, {FIRST: LOWERED})
    shown = grade("compare", "vocabulary", cwd=workspace).stdout
    assert " == " in shown and " != " in shown and "sorted(set" not in shown
    assert "sorted(set(text))" in grade("compare", "vocabulary", "--solution", cwd=workspace).stdout
    assert "counts.get" in grade("compare", "count_symbols", cwd=workspace).stdout


@pytest.mark.parametrize("typed", ["'aZ'", "vocabulary('aZ')", "text='aZ'"])
def test_compare_takes_a_typed_input(workspace, typed):
    write(workspace, {FIRST: LOWERED})
    assert "['a', 'z'] != ['Z', 'a']" in flowed(
        grade("compare", "vocabulary", typed, cwd=workspace)
    )


def test_compare_explains_an_input_that_it_cannot_use(workspace):
    assert "quotes" in refused("compare", "vocabulary", "banana", cwd=workspace)
    assert "docstring allow" in flowed(grade("compare", "vocabulary", "3", cwd=workspace))


def test_reset_keeps_every_backup_and_says_where(workspace):
    backups = {}
    for text in (LOWERED, "# second try"):
        write(workspace, {FIRST: text})
        backups[grade("reset", 1, cwd=workspace).stdout.split()[-1]] = text
        assert (workspace / FIRST).read_text(encoding="utf-8") == KIT.stub(COUNTING)
    assert [(workspace / path).read_text("utf-8") for path in backups] == [LOWERED, "# second try"]
    assert "Score: 0/" in grade(cwd=workspace).stdout


def test_update_adds_replaces_and_leaves_work_alone(workspace):
    old = {id: KIT.stub(id).replace("Return", "Give back", 1) for id in (COUNTING, PROBABILITIES)}
    edited = old[COUNTING] + "# my notes\n"
    write(workspace, {f".grade/stubs/{id}.txt": text for id, text in old.items()})
    second = f"exercises/{PROBABILITIES}.py"
    write(workspace, {FIRST: edited, second: old[PROBABILITIES].replace("\n", "\r\n")})
    (workspace / f"exercises/{GREEDY}.py").unlink()
    shown = grade("update", cwd=workspace).stdout
    assert '-    """Give back' in shown and '+    """Return' in shown and "notes" not in shown
    assert (workspace / FIRST).read_text(encoding="utf-8") == edited
    for id in (PROBABILITIES, GREEDY):
        assert (workspace / f"exercises/{id}.py").read_text(encoding="utf-8") == KIT.stub(id)
    assert "up to date" in grade("update", cwd=workspace).stdout


def test_update_with_no_record_of_the_stubs_touches_no_work(tmp_path):
    write(tmp_path, solved(COUNTING, folder="exercises/"))
    assert "spec changed" not in flowed(grade("update", cwd=tmp_path))
    assert (tmp_path / FIRST).read_text(encoding="utf-8") == KIT.solution(COUNTING)


def test_help_fits_the_screen_and_lists_every_command():
    from grader.cli.options import COMMANDS

    manual = grade("--help").stdout
    assert max(map(len, manual.splitlines())) <= 80
    assert all(f"grade {command}" in manual for command in COMMANDS)


@pytest.fixture
def terminal():
    if sys.platform == "win32":
        pytest.skip("needs a pseudo-terminal")
    import pexpect

    started = []

    def start(*args, cwd, **env):
        env = {"TERM": "xterm"} | env
        started.append(pexpect.spawn(GRADE[0], [*GRADE[1:], *args], cwd=cwd, env=env, timeout=60))
        return started[-1]

    yield start
    for process in started:
        process.close(force=True)


def test_colour_is_for_terminals_that_want_it(workspace, terminal):
    assert b"\x1b[" in terminal(cwd=workspace).read()
    assert b"\x1b[" not in terminal(cwd=workspace, NO_COLOR="1").read()
    assert "\x1b" not in grade(cwd=workspace).stdout


def test_watch_follows_saves_and_moves_on(workspace, terminal):
    watch = terminal("watch", cwd=workspace)
    watch.expect("Next: count_symbols.*Watching")
    write(workspace, {FIRST: LOWERED})
    watch.expect("Checking your latest save")
    watch.expect("Next: vocabulary.*?Wrong, ./10.*?Still checking")
    assert b"expected" not in watch.after
    watch.expect("Next: vocabulary.*expected.*Watching")
    watch.send("h")
    watch.expect("Hint 1 of . for vocabulary")
    watch.send("h" * len(KIT.exercise("vocabulary").hints))
    watch.expect("In place of the marked part")
    write(workspace, {"exercises/.swap": KIT.solution(COUNTING)})
    (workspace / "exercises/.swap").replace(workspace / FIRST)
    watch.expect(re.compile(rb"3 of \d+ passed.*Next: normalize.*Watching", re.DOTALL))
    watch.send("q")
    watch.read()
    assert watch.wait() == 0


def test_hint_and_pack_follow_the_settings(workspace):
    write(workspace, {"course.toml": "lessons = [2]"})
    assert "for normalize" in grade("hint", "--settings", "course.toml", cwd=workspace).stdout
    assert "Score: 0/30 " in grade("--settings", "course.toml", "pack", cwd=workspace).stdout


def test_options_may_stand_before_the_command(workspace, terminal):
    terminal("-l", "2", "watch", cwd=workspace).expect("0 of 3 passed.*Next: normalize")
    assert "0/30" in grade("--all", "-l", "2", cwd=workspace).stdout
