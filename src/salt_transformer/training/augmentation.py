"""Vary a pair of sentences, to teach what a clean corpus lacks: figures, new names, long sentences, careless typing."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import regex

from ..data.directions import Direction
from ..data.table import Table
from ..model.segmentation import sentence_case
from .lexicon import WORD, Words, translations

Pair = tuple[str, str]
Span = tuple[int, int]

# The chance of each change, in a pair that is varied. One that gets neither of the first two always gets the last.
JOINING, TYPING, SUBSTITUTING = 0.15, 0.25, 0.4
# A figure in the place of one of these teaches where figures go, as in "3 goats" and "embuzi 3".
NUMERAL = regex.compile(r"(?<![\w-])(?:two|three|four|five|six|seven|eight|nine|ten)(?![\w-])", regex.IGNORECASE)
_ARTICLE = regex.compile(r"(?ri)(?<![\w-])(?:the|an?) ")  # matched backwards from a word
_FINAL_STOP = regex.compile(r"\p{Sentence_Terminal}$")
_CAPITALISED = regex.compile(r"\p{Lu}\p{Ll}{2,}")
_FIGURES = {"#": 3, "##": 12, "###": 2, "####": 1.5, "#,000": 0.3, "##,###": 0.3, "#.#": 0.3, "##%": 0.3, "#:##": 0.3}
_ASIDES = (" {}", ", {}", ": {}", " ({})")


class _Slot(NamedTuple):
    """A word of the source, and its translation in the target."""

    spans: tuple[Span, Span]
    kind: str  # "figure", "name" or "word"


class Augmenter:
    def __init__(self, table: Table, directions: Sequence[Direction]) -> None:
        self.words = {language: Words(column) for language, column in table.items()}
        self.lexicons = {
            Direction(*pair): translations(*(self.words[language] for language in pair))
            for pair in {tuple(sorted(direction)) for direction in directions}
        }
        self.names: dict[Direction, list[str]] = {}  # that are spelt alike in both languages; none, if scripts differ
        self.parts: dict[Direction, list[str]] = {}
        self.common: dict[Direction, list[str]] = {}
        for pair in self.lexicons:
            first, second = (self.words[language] for language in pair)
            shared = (word for word in first.counts if word in second.counts and _CAPITALISED.fullmatch(word))
            self.names[pair] = [word for word in shared if first.is_name(word)]
            self.parts[pair] = [word for word in first.spellings + second.spellings if word.isalpha()]
            commonest = (word for words in (first, second) for word, _ in words.counts.most_common(200))
            self.common[pair] = [word for word in commonest if word.isalpha()]

    def vary(self, pair: Pair, other: Pair, direction: Direction, random: Random) -> Pair:
        """`pair`, changed alike on both sides. It may be joined to `other`, a pair of the same direction."""
        joining, typing = random.random() < JOINING, random.random() < TYPING
        pair = pair[0].strip(), pair[1].strip()
        if random.random() < SUBSTITUTING or not (joining or typing):
            pair = self._substitute(pair, direction, random)
        if joining:
            other = self._substitute(other, direction, random) if random.random() < SUBSTITUTING else other
            pair = self._join(pair, other, direction)
        return self._mistype(pair, direction, random) if typing else pair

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
        """Put the same new figure or name on both sides, in up to three places."""
        if direction not in self.lexicons:
            return self._substitute((pair[1], pair[0]), Direction(direction.target, direction.source), random)[::-1]
        slots = self._slots(pair, direction)
        random.shuffle(slots)
        slots.sort(key=lambda slot: slot.kind == "word")
        chosen = slots[: random.choice((1, 1, 2, 2, 3))]
        edits = [(spans, self._invent(kind, direction, random)) for spans, kind in chosen]
        if not edits or random.random() < 0.1:
            source_end, target_end = (len(_FINAL_STOP.sub("", text)) for text in pair)
            spans = (source_end, source_end), (target_end, target_end)
            edits.append((spans, random.choice(_ASIDES).format(self._invent("word", direction, random))))
        source, target = (
            _rewrite(pair[side], {spans[side]: new for spans, new in edits}, direction[side]) for side in (0, 1)
        )
        return source, target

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

    def _invent(self, kind: str, direction: Direction, random: Random) -> str:
        """A figure, or a name of one or two words, each of them made of pieces of two or three other words."""
        if kind == "figure" or not self.names[direction] or (kind == "word" and random.random() < 0.35):
            return _figure(random)
        words = []
        for _ in range(random.choice((1, 1, 1, 2))):
            start, middle, end = (random.choice(random.choice((self.names, self.parts))[direction]) for _ in range(3))
            if self.common[direction] and random.random() < 0.25:  # or "Theodore" would be read as "The" and the rest
                start = random.choice(self.common[direction])
            middle = middle[: random.choice((0, 0, 0, 2, 3, 4))]
            words.append((start[: random.randint(2, 6)] + middle + end[-random.randint(1, 6) :]).capitalize())
        return " ".join(words)


def _rewrite(text: str, edits: dict[Span, str], language: str) -> str:
    for (start, end), new in sorted(edits.items(), reverse=True):
        article = _ARTICLE.match(text, 0, start) if language == "eng" and new[0].isalpha() else None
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


def _figure(random: Random) -> str:
    [shape] = random.choices(list(_FIGURES), list(_FIGURES.values()))
    return "".join(str(random.randint(place == 0, 9)) if mark == "#" else mark for place, mark in enumerate(shape))
