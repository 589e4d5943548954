"""A sentence as the model sees it, and the way back from its translation.

One pass sorts the text into words that the model can read, literals that it gets a number for (`literals.py`), and
marks that it never sees (`marks.py`).
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy

import numpy as np
import regex

from .engine import Request
from .literals import PATTERN, StandIns, misplaced_numbers
from .marks import MARK, Mark, Marks, Span, read_mark
from .reading import WORD, Reading
from .segmentation import is_all_capitals, sentence_case
from .terms import put_terms

_INVISIBLE = "\u00ad\u200b\u2060\ufeff"
_UNSEEN = dict.fromkeys(map(ord, _INVISIBLE))
_PIECE = regex.compile(
    rf"""(?P<space>\s++)|(?P<symbol>&(?:\w{{2,8}}|\#\w{{2,6}});|[\#*\d]\ufe0f?\u20e3|<!--.{{0,2000}}?-->
    |\\[^\w\s]|\[\^\w{{1,50}}\])
    |(?P<word>[A-Za-z]++(?=[ ][A-Za-z]|[.,!?]?$))   # most of any text, and quick to find
    |(?P<literal>{PATTERN})|(?P<mark>{MARK})
    |(?P<word>\p{{L}}[\p{{L}}\p{{M}}\u200c\u200d{_INVISIBLE}]*+)|(?P<other>\X)""",
    regex.VERBOSE,
)
_STOP = regex.compile(r"(?r)[\p{Terminal_Punctuation}…]*+")
_FIRST_LETTER = regex.compile(r"^['’‘¿¡]*+\p{L}")
_TIME = regex.compile(r"(?i)\d:\d\d$|clock$|\d ?[ap]\.?m\.?$")
LABEL_WORDS = 3  # the most in a label, such as a form's or a button's
SPELT_OUT = 3.0  # nats. A word that depends this much on a missing number is that number.

Evidence = Mapping[Span, Sequence[float]]


class Sentence:
    """
    Args:
        carries_on: Whether it is a later part of a sentence that was cut; and `is_cut`, whether another follows it.

    Attributes:
        seen: What the model is given; and `cased`, that before `with_small_letters`.
        has_words: Whether there is anything in it to translate.
    """

    def __init__(
        self,
        text: str,
        reading: Reading | None = None,
        source: str | None = None,
        target: str | None = None,
        carries_on: bool = False,
        is_cut: bool = False,
    ) -> None:
        self.text, self.reading, self.source, self.target = text, reading or Reading(), source, target
        self.carries_on, self.is_cut = carries_on, is_cut
        pieces = list(self._pieces())
        for number in reversed(range(len(pieces))):  # hashtags after the last word are no part of the sentence
            kind, piece, _ = pieces[number]
            if kind == "word" or (kind == "literal" and not regex.match(r"#\p{L}", piece)):
                break
            pieces[number] = ("symbol", piece, 0) if kind == "literal" else pieces[number]
        self.has_words = any(kind == "word" for kind, *_ in pieces)
        self.stand_ins = StandIns(piece for kind, piece, _ in pieces if kind == "literal")
        hidden, marks = self._lift(pieces)
        self.quotations = {mark.place for mark in marks if mark.side == 1 and mark.after_stop}  # where each starts
        self.marks = Marks(marks, len(hidden.split()))
        self.in_capitals = is_all_capitals(hidden)
        self.terms: list[tuple[Span, str]] = []  # of a glossary: words of `seen`, and what they must become
        self.seen = sentence_case(hidden) if self.in_capitals else self.reading.in_sentence_case(hidden, source)
        self.cased = self.seen

    def _pieces(self) -> Iterator[tuple[str, str, int]]:
        """The kind of each, its text, and where it starts."""
        text, conventions, start, quoted = self.text, self.reading.conventions, 0, False
        expressions = {match.start(): match for match in conventions.expression.finditer(text)}
        while start < len(text):
            if match := expressions.get(start):
                words, literal = conventions.render(match, self.target)
                yield from [("word", words.strip(), start), ("space", " ", start)] if words else []
                yield "literal", literal, start
            else:
                match = _PIECE.match(text, start)
                kind, piece = match.lastgroup, match[0]
                if kind == "mark" and piece in "'‘’":  # an apostrophe, unless it opens a quotation or closes one
                    opens = text[match.end() : match.end() + 1].isalnum()
                    kind, quoted = "mark" if opens or quoted else "stop", opens
                elif kind == "word":
                    spelt = piece if piece.isascii() else self.reading.spelt(piece.translate(_UNSEEN))
                    kind, piece = ("literal", piece) if spelt is None else ("word", spelt)
                elif kind == "other":
                    kind = "stop" if len(piece) == 1 and self.reading.knows_mark(piece) else "symbol"
                yield kind, piece, start
            start = match.end()

    def _lift(self, pieces: list[tuple[str, str, int]]) -> tuple[str, list[Mark]]:
        words: list[list[str]] = []
        marks: list[Mark] = []
        space, is_open, last = "", False, ""  # `is_open`: what comes next joins the last word
        for kind, piece, start in pieces:
            if kind == "space":
                space, is_open = piece, False
                if marks and not words and not marks[-1].side:
                    marks[-1].space = piece
                continue
            if kind in ("mark", "symbol") or (kind == "stop" and not words and piece not in "'‘’¿¡"):
                around = self.text[start - 1 : start], self.text[start + len(piece) : start + len(piece) + 1]
                side, name = read_mark(piece, *around) if kind == "mark" else (0, "")
                marks.append(Mark(piece, len(words), space * bool(words), last == "stop", side, name))
                is_open &= len(piece) > 1 and bool(side)  # a tag may stand inside a word, and a symbol parts two
                space = ""
                continue
            joins_across = kind == "stop" and words and marks and marks[-1].place == len(words) and not space
            if not (is_open or joins_across) or kind == last == "literal":
                words.append([])
            words[-1].append(self.stand_ins.hide(piece) if kind == "literal" else piece)
            space, is_open, last = "", True, kind
        return " ".join(map("".join, words)), marks

    def opening_words(self) -> dict[int, str]:
        """By their place in `seen`: ordinary words that have a capital for opening it, or a quotation in it. One that
        another capital follows may be part of a name, as may a last one."""
        words, found = self.seen.split(), {}
        for at, (word, after) in enumerate(zip(words, [*words[1:], ""], strict=False)):
            opens = after and at in self.quotations if at else not self.carries_on
            if opens and (after == "I" or not after[:1].isupper()) and (match := WORD.match(word)):
                found[at] = match[0]
        return {at: word for at, word in found.items() if self.reading.has_needless_capital(word, self.source)}

    def with_small_letters(self, places: Collection[int]) -> "Sentence":
        other = copy(self)
        other.seen = " ".join(w[0].lower() + w[1:] if at in places else w for at, w in enumerate(self.seen.split()))
        return other

    def request(self) -> Request:
        return Request(self.seen, self.source, str(self.target))

    def words_of(self, translation: str) -> list[str]:
        """With no number that is repeated or invented, and with the source's own end if it is no whole sentence."""
        text = self.reading.conventions.with_durations(self.seen, self.stand_ins.mend(translation), self.target)
        own = _STOP.match(self.seen)[0]
        if self.is_cut or own in (",", ";", ":") or (not own and len(self.seen.split()) <= LABEL_WORDS):
            text = text[: _STOP.match(text).start()] + own
        first = WORD.match(text)
        if self.carries_on and self.seen[0].islower() and first and first[0] != "I" and first[0] not in self.seen:
            text = text[0].lower() + text[1:]
        elif self.seen[:1] != self.cased[:1]:
            text = _FIRST_LETTER.sub(lambda start: start[0].upper(), text)
        return text.split()

    def spans(self, words: list[str]) -> set[Span]:
        """The stretches of `seen` whose part in `words` has to be known, for `finish`."""
        terms = {span for span, _ in self.terms}
        return terms | self.marks.spans() | set(map(self._span_of, self.stand_ins.missing(" ".join(words))))

    def without(self, span: Span) -> str:
        words = self.seen.split()
        rest = " ".join(words[: span[0]]) + _STOP.match(words[span[1] - 1])[0] * (span[1] == len(words))
        return " ".join([rest, *words[span[1] :]]).strip()

    def finish(self, words: list[str], evidence: Evidence) -> tuple[str, list[str]]:
        """The translation with all that was set aside, each exactly once; and notes on it."""
        notes, words, source = [], list(words), self.cased.split()
        for number in self.stand_ins.missing(" ".join(words)):
            span, name = self._span_of(number), self.stand_ins.with_its_name(number, self.seen)
            scores, is_plain = evidence.get(span, [0.0]), self.stand_ins.literals[number] == name
            best = max(range(len(scores)), key=scores.__getitem__)
            if is_plain and scores[best] >= SPELT_OUT and not regex.search(r"\d", words[best]):
                words[best] = name + _STOP.match(words[best])[0]
            elif at := min(len(words), round(len(words) * span[0] / max(1, len(source) - 1))):  # about as far in
                cut = _STOP.match(words[at - 1]).start() if at == len(words) else len(words[at - 1])
                words[at - 1] = f"{words[at - 1][:cut]} {name}{words[at - 1][cut:]}".lstrip()
            else:
                words[0] = f"{name} {words[0]}"
            notes.append(f"The model did not place {self.stand_ins.literals[number]}. Check where it stands.")

        self.stand_ins.keep_order(" ".join(words))

        def scores_for(span: Span) -> Sequence[float]:
            """A word that is spelt alike on both sides needs no other evidence."""
            held = {word.strip(".,;:!?") for word in source[slice(*span)]}
            only_here = held - {word.strip(".,;:!?") for word in source[: span[0]] + source[span[1] :]}
            alike = [not only_here.isdisjoint(word.strip(".,;:!?").split()) for word in words]
            scale = len(source) / len(words)
            scores = evidence.get(span) or [0.5 * (span[0] <= (at + 0.5) * scale < span[1]) for at in range(len(words))]
            boost = 4 * max(*scores, 3) if len(held) == 1 else max(*scores, 3)
            return [boost if is_alike else score for score, is_alike in zip(scores, alike, strict=True)]

        shown = [self.stand_ins.put_back(word.upper() if self.in_capitals else word) for word in words]
        kept = put_terms(shown, words, source, self.terms, scores_for)
        text, is_unclear = self.marks.lay_on(
            [shown[at] for at in kept], lambda span: np.take(scores_for(span), kept).tolist()
        )
        return text, notes + ["Check which words the marks stand around."] * is_unclear

    def cautions(self) -> list[str]:
        """What no guard can be sure of."""
        literals, conventions = self.stand_ins.literals.values(), self.reading.conventions
        notes = ["Check that each figure is beside its own word."] * (sum(map(str.isdigit, literals)) > 1)
        if conventions.first_hour(self.source) != conventions.first_hour(self.target) and self.has_time():
            notes.append("Check the time: these languages count hours from different starts.")
        return notes

    def has_time(self) -> bool:
        literals, expression = self.stand_ins.literals.values(), self.reading.conventions.expression
        return any(_TIME.search(literal) or expression.match(literal) for literal in literals)

    def label(self, word: str) -> str:
        """A word of `seen`, or of its translation, as a reader would see it."""
        return self.stand_ins.put_back(word.upper() if self.in_capitals else word)

    def _span_of(self, number: str) -> Span:
        at = next(at for at, word in enumerate(self.seen.split()) if number in regex.findall("[0-9]+", word))
        return at, at + 1


def faults(source: str, translation: str) -> int:
    """What would have to be mended in a hypothesis, or shows that it has made a sentence of a label."""
    given, written = source.split(), translation.lower().rstrip(".!?").split()
    rambles = len(given) < LABEL_WORDS and (len(written) > 2 * len(given) + 1 or len(set(written)) < len(written))
    return 2 * misplaced_numbers(source, translation) + rambles + 10 * (WORD.search(translation) is None)
