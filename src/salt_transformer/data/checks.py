"""Notice columns that look swapped or untranslated. A person has to judge, so these only warn."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import regex

from .directions import Direction
from .splits import sentence_key
from .table import Table

SAMPLE = 2000  # rows
_WORD = regex.compile(r"[\p{L}\p{M}']+")
_ENGLISH = {"the", "of", "and", "to", "is", "are", "that", "with", "you", "have", "this", "not", "what", "they"}


def suspicions(table: Table, directions: Sequence[Direction]) -> Iterator[str]:
    stride = math.ceil(len(next(iter(table.values()))) / SAMPLE)
    sample = {language: [column[row] for row in range(0, len(column), stride)] for language, column in table.items()}
    for first, second in {frozenset(direction): direction for direction in reversed(directions)}.values():
        pairs = [(a, b) for a, b in zip(sample[first], sample[second], strict=True) if _words(a) and _words(b)]
        if not pairs:
            continue
        both = f"{first} and {second} look"
        copied = [a for a, b in pairs if sentence_key(a) == sentence_key(b)]
        if len(copied) >= max(2, len(pairs) / 20):
            yield f"{both} untranslated: {len(copied) / len(pairs):.0%} of rows repeat, such as {copied[0][:60]!r}."
        shares = {first: _english_share([a for a, _ in pairs]), second: _english_share([b for _, b in pairs])}
        if "eng" in shares and max(shares.values()) > max(0.05, 3 * shares["eng"]):
            yield f"{both} swapped: the English is in the column for {max(shares, key=shares.__getitem__)}."
        elif len(rows := _swapped_rows(pairs)) >= max(2, len(pairs) / 100):
            yield f"{both} swapped in {len(rows) / len(pairs):.0%} of rows, such as {rows[0][:60]!r} under {first}."


def _words(text: str) -> list[str]:
    return _WORD.findall(text[:1000].casefold())


def _english_share(texts: Sequence[str]) -> float:
    words = [word for text in texts for word in _words(text)]
    return sum(word in _ENGLISH for word in words) / len(words)


def _swapped_rows(pairs: Sequence[tuple[str, str]]) -> list[str]:
    """The first cell of each row in which both cells' words are far commoner in the other column."""
    rows = [(set(_words(a)), set(_words(b))) for a, b in pairs]
    first, second = (Counter(word for row in rows for word in row[side]) for side in (0, 1))

    def belongs_in_other(words: set[str], own: Counter[str], other: Counter[str]) -> bool:
        return sum(math.log((other[word] + 1) / own[word]) for word in words) > 2  # `own` has counted this row

    return [
        text
        for (text, _), (a, b) in zip(pairs, rows, strict=True)
        if belongs_in_other(a, first, second) and belongs_in_other(b, second, first)
    ]
