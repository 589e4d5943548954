"""Take out of a sentence what stands in brackets or between two dashes, to be translated alone and put back.

A corpus has hardly any asides. Given one in its place, a model drops it, or lets it take over the sentence.
"""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

import regex

from .marks import ASIDE_PLACES
from .segmentation import DASH, cover

_BRACKETS = regex.compile(r"(?<=[\p{L}\d])(\s++\()([^()]{1,500}+)(\))(?![\p{L}\d])")
# Between a short word and another, as in "the (old) road", what is in brackets may be needed where it stands.
_NEEDED = regex.compile(r"(?<=\b\p{L}\p{Ll}{0,2})\s++\([^()]++\)\s++\p{L}")
_DASH = regex.compile(DASH)
_OPENER = regex.compile(r"[(\p{Pd}]")  # no aside starts without one
_LAST_WORDS = regex.compile(r"\P{L}*+\p{L}.*\p{Sentence_Terminal}\W{0,20}$")
_TIED = regex.compile(r"[\x01\x02*_\[\]]")  # a blank, or a mark whose partner may be outside


class _Aside(NamedTuple):
    opener: str
    text: str
    closer: str


class Asides:
    """
    Args:
        whole: Finds the stretches of a sentence that no aside is taken out of.

    Attributes:
        rest: The sentence, with one of `ASIDE_PLACES` for each.
        texts: What each holds.
    """

    def __init__(self, sentence: str, whole: Callable[[str], Sequence[str]] = lambda sentence: ()) -> None:
        self.rest, self._found, first = "", dict[str, _Aside](), 0
        places = (place for place in ASIDE_PLACES if place not in sentence)
        bounds = _bounds(cover(sentence)) if _OPENER.search(sentence) else []
        kept = whole(sentence) if bounds else ()
        free = [at for at in bounds if not any(sentence[at[0] : at[2]] in it for it in kept)]
        for (start, inner, outer, end), place in zip(free, places, strict=False):
            self._found[place] = aside = _Aside(sentence[start:inner], sentence[inner:outer], sentence[outer:end])
            self.rest += f"{sentence[first:start]} {place}{' ' * (aside.closer != ')')}"
            first = end
        self.rest += sentence[first:]
        self.texts = [aside.text for aside in self._found.values()]

    def left_out(self, rest: str) -> str:
        for place in self._found:
            rest = rest.replace(f" {place}", "")
        return rest

    def put_back(self, rest: str, texts: Sequence[str]) -> str:
        """Given their translations."""
        for (place, aside), text in zip(self._found.items(), texts, strict=True):
            before, _, after = rest.partition(place)
            after = after if aside.closer == ")" else after.lstrip()
            rest = before.rstrip() + aside.opener + text + aside.closer + after
        return rest


def _bounds(covered: str) -> list[tuple[int, int, int, int]]:
    """Where each aside's opener starts and ends, and then its closer. Dashes with no final stop part a list."""
    brackets = (match for match in _BRACKETS.finditer(covered) if not _NEEDED.match(covered, match.start()))
    found = [(*match.span(1), *match.span(3)) for match in islice(brackets, len(ASIDE_PLACES))]
    dashes = [dash for dash in _DASH.finditer(covered) if not any(a <= dash.start() < z for a, *_, z in found)]
    if len(dashes) == 2 and _LAST_WORDS.match(covered, dashes[1].end()):
        (start, inner), (outer, end) = dashes[0].span(), dashes[1].span()
        found = sorted([(start, inner, outer, end), *(other for other in found if not start < other[0] < end)])
    return [bounds for bounds in found if not _TIED.search(covered, bounds[1], bounds[2])]
