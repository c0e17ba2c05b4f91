"""Write files so that nothing is lost."""

from pathlib import Path

from grader.errors import BadInput


def replace_file(path: Path, content: bytes | str) -> None:
    """A reader sees the old file or the new one, never a part, wherever this is interrupted."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    except OSError as error:
        raise BadInput(
            f"{path} cannot be written: {error.strerror}. Close it if it is open, or choose "
            "another place."
        ) from error


def update_file(path: Path, content: bytes | str) -> None:
    """Leave a file alone that holds this already."""
    data = content.encode() if isinstance(content, str) else content
    if not holds(path, data):
        replace_file(path, data)


def holds(path: Path, content: bytes) -> bool:
    try:
        return path.read_bytes() == content
    except OSError:
        return False


def require_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(f"{folder} already holds something, so nothing was written. Name a new one.")
