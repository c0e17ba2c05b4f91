"""Write the course as a static site."""

import ast
import hashlib
import html
import json
import re
import shutil
import zipfile
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.errors import BadInput
from grader.kit.base import aliases
from grader.kit.live import LiveKit
from grader.kit.locate import PACKAGE, given_with
from grader.kit.recorded import CHECKS, FOLDER, Answers, RecordedKit, record
from grader.learner.demos import RECORDED
from grader.learner.replies import COMMAND, NO_COMMAND
from grader.publish.handout import add_demos, with_prerequisites
from grader.publish.leaks import refuse_leaks
from grader.publish.site_tools import WEB, Tools
from grader.reports.lesson_text import lesson_html
from grader.writing import replace_file, require_unused

MARK = ".grade-site"
NEXT_HEADING = re.compile(r"\n\n(?=.+\n-{3})")
NOT_IN_A_BROWSER = ("builtin", "cli", "course", "publish", "templates", "__pycache__")


def make_site(
    kit: LiveKit,
    chosen: list[str] | None,
    solutions: bool,
    target: Path,
    begin: Callable[[], object],
) -> list[str]:
    """Make one, or replace one that this made. Return the lessons that count.

    `begin` is called once nothing stands in the way of the slow part.
    """
    if not (target / MARK).is_file():
        require_unused(target)
    counted = kit.select(chosen)
    given = given_with(kit, counted)
    optional = [id for id in kit.ids if kit.lesson(id).optional and not (chosen or kit.course)]
    ids = with_prerequisites(kit, [*counted, *given, *optional])
    if not solutions:
        refuse_leaks(kit, ids, given)
    with TemporaryDirectory() as staging, Tools(Path(staging) / "tools") as tools:
        begin()
        assets, root = Path(staging) / "assets", Path(staging) / "kit"
        answers: Answers = {}
        add_demos(kit, ids, root, answers)
        for path in (path for id in ids for path in kit.root.glob(f"{RECORDED}/{id}.html")):
            replace_file(root / RECORDED / path.name, path.read_bytes())
        record(kit, ids, root, answers, counted, given)
        for id in ids if solutions else ():
            replace_file(root / "solutions" / f"{id}.py", kit.solution(id))
        roles = {"optional": optional, "given": given, "counts": counted}
        _write_lessons(RecordedKit(root), roles, solutions, assets)
        _pack_python(root, tools, assets)
        tools.bundle(assets)
        _publish(assets, _title(kit), target)
    return counted


def _write_lessons(
    kit: RecordedKit, roles: dict[str, list[str]], solutions: bool, to: Path
) -> None:
    lessons = []
    for id in kit.ids:
        lesson, stub = kit.lesson(id), kit.stub(id)
        text = lesson_html(_for_the_page(ast.get_docstring(ast.parse(stub)) or lesson.title))
        replace_file(to / f"lessons/{id}.json", json.dumps({"html": text, "stub": stub}))
        lessons.append(
            {
                "id": id,
                "number": number if (number := aliases(id)[-1]).isdigit() else "",
                "title": lesson.title,
                "role": next((role for role, ids in roles.items() if id in ids), "needed"),
                "points": sum(exercise.points for exercise in lesson.exercises),
                "exercises": kit.exercise_names[id],
                "has_demo": (kit.root / "demos" / f"{id}.py").is_file(),
                "prepares_for": lesson.prepares_for or None,
            }
        )
    replace_file(to / "course.json", json.dumps({"has_solutions": solutions, "lessons": lessons}))


def _for_the_page(text: str) -> str:
    """The first section that names a command says what to do without one."""
    if not (found := COMMAND.search(text)):
        return text
    section, *rest = NEXT_HEADING.split(text[found.start() :], maxsplit=1)
    return "\n\n".join([text[: found.start()] + section, NO_COMMAND, *rest])


def _pack_python(kit: Path, tools: Tools, assets: Path) -> None:
    """python.zip is loaded at the start. A lesson's checks, and demos.zip, wait until needed."""
    packages = tools.packages()
    skipped = shutil.ignore_patterns(*NOT_IN_A_BROWSER)
    shutil.copytree(PACKAGE, packages / "python/grader", ignore=skipped)
    tools.compile(packages)
    (assets / FOLDER).mkdir()
    for path in sorted(kit.glob(f"{FOLDER}/*{CHECKS}")):
        shutil.move(path, assets / FOLDER)
    for part in sorted(kit.iterdir()):
        home = packages / ("demos" if part.name in ("demos", "corpora") else "python") / "kit"
        home.mkdir(exist_ok=True)
        shutil.move(part, home)
    for folder in packages.iterdir():
        with zipfile.ZipFile(assets / f"{folder.name}.zip", "w") as archive:
            for path in sorted(filter(Path.is_file, folder.rglob("*"))):
                entry = zipfile.ZipInfo(path.relative_to(folder).as_posix())  # with no date
                archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED, 9)


def _title(kit: LiveKit) -> str:
    titles = filter(None, (kit.lesson(id).course_title for id in kit.ids))
    return next(titles, re.sub("[-_]", " ", kit.root.name).capitalize())


def _publish(assets: Path, title: str, target: Path) -> None:
    """The folder's name sums up what is in it, so no browser can mix two versions."""
    worker = (assets / "offline.js").read_text("utf-8")
    (assets / "offline.js").unlink()
    page = (WEB / "index.html").read_text("utf-8").replace("TITLE", html.escape(title))
    files = sorted(filter(Path.is_file, assets.rglob("*")))
    digest = hashlib.sha256((page + worker).encode())
    for path in files:
        digest.update(path.read_bytes())
    name = f"assets-{digest.hexdigest()[:12]}"
    site = {"assets": name, "files": [path.relative_to(assets).as_posix() for path in files]}
    replace_file(target / MARK, "Made by `grade site`, which replaces index.html and assets-*.\n")
    try:
        shutil.copytree(assets, target / name, dirs_exist_ok=True)
    except OSError as error:
        raise BadInput(f"{target} cannot be written. Choose another folder.") from error
    replace_file(target / "offline.js", f"const SITE = {json.dumps(site)};\n{worker}")
    replace_file(target / "index.html", page.replace("ASSETS/", f"{name}/"))
    for old in target.glob("assets-*"):
        if old.name != name:
            shutil.rmtree(old)
