"""Find the rows of each split in a file, a folder, a Hub data set or `salt`."""

import logging
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from ..model.errors import UsageError
from . import salt
from .columns import flatten
from .files import SUFFIXES, read_file
from .formats import jsonl, parallel
from .rows import Record

logger = logging.getLogger(__name__)

_SPLITS = {
    "train": "train",
    "training": "train",
    "dev": "dev",
    "val": "dev",
    "valid": "dev",
    "validation": "dev",
    "test": "test",
}
_HUB_ID = re.compile(r"(?P<repo>\w[\w.-]*/[\w.-]+)(?::(?P<config>[\w.-]+))?")
_FILE_SUFFIXES = (*SUFFIXES, ".txt")


def read_source(source: str | Path, languages: Sequence[str] | None) -> dict[str, Iterable[Record]]:
    if source == "salt":
        if folder := salt.local_copy():
            return _read_folder(folder, languages)
        return {split: map(flatten, jsonl.read_jsonl(path)) for split, [path] in salt.download().items()}
    path = Path(source).expanduser()
    if path.is_dir():
        return _read_folder(path, languages)
    if path.exists():
        return {"train": read_file(path, languages)}
    hub = _HUB_ID.fullmatch(source) if isinstance(source, str) else None
    if hub and path.suffix.lower() not in _FILE_SUFFIXES and not path.parent.exists():
        from .hub import read_hub  # not at the top: it imports datasets

        return read_hub(hub["repo"], hub["config"] or salt.HUB_CONFIGS.get(hub["repo"]), _SPLITS)
    raise UsageError(f"There is no file or folder {source}. Give a path, a Hub data set such as owner/name, or `salt`.")


def _read_folder(folder: Path, languages: Sequence[str] | None) -> dict[str, Iterable[Record]]:
    paths = [path for path in sorted(folder.iterdir()) if path.is_file() and not path.name.startswith((".", "~$"))]
    tables = [path for path in paths if path.suffix.lower() in SUFFIXES]
    groups = parallel.find_groups(path for path in paths if path not in tables)
    # Beside JSON Lines, other files are most likely what it was made from.
    only_jsonl = any(path.suffix.lower() in jsonl.SUFFIXES and _split_of(path.stem, path) for path in tables)
    readers: dict[str, list[Iterable[Record]]] = {}
    for path in tables:
        if only_jsonl and path.suffix.lower() not in jsonl.SUFFIXES:
            logger.warning("Skipping %s: the folder has JSON Lines. To add it, give it as another --data.", path)
        elif split := _split_of(path.stem, path):
            readers.setdefault(split, []).append(read_file(path, languages))
        else:
            logger.warning("Skipping %s: its name does not say train, dev or test.", path)
    splits = {name: _split_of(name, folder / name) for name in groups}
    unnamed = [name for name, split in splits.items() if split is None]
    if len(unnamed) == 1 and "train" not in (*readers, *splits.values()):  # of several, one might be a test set
        splits[unnamed[0]] = "train"
    for name, split in splits.items():
        if split and not only_jsonl:
            logger.info("Reading %s.* as %s.", folder / name, split)
            readers.setdefault(split, []).append(parallel.read_parallel(groups[name]))
        else:
            reason = "the folder has JSON Lines" if only_jsonl else "its name does not say train, dev or test"
            logger.warning("Skipping %s.*: %s.", folder / name, reason)
    if not readers:
        raise UsageError(
            f"{folder} has no train.jsonl, train.csv or the like, and no line-aligned files such as train.eng and "
            "train.lug. Name the files so, or give one file."
        )
    return {split: chain.from_iterable(parts) for split, parts in readers.items()}


def _split_of(name: str, path: Path) -> str | None:
    """The split that a word of a file's name gives: `dev`, `salt-dev-v1.2`."""
    splits = {_SPLITS[word] for word in re.findall("[a-z]+", name.lower()) if word in _SPLITS}
    if len(splits) > 1:
        raise UsageError(f"The name of {path} gives more than one split. Rename it.")
    return splits.pop() if splits else None
