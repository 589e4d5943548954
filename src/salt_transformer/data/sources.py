"""Find the rows of each split in a file, a folder, a Hub data set or `salt`."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import datasets

from ..model.errors import UsageError
from . import jsonl, salt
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
_FILE_SUFFIXES = (*jsonl.SUFFIXES, ".csv", ".tsv", ".txt", ".xlsx", ".tmx", ".parquet")


def read_source(source: str | Path) -> dict[str, Iterable[Record]]:
    if source == "salt":
        folder = salt.local_copy()
        return _read_files(_files_by_split(folder) if folder else salt.download())
    path = Path(source).expanduser()
    if path.is_dir():
        return _read_files(_files_by_split(path))
    if path.exists():
        if path.suffix.lower() not in jsonl.SUFFIXES:
            raise UsageError(f"{path} is not a JSON Lines file. Save it as .jsonl, with one object in each line.")
        return _read_files({"train": [path]})
    hub = _HUB_ID.fullmatch(source) if isinstance(source, str) else None
    if hub and path.suffix.lower() not in _FILE_SUFFIXES and not path.parent.exists():
        return _read_hub(hub["repo"], hub["config"] or salt.HUB_CONFIGS.get(hub["repo"]))
    raise UsageError(f"There is no file or folder {source}. Give a path, a Hub data set such as owner/name, or `salt`.")


def _read_files(files: dict[str, list[Path]]) -> dict[str, Iterable[Record]]:
    return {split: chain.from_iterable(map(jsonl.read_jsonl, paths)) for split, paths in files.items()}


def _files_by_split(folder: Path) -> dict[str, list[Path]]:
    """A file belongs to the split that a word of its name gives: `dev.jsonl`, `salt-dev-v1.2.jsonl`."""
    files: dict[str, list[Path]] = {}
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() not in jsonl.SUFFIXES or path.name.startswith("."):
            continue
        splits = {_SPLITS[word] for word in re.findall("[a-z]+", path.stem.lower()) if word in _SPLITS}
        if len(splits) > 1:
            raise UsageError(f"The name of {path} gives more than one split. Rename it.")
        if splits:
            files.setdefault(splits.pop(), []).append(path)
        else:
            logger.warning("Skipping %s: its name does not say train, dev or test.", path)
    if not files:
        raise UsageError(f"{folder} has no train.jsonl, dev.jsonl or test.jsonl. Name the files so, or give one file.")
    return files


def _read_hub(repo: str, config: str | None) -> dict[str, Iterable[Record]]:
    try:
        loaded = datasets.load_dataset(repo, config)
    except Exception as error:  # a missing or gated repository, a missing config, and any failure of the network
        raise UsageError(
            f"There is no folder {repo}, and it did not load as a Hub data set: {str(error).strip()[:400]}\n"
            f"Check the name. A gated data set needs `hf auth login`; a config is given as {repo}:CONFIG."
        ) from error
    splits: dict[str, Iterable[Record]] = {
        _SPLITS[name]: _hub_records(rows, f"{repo}, {name}") for name, rows in loaded.items() if name in _SPLITS
    }
    if not splits:
        raise UsageError(f"{repo} has no train, dev or test split, only: {', '.join(loaded)}. Save one as JSON Lines.")
    return splits


def _hub_records(rows: datasets.Dataset, name: str) -> Iterator[Record]:
    # As Arrow, so that a column of audio or pictures is not decoded.
    records = (record for batch in rows.with_format("arrow").iter(1000) for record in batch.to_pylist())
    return ((f"{name}, row {number}", record) for number, record in enumerate(records, start=1))
