"""An installable copy of the engine, with no kit in it yet."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.kit.locate import PACKAGE
from grader.writing import replace_file, require_unused

TEMPLATES = Path(__file__).with_name("templates")
KIT = Path("grader", "builtin")
CACHES = shutil.ignore_patterns("__pycache__", "*.pyc")


def template(name: str, **values: str) -> str:
    text = (TEMPLATES / f"{name}.txt").read_text(encoding="utf-8")
    for key, value in values.items():
        text = text.replace(f"<{key}>", value)
    return text


def copy_engine(folder: Path) -> None:
    skipped = shutil.ignore_patterns("__pycache__", "*.pyc", KIT.name)
    shutil.copytree(PACKAGE, folder / "grader", ignore=skipped)
    project = metadata.distribution("lmkata")
    required = project.requires or []
    pyproject = template(
        "pyproject",
        version=project.version,
        dependencies=json.dumps([line for line in required if "extra ==" not in line]),
        models=json.dumps([line.split(";")[0] for line in required if line[-7:-1] == "models"]),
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
