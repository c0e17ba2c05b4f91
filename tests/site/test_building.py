"""`grade site`, and what it writes."""

import json
import pickle
import re
import socket
import subprocess
import zipfile
import zlib

import pytest
from support import GREEDY, KIT, PROBABILITIES, ROOT, grade, program, refused, write

from grader.kit.locate import open_kit
from grader.kit.recorded import RecordedKit, record


def everything_in(site):
    for path in filter(
        lambda path: path.is_file() and "pyodide" not in path.parts, site.rglob("*")
    ):
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                yield from map(archive.read, archive.namelist())
        elif path.suffix == ".checks":
            yield from map(zlib.decompress, pickle.loads(path.read_bytes()).values())
        else:
            yield path.read_bytes()


def test_by_default_it_holds_no_solution_and_follows_the_settings(tmp_path, site):
    write(tmp_path, {"course.toml": "lessons = [3]\n[points]\ngreedy_cycle = 5"})
    old = {".grade-site": "", "assets-0/old.js": "", "CNAME": "mine"}
    made = write(tmp_path / "site", old)
    grade("site", made, "--settings", tmp_path / "course.toml")
    [course] = made.glob("assets-*/course.json")
    lessons = {one["id"]: one for one in json.loads(course.read_bytes())["lessons"]}
    assert (lessons[GREEDY]["role"], lessons[GREEDY]["points"]) == ("counts", 15)
    assert lessons[PROBABILITIES]["role"] == "needed" and KIT.ids[-1] not in lessons
    assert (made / "CNAME").exists() and not (made / "assets-0").exists()
    answer = re.compile(rb"max\(sorted\(row\)")
    assert not any(map(answer.search, everything_in(made)))
    assert any(map(answer.search, everything_in(site)))


@pytest.mark.parametrize("settings", ["", "lessons = [9]"])
def test_no_afterword_is_recorded_where_an_instructor_chose_the_lessons(tmp_path, settings):
    kit, id = open_kit(ROOT, settings), KIT.lesson_id("9")
    record(kit, [id], tmp_path, {}, [id])
    assert KIT.afterword(id) and not RecordedKit(tmp_path).afterword(id)


def test_the_kit_gives_the_title_and_the_optional_lessons_place(site):
    assert ">What a language model computes</h1>" in (site / "index.html").read_text("utf-8")
    [course] = site.glob("assets-*/course.json")
    places = [one["prepares_for"] for one in json.loads(course.read_bytes())["lessons"]]
    assert places[0] == "ex10_softmax" and not any(places[1:])


def test_a_text_that_names_a_command_says_where_to_run_it(site):
    texts = [json.loads(x.read_bytes())["html"] for x in site.glob("assets-*/lessons/*.json")]
    noted = ["This page has no" in text for text in texts]
    assert any(noted) and noted == ["grade demo" in text for text in texts]


def test_it_replaces_nothing_of_anothers(tmp_path):
    assert "nothing was written" in refused("site", write(tmp_path, {"index.html": "mine"}))


def test_it_says_what_it_needs(tmp_path):
    assert "npm was not found" in refused("site", tmp_path / "site", env={"PATH": str(tmp_path)})
    assert not (tmp_path / "site").exists()


def test_a_port_in_use_is_refused_before_the_build(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        line = refused("site", tmp_path / "site", "--serve", "--port", taken.getsockname()[1])
    assert "choose another with --port" in line


def test_the_workflow_passes_actionlint():
    subprocess.run([program("actionlint"), ROOT / "examples/ci/pages.yml"], check=True)
