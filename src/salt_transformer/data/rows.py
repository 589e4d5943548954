"""A source's rows, set aside on disk while it is worked out what its columns are."""

import pickle
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from tempfile import TemporaryFile
from typing import Any

from ..progress import progress_bar
from .mapping import memory_map

Record = tuple[str, Mapping[str, Any]]  # where a row is, for messages, and its cells by header
CHUNK = 200  # records in memory at a time


@dataclass
class Content:
    """What has been seen under one header."""

    words: bool = False
    figures: bool = False  # a number, a yes or no, or text without a letter
    other: bool = False  # such as a list

    def note(self, cell: Any) -> None:
        if isinstance(cell, str) and any(map(str.isalpha, cell)):
            self.words = True
        elif isinstance(cell, (str, int, float)):
            self.figures |= cell != ""
        else:
            self.other |= cell is not None


Survey = dict[str, Content]  # by header, in the order that they were met


class Rows:
    """Reads `records` once, and adds what it sees to `survey`. They can then be gone through any number of times."""

    def __init__(self, records: Iterable[Record], survey: Survey) -> None:
        self.headers: set[str] = set()
        self.count = 0
        self.ends = [0]
        records = iter(records)
        with TemporaryFile() as file, progress_bar("Reading", "row") as bar:
            while chunk := list(islice(records, CHUNK)):
                for _, cells in chunk:
                    self.headers.update(cells)
                    for header, cell in cells.items():
                        if not (content := survey.get(header) or survey.setdefault(header, Content())).words:
                            content.note(cell)
                self.count += len(chunk)
                bar.update(len(chunk))
                pickle.dump(chunk, file)
                self.ends.append(file.tell())
            self.content = memory_map(file)

    def __iter__(self) -> Iterator[Record]:
        for start, end in zip(self.ends, self.ends[1:], strict=False):
            yield from pickle.loads(self.content[start:end])
