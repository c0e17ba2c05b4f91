"""The way through the course: where it starts, what may be skipped, and how it ends."""

from support import COURSE, KIT, grade, solved, write

ARRAYS = KIT.lesson_id("0")


def said(folder, *arguments):
    return " ".join(grade(*arguments, cwd=folder).stdout.split())


def test_a_newcomer_starts_at_lesson_1(tmp_path):
    assert f"Open {COURSE[0]}.py" in said(tmp_path, "init", ".")
    shown = said(tmp_path)
    assert "Next: count_symbols" in shown and ARRAYS not in shown


def test_lesson_0_is_offered_before_lesson_10_and_shown_once_it_is_begun(tmp_path):
    grade("init", tmp_path)
    write(tmp_path, solved(*COURSE[:9], folder="exercises/"))
    shown = said(tmp_path)
    assert ARRAYS in shown.partition("You passed")[2] and "Next: softmax" in shown
    first = KIT.exercise_names[ARRAYS][0]
    begun = f"{KIT.stub(ARRAYS)}\ndef {first}(*arguments):\n    return 0.5\n"
    write(tmp_path, {f"exercises/{ARRAYS}.py": begun})
    assert f"Next: {first}" in said(tmp_path)
    assert f"for {first}" in said(tmp_path, "hint")
    assert ARRAYS not in said(tmp_path, "check", ".", "--json")  # it does not count unless chosen


def test_the_last_lesson_says_where_to_go_next(tmp_path):
    write(tmp_path, solved(*COURSE))
    afterword = " ".join(KIT.lesson(COURSE[-1]).afterword.split())
    assert len(afterword) > 100 and afterword in said(tmp_path)
