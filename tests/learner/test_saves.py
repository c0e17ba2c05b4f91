"""What `grade watch` counts as a save."""

import itertools
import shutil
from types import SimpleNamespace

import pytest
from support import write

from grader.learner import watch


@pytest.fixture
def clock(monkeypatch):
    """It stands still until a test moves it, and each search seems to take a second."""
    clock = SimpleNamespace(now=0, thread_time=itertools.count().__next__)
    clock.monotonic = lambda: clock.now
    monkeypatch.setattr(watch, "time", clock)
    return clock


@pytest.fixture
def saves(tmp_path, clock):
    saves = watch.Saves(write(tmp_path, {"exercises/a.py": "1"}))
    saves.in_use = [tmp_path / "exercises/a.py"]
    assert saves.happened() and not saves.happened()
    return saves


def test_a_file_in_use_is_followed_at_once_however_it_is_saved(saves, tmp_path):
    for save in (
        lambda: write(tmp_path, {"exercises/a.py": "22"}),
        lambda: (write(tmp_path, {".swap": "33"}) / ".swap").replace(saves.in_use[0]),
        lambda: shutil.rmtree(tmp_path / "exercises"),
        lambda: write(tmp_path, {"exercises/a.py": "4"}),
    ):
        save()
        assert saves.happened() and not saves.happened()


def test_a_new_file_is_found_by_the_next_search(saves, tmp_path, clock):
    write(tmp_path, {"more/b.py": ""})
    assert not saves.happened()
    clock.now += 1 / watch.SEARCH_SHARE
    assert saves.happened()


def test_what_tools_write_is_no_save(saves, tmp_path, clock):
    write(tmp_path, {".venv/b.py": "", "exercises/__pycache__/a.pyc": "", "data/x.csv": ""})
    clock.now += 1 / watch.SEARCH_SHARE
    assert not saves.happened()
