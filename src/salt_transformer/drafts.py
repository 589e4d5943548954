"""An output folder that gets all its files or none."""

import os
from collections.abc import Iterator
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
