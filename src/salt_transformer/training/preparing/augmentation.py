"""Vary a pair of sentences, to teach what a clean corpus lacks: figures, new words, long sentences, careless typing."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from math import ceil
from random import Random
from statistics import median
from typing import NamedTuple

import regex

from ...data.directions import Direction, Pair
from ...data.table import Table
from ...model.segmentation import sentence_case
from ..workers import in_workers
from .inventions import Inventor, term_words
from .lexicon import WORD, Words, translations

Span = tuple[int, int]

MOST_ROWS = 15_000  # of a typical language, that are read for its words
# The chance of each change, in a pair that is varied. One that gets neither of the first two always gets the last.
JOINING, TYPING, SUBSTITUTING = 0.15, 0.25, 0.4
LABEL = 0.08  # in place of all those: one linked word, or a name, alone
ENDING = 0.6  # in place of all those, for a phrase: both sides get a final stop
JOINING_AGAIN = 0.35  # after each joining. Four or five of SALT's sentences make 60 words.
# A figure in the place of one of these teaches where figures go, as in "3 goats" and "embuzi 3".
NUMERAL = regex.compile(r"(?<![\w-])(?:two|three|four|five|six|seven|eight|nine|ten)(?![\w-])", regex.IGNORECASE)
_ARTICLE = regex.compile(r"(?ri)(?<![\w-])(?:the|an?) ")  # matched backwards from a word
_FINAL_STOP = regex.compile(r"\p{Sentence_Terminal}$")
_PHRASE = regex.compile(r"(?:\S++\s++){0,4}+\S*\w")  # with no final stop
_ASIDES = (" {}", ", {}", ": {}", " ({})")


class _Slot(NamedTuple):
    """A word of the source, and its translation in the target."""

    spans: tuple[Span, Span]
    kind: str  # "figure", "name" or "word"


class Augmenter:
    def __init__(self, table: Table, directions: Sequence[Direction], workers: int = 0) -> None:
        stride = ceil(median(sum(map(bool, column)) for column in table.values()) / MOST_ROWS) or 1
        self.words = words = {language: Words(column, stride) for language, column in table.items()}
        self.stops = {language: _usual_stop(column) for language, column in table.items()}
        pairs = list({Direction(*sorted(direction)) for direction in directions})
        found = in_workers(lambda pair: translations(words[pair.source], words[pair.target]), pairs, workers)
        self.lexicons = dict(zip(pairs, found, strict=True))
        english = term_words(self.words["eng"]) if "eng" in table else []
        self.inventors = {
            pair: Inventor(self.words[pair.source], self.words[pair.target], english) for pair in self.lexicons
        }

    def vary(self, pair: Pair, another: Callable[[], Pair], direction: Direction, random: Random) -> Pair:
        """`pair`, changed alike on both sides. It may be joined to others of the same direction, from `another`."""
        pair = pair[0].strip(), pair[1].strip()
        if all(map(_PHRASE.fullmatch, pair)) and self.stops[direction.source] and random.random() < ENDING:
            return self._end(pair, direction, random)
        if random.random() < LABEL and (label := self._label(pair, direction, random)):
            return label
        joining, typing = random.random() < JOINING, random.random() < TYPING
        if random.random() < SUBSTITUTING or not (joining or typing):
            pair = self._substitute(pair, direction, random)
        while joining:
            other = self._substitute(another(), direction, random) if random.random() < SUBSTITUTING else another()
            pair, joining = self._join(pair, other, direction), random.random() < JOINING_AGAIN
        return self._mistype(pair, direction, random) if typing else pair

    def _end(self, pair: Pair, direction: Direction, random: Random) -> Pair:
        """People type "Good night.", which a model does not take for the "Good night" of a word list."""
        mark = random.choice("..!?")
        source, target = (self.stops[language].replace(".", mark) for language in direction)
        return pair[0] + source, pair[1] + target

    def _label(self, pair: Pair, direction: Direction, random: Random) -> Pair | None:
        """As on a form. A model that has seen only sentences makes one of it."""
        order = 1 if direction in self.lexicons else -1
        pair, direction = (pair[::order][0], pair[::order][1]), Direction(*direction[::order])
        if not (slots := self._slots(pair, direction)):
            return None
        spans, kind = random.choice(slots[:3])
        words = [text[slice(*span)] for text, span in zip(pair, spans, strict=True)]
        if kind == "name":
            words = [self.inventors[direction].invent(kind, False, random)] * 2
        else:
            case = random.choice((str.lower, str.capitalize))
            words = [case(word) for word in words]
        return words[::order][0], words[::order][1]

    def _join(self, pair: Pair, other: Pair, direction: Direction) -> Pair:
        """As two clauses, since the pipeline never shows the model two sentences."""
        if any(text.endswith(".") for text in pair):
            pair = pair[0].rstrip(".") + ",", pair[1].rstrip(".") + ","
            other = self._lower_first(other[0], direction.source), self._lower_first(other[1], direction.target)
        return f"{pair[0]} {other[0]}", f"{pair[1]} {other[1]}"

    def _mistype(self, pair: Pair, direction: Direction, random: Random) -> Pair:
        source, target = pair
        if random.random() < 0.75:
            source, target = (_FINAL_STOP.sub("", text).rstrip() or text for text in pair)
        if (draw := random.random()) < 0.5:
            return source.lower(), self._lower_first(target, direction.target)
        return sentence_case(source) if draw < 0.6 else source, target  # which is how the model sees all capitals

    def _lower_first(self, text: str, language: str) -> str:
        word = WORD.search(text)
        if word is None or self.words[language].is_name(word[0]):
            return text
        return text[: word.start()] + word[0].lower() + text[word.end() :]

    def _substitute(self, pair: Pair, direction: Direction, random: Random) -> Pair:
        """Put the same new figure, name or term on both sides, in up to three places."""
        into_english, turned = direction.target == "eng", direction not in self.lexicons
        if turned:  # one lexicon serves both directions
            pair, direction = (pair[1], pair[0]), Direction(direction.target, direction.source)
        invent, slots = self.inventors[direction].invent, self._slots(pair, direction)
        random.shuffle(slots)
        slots.sort(key=lambda slot: slot.kind == "word")
        chosen = slots[: random.choice((1, 1, 2, 2, 3))]
        edits = [(spans, invent(kind, into_english, random)) for spans, kind in chosen]
        if not edits or random.random() < 0.1:
            source_end, target_end = (len(_FINAL_STOP.sub("", text)) for text in pair)
            spans = (source_end, source_end), (target_end, target_end)
            edits.append((spans, random.choice(_ASIDES).format(invent("word", into_english, random))))
        source, target = (
            _rewrite(pair[side], {spans[side]: new for spans, new in edits}, direction[side]) for side in (0, 1)
        )
        return (target, source) if turned else (source, target)

    def _slots(self, pair: Pair, direction: Direction) -> list[_Slot]:
        """The surest links first, with no word in two."""
        source, target = (_unique_words(text) for text in pair)
        lexicon, words, links = self.lexicons[direction], self.words[direction.source], []
        for word, match in source.items():
            if word in target and word.isdigit():
                links.append((2.0, word, word, "figure"))
            elif word in target and len(word) > 1 and match[0] == target[word][0] and words.is_name(match[0]):
                links.append((2.0, word, word, "name"))
            else:
                links += [
                    (dice, word, other, "word") for other, dice in lexicon.get(word, {}).items() if other in target
                ]
        slots = []
        for _, word, other, kind in sorted(links, reverse=True):
            if word in source and other in target:
                matches = source.pop(word), target.pop(other)
                if "eng" in direction and NUMERAL.match(pair[side := direction.index("eng")], matches[side].start()):
                    kind = "figure"
                slots.append(_Slot((matches[0].span(), matches[1].span()), kind))
        return slots


def _usual_stop(column: Sequence[str]) -> str:
    """Empty for a language that writes none."""
    stops = Counter(stop for cell in islice(filter(None, column), MOST_ROWS) for stop in _FINAL_STOP.findall(cell))
    return max(stops, key=stops.__getitem__, default="").replace("?", ".")


def _rewrite(text: str, edits: dict[Span, str], language: str) -> str:
    for (start, end), new in sorted(edits.items(), reverse=True):
        article = _ARTICLE.match(text, 0, start) if language == "eng" and new[0].isupper() else None
        if article and (article.start(), start - 1) not in edits:
            start = article.start()  # a name takes none
        text = text[:start] + new + text[end:]
    return text


def _unique_words(text: str) -> dict[str, regex.Match]:
    """By their lower case. Nothing tells which copy of a repeated word a translation belongs to."""
    found: dict[str, regex.Match | None] = {}
    for match in WORD.finditer(text):
        word = match[0].lower()
        found[word] = None if word in found else match
    return {word: match for word, match in found.items() if match}
