"""Read line-aligned files, such as `train.eng` and `train.lug`: line 7 of one translates line 7 of the others."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from pathlib import Path

from ...model.errors import UsageError
from ..columns import distinct
from ..headers import declared
from ..languages import meanings
from ..rows import Record
from .text import read_lines

_ROLES = ("src", "source", "tgt", "trg", "target")  # --languages says what these are
_SIDE_FILES = ("bak", "doc", "ids", "log", "old", "pdf", "tar", "tmp", "tok", "xml", "zip")  # many are codes too


def find_groups(paths: Iterable[Path]) -> dict[str, dict[str, Path]]:
    """For each NAME that two or more `NAME.LANG` or `NAME.LANG.txt` share, its files by language."""
    groups: dict[str, dict[str, Path]] = {}
    for path in paths:
        name, _, label = (path.stem if path.suffix.lower() == ".txt" else path.name).rpartition(".")
        codes = [] if label.lower() in _ROLES else meanings(label)
        if name and (codes or label.lower() in _ROLES) and label.lower() not in _SIDE_FILES:
            files = groups.setdefault(name, {})
            files[distinct(declared(codes[0]) if len(codes) == 1 else label, files)] = path
    return {name: files for name, files in groups.items() if len(files) > 1}


def read_parallel(files: Mapping[str, Path]) -> Iterator[Record]:
    # Only a line feed ends a line. A lone CR or U+2028 inside a sentence would make the files slip.
    counts = {path: sum(1 for _ in read_lines(path, "\n")) for path in files.values()}
    first = next(iter(counts))
    for number, lines in enumerate(zip_longest(*(read_lines(path, "\n") for path in counts)), start=1):
        cells = [(line or "").removesuffix("\n").removesuffix("\r") for line in lines]
        if None in lines and any(map(str.strip, cells)):  # blank lines at the end do no harm
            listing = ", ".join(f"{path} has {count:,}" for path, count in counts.items())
            raise UsageError(f"Line-aligned files need the same number of lines, but {listing}. Find where they slip.")
        if counts[first] == 1 and cells[0].count("\r") > 1:
            raise UsageError(f"{first} ends its lines with CR alone. Save it again with Unix or Windows line ends.")
        yield f"{first}, line {number}", dict(zip(files, cells, strict=True))
