"""What every format has in common. None knows anything of models."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..data.formats.text import read_lines
from ..model.flow import Translation


class Wanted(NamedTuple):
    """The languages' codes, and the header of a sheet's column."""

    target: str
    source: str | None = None
    column: str | None = None


class Document(ABC):
    """
    Attributes:
        segments: The texts to translate, with their inline marks.
        is_one_text: Whether they can tell of each other's language, as a sheet's messages can't.
        language: That of the segments, if the file says.
    """

    segments: list[str]
    is_one_text = True
    language: str | None = None

    @abstractmethod
    def translated(self, results: Sequence[Translation]) -> bytes:
        """The new file. Each segment has a result."""


def read_text(path: Path) -> tuple[str, str]:
    """Its byte order mark, if it has one, and the rest with its own line ends."""
    text = "".join(read_lines(path, newline=""))
    with path.open("rb") as file:
        return "\ufeff" * (file.read(3) == "\ufeff".encode()), text


def replaced(text: str, edits: Sequence[tuple[int, int, str]]) -> str:
    """With each stretch given new text. None overlaps another."""
    parts, done = [], 0
    for start, end, new in sorted(edits):
        parts += [text[done:start], new]
        done = end
    return "".join(parts) + text[done:]
