"""The function at the centre."""

import pytest
from support import KIT, PROBABILITIES, TIE, by_name

from grader import grading


def test_single_exercises_can_be_graded(judge):
    wanted = [KIT.exercise("most_likely"), KIT.exercise("softmax")]
    learner = judge.grade(KIT.as_submission(**{PROBABILITIES: TIE}), wanted)
    assert [(e.name, e.score) for e in learner.exercises] == [("most_likely", 8), ("softmax", 10)]


def test_a_fault_in_explaining_changes_no_mark_but_fails_a_test(judge, monkeypatch):
    monkeypatch.setattr(grading.Explainer, "explain", lambda *args: 1 / 0)
    work = KIT.as_submission(**{PROBABILITIES: TIE})
    with pytest.warns(UserWarning, match="most_likely .ZeroDivisionError"):
        assert by_name(judge.grade(work, [PROBABILITIES]))["most_likely"].score == 8
    with pytest.raises(UserWarning):
        judge.grade(work, [PROBABILITIES])
