"""Installable copies of the engine: the base of a handout, and the platforms' autograders."""

import io
import json
import re
import secrets
import shlex
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from grader.kit.live import LiveKit
from grader.kit.locate import PACKAGE, kit_files
from grader.publish.needs import engine_needs
from grader.writing import replace_file, require_unused

TEMPLATES = Path(__file__).with_name("templates")
KIT = Path("grader", "builtin")
GRADESCOPE_MEGABYTES = 384  # its container has 768, which the judge and the template share


def template(name: str, **values: object) -> str:
    """A template writes a list as words with `| shell`, and as Python or TOML with `| quoted`."""
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES), undefined=StrictUndefined, keep_trailing_newline=True
    )
    templates.filters.update(shell=shlex.join, quoted=partial(json.dumps, ensure_ascii=False))
    return templates.get_template(f"{name}.txt").render(values)


def copy_engine(folder: Path, python: str | None = None) -> None:
    """`python` takes the place of the versions that the project requires."""
    skipped = shutil.ignore_patterns("__pycache__", "*.pyc", "node_modules", KIT.name)
    shutil.copytree(PACKAGE, folder / "grader", ignore=skipped)
    _describe(folder, python=python)


def copy_learners_engine(folder: Path, kit: LiveKit) -> None:
    """Only what a learner's commands use. Installing it installs a pointer to the folder."""
    files, packages = engine_needs(kit.root)
    for path in files:
        text = path.read_text("utf-8")  # with the same line ends on every system
        replace_file(folder / path.relative_to(PACKAGE.parent), text)
    for module in ("author", "instructor"):
        replace_file(folder / f"grader/cli/{module}.py", template("handout_absent"))
    replace_file(folder / "grader/build_hook.py", template("handout_build"))
    _describe(folder, packages)


def package_name(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0].lower()


def _describe(folder: Path, only: set[str] | None = None, python: str | None = None) -> None:
    project = metadata.distribution("lmkata")
    required = project.requires or []
    plain = [line for line in required if "extra ==" not in line]
    pyproject = template(
        "pyproject",
        version=project.version,
        python=python or project.metadata["Requires-Python"],
        follows=only is not None,
        dependencies=[line for line in plain if only is None or package_name(line) in only],
        models=[line.split(";")[0] for line in required if line[-7:-1] == "models"],
    )
    replace_file(folder / "pyproject.toml", pyproject)
    replace_file(folder / "grader/LICENSE", project.read_text("licenses/LICENSE") or "")


@contextmanager
def building(folder: Path) -> Iterator[Path]:
    """Build elsewhere, so that a failure leaves nothing half made."""
    require_unused(folder)
    with TemporaryDirectory() as staging:
        yield Path(staging)
        folder.mkdir(parents=True, exist_ok=True)
        for entry in Path(staging).iterdir():
            shutil.move(entry, folder)


def gradescope_zip(kit: LiveKit, flags: list[str], seed: int | None, target: Path) -> None:
    require_unused(target)
    seed = secrets.randbits(53) if seed is None else seed
    flags = [f"--memory-limit={GRADESCOPE_MEGABYTES}", *flags, f"--seed={seed}"]
    packed = io.BytesIO()
    with (
        TemporaryDirectory() as staging,
        zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive,
    ):
        _bundle(kit, Path(staging))
        for path in sorted(Path(staging).rglob("*")):
            archive.write(path, path.relative_to(staging), zipfile.ZIP_DEFLATED)
        for name, text in [
            ("setup.sh", template("gradescope_setup")),
            ("run_autograder", template("gradescope_run", flags=flags)),
        ]:
            script = zipfile.ZipInfo(name)
            script.create_system, script.external_attr = 3, 0o100755 << 16  # Unix, executable
            archive.writestr(script, text)
    replace_file(target, packed.getvalue())


def _bundle(kit: LiveKit, folder: Path) -> None:
    """With the solutions and the checks, so only for a platform that keeps them from learners."""
    copy_engine(folder / "lmkata")
    for path in kit_files(kit.root):
        replace_file(folder / "lmkata" / KIT / path.relative_to(kit.root), path.read_bytes())
    replace_file(folder / "course.toml", kit.settings)
