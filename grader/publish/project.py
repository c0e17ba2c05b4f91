"""An installable copy of the engine, with no kit in it yet."""

import json
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from grader.kit.locate import PACKAGE
from grader.writing import replace_file, require_unused

TEMPLATES = Path(__file__).with_name("templates")
KIT = Path("grader", "builtin")
CACHES = shutil.ignore_patterns("__pycache__", "*.pyc")


def template(name: str, **values: object) -> str:
    """A template writes a list as words with `| shell`, and as Python or TOML with `| quoted`."""
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES), undefined=StrictUndefined, keep_trailing_newline=True
    )
    templates.filters.update(shell=shlex.join, quoted=partial(json.dumps, ensure_ascii=False))
    return templates.get_template(f"{name}.txt").render(values)


def copy_engine(folder: Path) -> None:
    skipped = shutil.ignore_patterns("__pycache__", "*.pyc", KIT.name)
    shutil.copytree(PACKAGE, folder / "grader", ignore=skipped)
    project = metadata.distribution("lmkata")
    required = project.requires or []
    pyproject = template(
        "pyproject",
        version=project.version,
        dependencies=[line for line in required if "extra ==" not in line],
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
