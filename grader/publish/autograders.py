"""Autograders for Gradescope and Classroom 50. Each holds the whole kit, solutions included."""

import io
import secrets
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.kit.live import LiveKit
from grader.kit.locate import kit_files
from grader.publish.project import KIT, building, copy_engine, template
from grader.writing import replace_file, require_unused

GRADESCOPE_MEGABYTES = 384  # its container has 768, which the judge and the template share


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


def classroom50_folder(kit: LiveKit, flags: list[str], seed: int | None, target: Path) -> None:
    """Learners can read an autograder there, so unless a seed is given each run draws its own."""
    flags = flags if seed is None else [*flags, f"--seed={seed}"]
    with building(target) as folder:
        _bundle(kit, folder)
        replace_file(folder / "autograder.py", template("classroom50", flags=flags))


def _bundle(kit: LiveKit, folder: Path) -> None:
    copy_engine(folder / "lmkata")
    for path in kit_files(kit.root):
        replace_file(folder / "lmkata" / KIT / path.relative_to(kit.root), path.read_bytes())
    replace_file(folder / "course.toml", kit.settings)
