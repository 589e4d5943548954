"""Cut a text into the sentences to translate and the layout to keep. Joined again, the pieces are the text."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import regex

from .literals import LITERAL

_LETTER = regex.compile(r"\p{L}")
# An indent, and a list marker such as "-", "•", "##", "2.", "1.3)" or "(a)".
_LINE_START = regex.compile(r"[\s\ufeff\u200b]*(?:(?:[-*+•◦▪‣–—>]|#{1,6}|\(?\d{1,3}(?:\.\d+)*[.)]|\(?[a-z][.)])\s+)*")
_GAP = regex.compile(
    r"""(?P<stop>[\p{Sentence_Terminal}…])["'”’»)\]]*+(?P<gap>\s++)"""
    r"|[。！？]++[」』”]*+(?P<gap>\s*+)"  # scripts that put no space after a stop
    r"|(?<!\s)(?P<gap> *+\t\s*+)"  # the cells of a table
)
# Matched at a stop that does not end a sentence.
_NOT_AN_END = regex.compile(
    r"(?<=\b(?:(?i:mrs?|ms|dr|prof|rev|fr|sr|hon|st|mt|gen|col|capt|lt|sgt|vs|tel|shs)|e\.g|i\.e))\."  # Dr. Auma
    r"|(?<=\b(?!I)\p{Lu})\."  # J. Akello
    r"|(?<=\b(?i:no|p|fig))\.\s+\d"  # No. 5
    r"|(?:(?<=\.|\.\p{L}|\d|\b(?:etc|approx))\.|…|.[^\s\w]+)\s+\p{Ll}"  # 9 a.m. on Monday; "Come!" she said
)
_BREAKS = (regex.compile(r"(?<=[,;:\p{Sentence_Terminal}])\s+"), regex.compile(r"\s+"))


class Piece(NamedTuple):
    text: str
    translate: bool


def segment(text: str, fits: Callable[[str], bool] = lambda _: True) -> list[Piece]:
    """Split `text` into pieces. A sentence for which `fits` is false is cut further, at a comma if it has one."""
    pieces = []
    for line in text.splitlines(keepends=True):
        start = _LINE_START.match(line).end()
        body = line[start:].rstrip()
        pieces.append(Piece(line[:start], False))
        for sentence, gap in _sentences(body):
            pieces.extend(cut_to_fit(sentence, fits))
            pieces.append(Piece(gap, False))
        pieces.append(Piece(line[start + len(body) :], False))
    return [piece for piece in pieces if piece.text]


def starts_list_item(line: str) -> bool:
    return bool(_LINE_START.match(line)[0].strip())


def _sentences(line: str) -> Iterator[tuple[str, str]]:
    """Each sentence, with the space after it."""
    start = 0
    for match in _GAP.finditer(line):
        if match["stop"] and "\t" not in match["gap"] and _NOT_AN_END.match(line, match.start()):
            continue
        yield line[start : match.start("gap")], match["gap"]
        start = match.end()
    yield line[start:], ""


def cut_to_fit(sentence: str, fits: Callable[[str], bool]) -> Iterator[Piece]:
    has_words = _LETTER.search(LITERAL.sub("", sentence)) is not None
    if not has_words or len(sentence) == 1 or fits(sentence):
        yield Piece(sentence, has_words)
        return
    start, end = _best_break(sentence)
    yield from cut_to_fit(sentence[:start], fits)
    yield Piece(sentence[start:end], False)
    yield from cut_to_fit(sentence[end:], fits)


def _best_break(sentence: str) -> tuple[int, int]:
    """The gap nearest the middle: after punctuation, else between words, else anywhere. Never inside a literal."""
    middle, margin = len(sentence) // 2, len(sentence) // 5
    covered = LITERAL.sub(lambda match: "\0" * len(match[0]), sentence)
    for pattern in _BREAKS:
        gaps = [match.span() for match in pattern.finditer(covered, margin, len(sentence) - margin)]
        if gaps:
            return min(gaps, key=lambda gap: abs(gap[0] - middle))
    for match in LITERAL.finditer(sentence):
        if match.start() < middle < match.end():
            middle = match.start() or match.end()
    return middle, middle


def is_all_capitals(sentence: str) -> bool:
    """True for a heading such as "WHERE IS THE CLINIC", and false for "I" or an acronym among letters with no case."""
    return sentence.isupper() and sum(map(str.isupper, sentence)) > 1 and not regex.search(r"\p{Lo}", sentence)


def sentence_case(sentence: str) -> str:
    return _LETTER.sub(lambda match: match[0].upper(), sentence.lower(), count=1)
