"""Find a real model's files: in a folder, in the Hugging Face cache, or by downloading them."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import NamedTuple

from grader.errors import BadInput

# As in the `models` extra. They are imported late, so that a demo with no model needs none.
OLDEST = {"huggingface_hub": (2, 9), "safetensors": (0, 8), "tokenizers": (1, 0)}


class Unreachable(BadInput):
    """The model is not on this machine, and could not be fetched."""


class Source(NamedTuple):
    name: str
    repository: str
    revision: str
    files: tuple[str, ...]
    megabytes: int

    @property
    def page(self) -> str:
        return f"https://huggingface.co/{self.repository}"

    @property
    def folder_name(self) -> str:
        return self.repository.rpartition("/")[2]


def locate(source: Source, folder: Path | None) -> Path:
    """The folder with the model's files. If none is given, they are downloaded on first use.

    A given folder holds the files, or holds a folder for each model, named as on the hub.
    """
    _require_packages(source)
    if folder is None:
        return _cached(source) or _download(source)
    if not folder.is_dir():
        raise BadInput(f"There is no folder {folder}. Check the path, or leave out --model.")
    if (folder / source.folder_name).is_dir():
        folder /= source.folder_name
    if missing := [file for file in source.files if not (folder / file).is_file()]:
        raise BadInput(
            f"{folder} lacks {', '.join(missing)}. Get {source.name}'s files from {source.page}, "
            "or leave out --model."
        )
    return folder


@contextmanager
def reading(source: Source, path: Path) -> Iterator[Path]:
    """Blame the file for whatever goes wrong inside: its readers raise errors of every kind."""
    try:
        yield path
    except MemoryError as error:
        raise BadInput(f"{source.name} does not fit in memory. Close other programs.") from error
    except Exception as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise BadInput(
            f"{path} is damaged or is not {source.name}'s ({cause}). "
            f"Replace it with the one from {source.page}."
        ) from error


def _require_packages(source: Source) -> None:
    if lacking := [name for name, oldest in OLDEST.items() if _installed(name) < oldest]:
        raise BadInput(
            f"{source.name} needs the `models` extra, which is missing or too old. "
            f"Run: pip install --upgrade {' '.join(lacking)}"
        )


def _installed(package: str) -> tuple[int, ...]:
    try:
        return tuple(int(part) for part in version(package).split(".")[:2])
    except PackageNotFoundError:
        return ()


def _cached(source: Source) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    repository, revision = source.repository, source.revision
    found = [try_to_load_from_cache(repository, file, revision=revision) for file in source.files]
    paths = [Path(path) for path in found if isinstance(path, str)]
    return paths[0].parent if len(paths) == len(found) else None


def _download(source: Source) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    repository, revision = source.repository, source.revision
    try:
        # With no network this fails at once, where a download would go on retrying.
        get_hf_file_metadata(hf_hub_url(repository, source.files[0], revision=revision))
        print(f"Downloading {source.name} ({source.megabytes} MB), once only.", file=sys.stderr)
        paths = [hf_hub_download(repository, file, revision=revision) for file in source.files]
    except Exception as error:  # the client passes on the errors of the libraries under it
        cause = error.strerror if isinstance(error, OSError) else None
        raise Unreachable(
            f"{source.name} ({source.megabytes} MB) could not be downloaded "
            f"({cause or type(error).__name__}). Try again online, or put "
            f"{', '.join(source.files)} from {source.page} in FOLDER/{source.folder_name} "
            "and add --model FOLDER."
        ) from error
    return Path(paths[0]).parent
