"""Sentences that a person has translated."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from ..data.columns import row_of
from ..data.parts import Source, read_sources
from ..model.segmentation import segment

CLOSE = 70  # of 100, for a sentence to be shown beside another
_FIGURE = re.compile(r"\d+(?:[.,:]\d+)*")
_INNER_STOP = re.compile(r"[.!?]\s+\S")
_QUOTES = str.maketrans("’‘ꞌʼ“”", "''''\"\"")
Row = dict[str, str]


def read_rows(sources: Source | Sequence[Source]) -> Iterator[Row]:
    for part in read_sources(sources):
        yield from (row_of(record, part.columns) for rows in part.splits.values() for record in rows)


def key(text: str) -> str:
    """The same whatever its case or spacing."""
    text = text if text.isascii() else unicodedata.normalize("NFC", text).translate(_QUOTES)
    return " ".join(text.casefold().split())


class Memory:
    """Of two translations of one sentence, the later counts."""

    def __init__(self, sources: Source | Sequence[Source]) -> None:
        self.rows = [sentence for row in read_rows(sources) for sentence in _sentences(row)]
        self.languages = list(dict.fromkeys(language for row in self.rows for language in row))
        self.indexes: dict[tuple[str, str], dict[str, list[Row]]] = {}

    def _index(self, source: str, target: str) -> dict[str, list[Row]]:
        """By the source's key without its figures."""
        if (source, target) not in self.indexes:
            index: dict[str, list[Row]] = {}
            for row in reversed(self.rows):
                if source in row and row.get(target, "").strip():
                    index.setdefault(_FIGURE.sub("0", key(row[source])), []).append(row)
            self.indexes[source, target] = index
        return self.indexes[source, target]

    def _sources(self, source: str | None, target: str) -> list[str]:
        return [source] if source else [language for language in self.languages if language != target]

    def find(self, text: str, source: str | None, target: str) -> tuple[str, str, bool] | None:
        """The translation, the language of `text`, and whether figures were changed."""
        shape, figures = _FIGURE.sub("0", key(text)), _FIGURE.findall(text)
        rows = [
            (name, row) for name in self._sources(source, target) for row in self._index(name, target).get(shape, ())
        ]
        for language, row in sorted(rows, key=lambda found: _FIGURE.findall(found[1][found[0]]) != figures):
            stored, written = _FIGURE.findall(row[language]), _FIGURE.findall(row[target])
            changes = {old: new for old, new in zip(stored, figures, strict=True) if old != new}
            if all(stored.count(old) == written.count(old) == 1 for old in changes):
                translation = _FIGURE.sub(lambda figure: changes.get(figure[0], figure[0]), row[target])  # noqa: B023
                return " ".join(translation.split()), language, bool(changes)
        return None

    def closest(self, texts: Sequence[str], source: str, target: str) -> list[str]:
        """For each, the likest stored sentence with its translation, or nothing."""
        from rapidfuzz import fuzz, process

        index = self._index(source, target)
        keys = list(index)
        found = (
            process.extractOne(_FIGURE.sub("0", key(text)), keys, scorer=fuzz.ratio, score_cutoff=CLOSE)
            for text in texts
        )
        rows = (match and index[match[0]][0] for match in found)
        return [f"{row[source]} = {row[target]}" if row else "" for row in rows]


def _sentences(row: Row) -> list[Row]:
    """A row of several sentences gives a row for each, if all its cells have as many."""
    if not all(map(_INNER_STOP.search, row.values())):
        return [row]
    cells = [[piece.text for piece in segment(text) if piece.translate] for text in row.values()]
    is_even = len(set(map(len, cells))) == 1
    return [dict(zip(row, texts, strict=True)) for texts in zip(*cells, strict=True)] if is_even else [row]
