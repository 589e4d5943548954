"""Cut a text into the sentences to translate and the layout to keep. Joined again, the pieces are the text."""

from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import NamedTuple

import regex

from .conventions import Conventions
from .literals import BLANK, PATTERN
from .marks import LINK_END, TAG

MOST_STRETCH = 2.5  # a sentence with no clause to cut at stays whole up to this many times what fits
FEWEST_IN_A_CLAUSE = 3  # words
SEARCHED = 1500  # characters on each side of the middle, for a place to cut
_LETTER = regex.compile(r"\p{L}")
_WHOLE = regex.compile(rf"(?P<tag>{TAG}|{LINK_END})|(?P<blank>{BLANK})|&\#?\w{{2,8}};|{PATTERN}", regex.VERBOSE)
_LINE_START = regex.compile(
    r"""[\s\ufeff\u200b]*+(?:
        (?:
            [[\p{S}\p{Co}\p{Pd}\p{Po}]--[\p{Sc}"'<]]++\ufe0f?   # a bullet of any shape, or the marks of a heading
          | \(?(?:\d{1,3}(?:\.\d++)*+|\p{L}|[ivxl]{1,6}+|[IVXL]{1,6}+)[.)]|\d{1,3}(?:\.\d{1,2}){2,}+   # a numbering
          | \[[^\[\]\p{L}]{1,80}+\]|\[x\]   # a time or a box
          | \\[a-z]{1,4}\d?(?:[ ]\d{1,3}(?:-\d++)?)?   # a marker such as \v 3
        )\s++
      | \p{L}\t\s*+|[\p{So}\p{Co}•‣⁃·]\ufe0f?(?=\p{L})
    )*+""",
    regex.VERBOSE | regex.VERSION1,
)
_GAP = regex.compile(
    r"""(?P<stop>[\p{Sentence_Terminal}…])["'”’»)\]*_\x01]*+(?P<gap>\s++)"""
    r"|(?<=\p{Ll}{2})(?P<stop>[.!?])(?P<gap>)(?=\p{Lu}(?:\p{Ll}|[ ']\p{Ll}))"  # a missing space
    r"|[。！？]++[」』”]*+(?P<gap>\s*+)"  # scripts that put no space after a stop
    r"|(?<!\s)(?P<gap> *+[\t|][\s|]*+)"  # the cells of a table
)
# Matched at a stop that does not end a sentence.
_NOT_AN_END = regex.compile(
    r"(?<=\b(?:(?i:mrs?|ms|dr|prof|rev|fr|sr|hon|st|mt|gen|col|capt|lt|sgt|vs|tel|shs)|e\.g|i\.e))\."  # Dr. Auma
    r"|(?<=\b(?i:no|p|fig))\.\s+\d"  # No. 5
    r"|(?:(?<=\.|\.\p{L}|\d|\b(?:etc|approx))\.|…|.[^\s\w]+)\s+\p{Ll}"  # 9 a.m. on Monday; "Come!" she said
)
_INITIAL = regex.compile(r"(?<=\b(?!I)\p{Lu})\.\s++(?P<next>\p{Lu}\p{L}*+(?!\.))?")  # J. Akello
_CLAUSE_END = regex.compile(r"""(?r)[,;:—–\p{Sentence_Terminal}]["'”’»)\]*_\x01]*+""")
DASH = r"(?<=[^\s\p{Pd}])(?!(?<=\d)\s*+\p{Pd}++\s*+\d)(?:\s++\p{Pd}{1,2}+\s++|\s*+—\s*+)"  # not 5 - 10
_STATEMENT_GAP = regex.compile(
    r"""(?<![\s\x02])[:;]?(?P<gap>\s*+(?P<blank>\x02)++(?:[\s\d]*+$|\s*+(?=\p{Lu})))   # Name ______ Age ______
      | [:;]["'”’»)\]*_\x01]*+(?P<gap>\s++)
      | (?<=\p{L}{2}:)(?P<gap>)(?=\p{Lu}\p{Ll})   # a missing space
      | ,(?<=:[^:,]{1,80},)(?P<gap>\s++)(?=[^\s:,]++(?:\s++[^\s:,]++){0,2}+:)   # boys: 40, girls: 25
    """
    f"| (?P<gap>{DASH})",
    regex.VERBOSE,
)


class Piece(NamedTuple):
    text: str
    translate: bool


def cover(text: str) -> str:
    """Of the same length, with nothing to cut at in a literal. A tag's characters become 1, and a blank's 2."""
    return _WHOLE.sub(lambda match: ("\1" if match["tag"] else "\2" if match["blank"] else "0") * len(match[0]), text)


