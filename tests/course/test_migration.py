"""An output folder of release 0.1.0 opens whole."""

import itertools
import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support import COUNTING, KIT, PROBABILITIES, ROOT, results_in, write

from grader.course.assignment import read_assignment
from grader.course.run import Request, run_class

FROZEN = ROOT / "tests/frozen/0.1.0"
FIELDS = ("name", "platform", "late", "status", "score", "max_score", "adjustments")


def marks(folder):
    return {
        id: [one[field] for field in FIELDS]
        + [(e["status"], e["score"], e["message"]) for x in one["lessons"] for e in x["exercises"]]
        for id, one in results_in(folder).items()
    }


def copy(place):
    return Path(shutil.copytree(FROZEN, place)) / "homework"


@pytest.fixture
def folder(tmp_path, warm_pool):
    return copy(tmp_path / "moved")


def assert_whole(folder, **given):
    results, _ = run_class(Request(folder, **given))
    assert results.seed == 20270104
    assert marks(folder) == marks(FROZEN / "homework")


def test_it_keeps_its_seed_options_and_marks(folder):
    assert_whole(folder)
    kept = read_assignment(folder)
    assert (kept.settings, kept.roster, kept.time_limit) == ("../course.toml", "../roster.csv", 3)
    (folder / "store.sqlite").unlink()
    (folder / "results.json").unlink()
    assert_whole(folder)
    assert_whole(folder, download=folder.parent / "download")


@pytest.mark.parametrize("store", [None, b"", b"junk" * 2000], ids=["gone", "empty", "damaged"])
def test_the_results_make_up_for_the_store(folder, store):
    (folder / "store.sqlite").unlink()
    write(folder, {} if store is None else {"store.sqlite": store})
    assert_whole(folder, files={"settings": folder.parent / "course.toml"})


def test_an_interrupted_run_is_read_from_the_stores_log(folder, tmp_path):
    (folder / "results.json").unlink()
    with closing(sqlite3.connect(folder / "store.sqlite", isolation_level=None)) as store:
        store.execute("UPDATE settings SET value = '99' WHERE name = 'seed'")
        killed = shutil.copytree(folder.parent, tmp_path / "killed") / "homework"
    assert (killed / "store.sqlite-wal").stat().st_size
    assert run_class(Request(killed))[0].seed == 99
    assert marks(killed) == marks(FROZEN / "homework")


def test_a_copy_reads_its_own_settings_while_the_original_is_there(folder, tmp_path):
    original = copy(tmp_path / "original").parent
    options = {"settings": str(original / "course.toml"), "roster": str(original / "roster.csv")}
    with closing(sqlite3.connect(folder / "store.sqlite", isolation_level=None)) as store:
        store.execute("UPDATE settings SET value = ? WHERE name = 'options'", [json.dumps(options)])
    assert_whole(folder)
    assert read_assignment(folder).settings == "../course.toml"


def test_work_replaces_old_marks_and_a_stub_does_not(folder, tmp_path):
    files = {f"1111/{COUNTING}.py": KIT.stub(COUNTING), f"1111/{PROBABILITIES}.py": "normalize = 1"}
    first = run_class(Request(folder, write(tmp_path / "new", files)))[0].learners[0]
    assert [lesson.score for lesson in first.lessons] == [40, 0]
    assert "had 30 before" in first.doubts[0]


def test_old_marks_are_scaled_to_new_points(folder):
    run_class(Request(folder))
    write(folder.parent, {"course.toml": "lessons = [1, 2]\n[points]\ndefault = 100"})
    learners = run_class(Request(folder))[0].learners
    assert [(one.score, one.max_score) for one in learners[::2]] == [
        (600, 600),
        (400, 600),
        (None, 600),
    ]


class Killed(BaseException):
    pass


@pytest.mark.slow
def test_a_kill_at_any_write_loses_nothing(tmp_path, warm_pool):
    for step in itertools.count():
        folder, steps = copy(tmp_path / str(step)), itertools.count()

        def dying(real, folder=folder, steps=steps, step=step):
            def call(path, *rest, **named):
                if str(path).startswith(str(folder)) and next(steps) >= step:
                    if real.__name__ == "write_bytes":
                        real(path, rest[0][:5])
                    raise Killed
                return real(path, *rest, **named)

            return call

        given = {"download": folder.parent / "download"}
        with pytest.MonkeyPatch.context() as patch:
            for owner, name in ((Path, "write_bytes"), (Path, "unlink"), (os, "replace")):
                patch.setattr(owner, name, dying(getattr(owner, name)))
            try:
                run_class(Request(folder, **given))
                break
            except Killed:
                pass
        assert_whole(folder)
        assert_whole(folder, **given)
        assert len([*folder.glob("handins/[!.]*/*")]) == 8
    assert step > 25
