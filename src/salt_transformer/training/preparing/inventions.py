"""Invent what is written alike in two languages: figures, names, acronyms and borrowed terms."""

import string
from collections.abc import Sequence
from random import Random

import regex

from .lexicon import Words

# The chances for the place of an ordinary word, each among what those before it leave. The rest get a name.
ACRONYM, TERM, FIGURE = 0.12, 0.3, 0.35
REAL = 0.4  # the share of a term's words that are not invented
TERM_WORDS = (1, 1, 1, 2, 2, 3)
_CAPITALISED = regex.compile(r"\p{Lu}\p{Ll}{2,}")
_FIGURES = {"#": 3, "##": 12, "###": 2, "####": 1.5, "#,000": 0.3, "##,###": 0.3, "#.#": 0.3, "##%": 0.3, "#:##": 0.3}
_ACRONYM_LETTERS = string.ascii_uppercase * 6 + string.ascii_lowercase


class Inventor:
    """For one pair of languages.

    Args:
        english: What technical terms are made from, since other languages borrow theirs from English.
    """

    def __init__(self, first: Words, second: Words, english: Sequence[str]) -> None:
        shared = (word for word in first.counts if word in second.counts and _CAPITALISED.fullmatch(word))
        self.names = [word for word in shared if first.is_name(word)]  # none, if the scripts differ
        self.parts = [word for word in first.spellings + second.spellings if word.isalpha()]
        commonest = (word for words in (first, second) for word, _ in words.counts.most_common(200))
        self.common = [word for word in commonest if word.isalpha()]
        self.english = english

    def invent(self, kind: str, into_english: bool, random: Random) -> str:
        """Something to take the place of a "figure", a "name" or a "word"."""
        if kind == "figure" or not self.names:
            return _figure(random)
        if kind == "word" and random.random() < ACRONYM:
            return _acronym(random)
        # In an English source a term looks like any rare word, and the model would leave those untranslated too.
        if kind == "word" and into_english and self.english and random.random() < TERM:
            return self._term(random)
        return _figure(random) if kind == "word" and random.random() < FIGURE else self._name(random)

    def _name(self, random: Random) -> str:
        words = []
        for _ in range(random.choice((1, 1, 1, 2))):
            start, middle, end = (random.choice(random.choice((self.names, self.parts))) for _ in range(3))
            if self.common and random.random() < 0.25:  # or "Theodore" would be read as "The" and the rest
                start = random.choice(self.common)
            words.append(_blend(start, middle, end, random).capitalize())
        return " ".join(words)

    def _term(self, random: Random) -> str:
        """Words that are English, or look it."""
        words = []
        for _ in range(random.choice(TERM_WORDS)):
            start, middle, end = random.choices(self.english, k=3)
            words.append(start if random.random() < REAL else _blend(start, middle, end, random))
        return " ".join(words)


def term_words(english: Words) -> list[str]:
    return [word for word in english.spellings if word.isalpha() and len(word) > 3]


def _blend(start: str, middle: str, end: str, random: Random) -> str:
    """A word made of pieces of two or three others."""
    middle = middle[: random.choice((0, 0, 0, 2, 3, 4))]
    return start[: random.randint(2, 6)] + middle + end[-random.randint(1, 6) :]


def _acronym(random: Random) -> str:
    """In shapes such as NWSC, MoH, UG-CERT and TB-7."""
    parts = [
        "".join(random.choices(_ACRONYM_LETTERS, k=random.randint(2, 5))) for _ in range(random.choice((1, 1, 1, 2)))
    ]
    if random.random() < 0.15:
        parts.append(str(random.randint(1, 99)))
    return "-".join(parts)


def _figure(random: Random) -> str:
    [shape] = random.choices(list(_FIGURES), list(_FIGURES.values()))
    return "".join(str(random.randint(place == 0, 9)) if mark == "#" else mark for place, mark in enumerate(shape))