def segment(text: str, is_common: Callable[[str, str], bool] = lambda word, context: False) -> list[Piece]:
    """`is_common` tells the word that starts a sentence, after "hepatitis B.", from the name after an initial."""
    pieces = []
    for line in text.splitlines(keepends=True):
        start = _LINE_START.match(line).end()
        body = line[start:].rstrip()
        pieces.append(Piece(line[:start], False))
        covered, first = cover(body), 0
        for gap in (*_gaps(body, covered, is_common), (len(body), len(body))):
            pieces.append(Piece(body[first : gap[0]], _LETTER.search(covered, first, gap[0]) is not None))
            pieces.append(Piece(body[slice(*gap)], False))
            first = gap[1]
        pieces.append(Piece(line[start + len(body) :], False))
    return [piece for piece in pieces if piece.text]


def readable(text: str) -> str:
    """Without its tags, links and figures, which tell nothing of its language."""
    return _WHOLE.sub(" ", text)


def starts_list_item(line: str) -> bool:
    return bool(_LINE_START.match(line)[0].strip())


def _gaps(line: str, covered: str, is_common: Callable[[str, str], bool]) -> Iterator[tuple[int, int]]:
    for match in _GAP.finditer(covered):
        if match["stop"] and "\t" not in match["gap"]:
            initial = _INITIAL.match(line, match.start())
            context = line[max(0, match.start() - 100) : match.end() + 100]
            if _NOT_AN_END.match(line, match.start()) or (initial and not is_common(initial["next"] or "", context)):
                continue
        yield match.span("gap")


def statements(sentence: str) -> Iterator[Piece]:
    """Cut after each field of a form, and at a colon, a semicolon or a dash that has words on both sides.

    A corpus of single sentences has hardly any of these. Given one, a model copies or garbles what follows it.
    """
    covered, first = cover(sentence), 0
    gaps = list(_STATEMENT_GAP.finditer(covered))
    for gap, following in zip_longest(gaps, gaps[1:]):
        start, end = gap.span("gap")
        goes_on = gap["blank"] or _LETTER.search(covered, end, following.start() if following else len(sentence))
        if goes_on and _LETTER.search(covered, first, start):
            yield from (Piece(sentence[first:start], True), Piece(sentence[start:end], False))
            first = end
    if first < len(sentence):
        yield Piece(sentence[first:], True)


def cut_to_fit(sentence: str, fits: Callable[[str, float], bool], conventions: Conventions) -> Iterator[Piece]:
    """Cut at clauses, and elsewhere only if it is far too long. `fits` is given a factor for its limit."""
    gap = None
    if len(sentence) > 1 and not fits(sentence, 1):
        gap = _best_break(sentence, conventions, anywhere=not fits(sentence, MOST_STRETCH))
    if gap is None:
        yield Piece(sentence, True)
        return
    yield from cut_to_fit(sentence[: gap[0]], fits, conventions)
    yield Piece(sentence[slice(*gap)], False)
    yield from cut_to_fit(sentence[gap[1] :], fits, conventions)


def _best_break(sentence: str, conventions: Conventions, anywhere: bool) -> tuple[int, int] | None:
    """The gap nearest the middle: after punctuation, else before a word that joins clauses, else between words."""
    if (margin := len(sentence) // 2 - SEARCHED) > 0:
        start, end = _best_break(sentence[margin:-margin], conventions, anywhere=True) or (SEARCHED, SEARCHED)
        return margin + start, margin + end
    covered, middle = cover(sentence), len(sentence) // 2
    kept = {space for match in conventions.expression.finditer(sentence) for space in range(*match.span())}
    gaps = []
    spaces = [space for space in regex.finditer(r"\s++", covered) if space.start() not in kept]
    for number, space in enumerate(spaces):
        start, end = space.span()
        before = "".join(covered[max(0, start - 30) : start].split()[-1:])
        after = "".join(covered[end : end + 30].split()[:1])
        is_inside = min(number + 1, len(spaces) - number) >= FEWEST_IN_A_CLAUSE and abs(start - middle) < 0.8 * middle
        if before.lower() in conventions.negations or after.lower() in conventions.negations:
            is_inside &= _CLAUSE_END.match(before) is not None
            if not is_inside:
                continue
        rank = 0 if _CLAUSE_END.match(before) else 1 if after.lower() in conventions.joiners else 2
        if (is_inside and rank < 2) or (anywhere and abs(start - middle) < 0.8 * middle):
            gaps.append((rank if is_inside else 3, abs(start - middle), start, end))
    if gaps or not anywhere:
        return min(gaps)[2:] if gaps else None
    for match in _WHOLE.finditer(sentence):
        if match.start() < middle < match.end():
            middle = match.start() or match.end()
    return (middle, middle) if middle < len(sentence) else None


def is_all_capitals(sentence: str) -> bool:
    """True for a heading such as "WHERE IS THE CLINIC", and false for "I" or an acronym among letters with no case."""
    return sentence.isupper() and sum(map(str.isupper, sentence)) > 1 and not regex.search(r"\p{Lo}", sentence)


def sentence_case(sentence: str) -> str:
    return _LETTER.sub(lambda match: match[0].upper(), sentence.lower(), count=1)
