"""An output file that is whole or absent, and an output folder that gets all its files or none."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .model.errors import UsageError


def new_folder(output: str | Path) -> Path:
    """Refuse a bad --output before the work, not after it."""
    folder = Path(output).expanduser()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} already holds something. Give a new or empty folder as --output.")
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise UsageError(f"Could not write to {folder}: {nearest} is not a folder that you can write in.")
    return folder


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """Gives a draft to write in, whose files then move to `folder`. A full disk leaves that empty."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder) as draft:
            yield Path(draft)
            for file in Path(draft).iterdir():
                file.replace(folder / file.name)
    except OSError as error:
        raise UsageError(f"Could not write to {folder}: {error.strerror}. Give another --output.") from error


def check_new(path: Path, option: str = "--output") -> None:
    """Refuse a bad --output before the work, not after it."""
    if path.exists():
        raise UsageError(f"{path} already exists. Remove it, or give another {option}.")
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent}. Create it, or give another {option}.")


def write_new(blocks: Iterable[bytes], path: Path) -> None:
    """The file gets its name only when it is whole."""
    try:
        with TemporaryDirectory(prefix=".unfinished-", dir=path.parent) as folder:
            draft = Path(folder, path.name)
            with draft.open("wb") as file:
                file.writelines(blocks)
            check_new(path)
            draft.rename(path)
    except OSError as error:
        raise UsageError(f"Could not write {path}: {error.strerror}. Give another --output.") from error
