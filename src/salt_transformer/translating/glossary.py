"""Terms that must have a given translation."""

from collections.abc import Sequence

import regex

from ..data.parts import Source
from ..model.marks import Span
from .memory import key, read_rows

_PART = regex.compile(r"[\p{L}\p{M}]+|\p{N}+")  # so that a term is found in n'amazzi and in COVID-19's


def _parts(text: str) -> tuple[str, ...]:
    return tuple(_PART.findall(key(text)))


class Glossary:
    def __init__(self, sources: Source | Sequence[Source]) -> None:
        self.rows: dict[tuple[str, ...], list[tuple[str, dict[str, str]]]] = {}
        for row in read_rows(sources):
            for language, term in row.items():
                self.rows.setdefault(_parts(term), []).append((language, row))
        self.rows.pop((), None)
        self.longest = max(map(len, self.rows), default=0)
        self.starts = {parts[0] for parts in self.rows}

    def _look_up(self, parts: tuple[str, ...], source: str | None, target: str) -> tuple[str, str] | None:
        for language, row in reversed(self.rows.get(parts, ())):
            if language != target and source in (None, language) and row.get(target, "").strip():
                return " ".join(row[target].split()), language
        return None

    def whole(self, text: str, source: str | None, target: str) -> tuple[str, str] | None:
        """The translation and the language of a text that is one term, with nothing around it."""
        is_bare = text[0].isalnum() and text[-1].isalnum()
        return self._look_up(_parts(text), source, target) if is_bare else None

    def find(self, words: Sequence[str], source: str | None, target: str) -> list[tuple[Span, str]]:
        """Where two overlap, the longer counts."""
        owners = [(number, part) for number, word in enumerate(words) for part in _parts(word)]
        parts, found, taken = [part for _, part in owners], [], set[int]()
        starts = [at for at, part in enumerate(parts) if part in self.starts]
        for size in range(min(self.longest, len(parts)), 0, -1):
            for start in (at for at in starts if at + size <= len(parts)):
                span = owners[start][0], owners[start + size - 1][0] + 1
                if taken.isdisjoint(range(*span)) and (
                    term := self._look_up((*parts[start : start + size],), source, target)
                ):
                    found.append((span, term[0]))
                    taken.update(range(*span))
        return found
