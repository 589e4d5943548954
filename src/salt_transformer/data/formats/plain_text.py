"""Read running text in one language, for pretraining and back-translation."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ...model.errors import UsageError
from ...model.segmentation import segment
from ..languages import find_language, without_script
from ..rows import Record
from .text import read_lines


def is_plain_text(source: str | Path) -> bool:
    return Path(source).suffix.lower() == ".txt" and Path(source).expanduser().is_file()


def _code_in_name(path: Path) -> str | None:
    return find_language(Path(path.stem).suffix.removeprefix("."))


def named_language(path: Path) -> str | None:
    """The one in a name such as `news.lug.txt`."""
    named = _code_in_name(path)
    return named and without_script(named)


def text_language(path: Path, languages: Sequence[str] | None) -> str:
    """The one language that the user gave, or else the one in a name such as `news.lug.txt`."""
    if languages and len(languages) == 1:
        return languages[0]
    named = _code_in_name(path)
    for code in (named, without_script(named)) if named else ():
        if code in (languages or [without_script(code)]):
            return code
    raise UsageError(
        f"Could not tell which language {path} is in. Name it like {path.stem}.lug.txt, "
        "or give --languages once for each --data."
    )


def read_sentences(path: Path, language: str) -> Iterator[Record]:
    """A row for each sentence, so that a line may hold a whole paragraph."""
    return ((str(path), {language: sentence}) for sentence in sentences_of(read_lines(path)))


def sentences_of(lines: Iterable[str]) -> Iterator[str]:
    return (piece.text for line in lines for piece in segment(line) if piece.translate)
