"""Which word translates which, guessed from how often two words share a row. It is rough, and needs no dictionary."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import islice

import numpy as np
import regex

WORD = regex.compile(r"[\p{L}\p{M}]+(?:['’ꞌ][\p{L}\p{M}]+)*|\d+")
MOST_ROWS = 25_000  # that are read, spread evenly
MOST_WORDS = 30  # in a row that is read: the work grows with the square, and a long row says little
FEWEST_ROWS = 3  # that two words must share
LEAST_DICE = 0.2  # twice the rows that they share, over the sum of the rows that each is in
COMMON = 0.03  # a word in more than this share of the rows is grammar, which no name could replace


class Words:
    """The words of a sample of one column.

    Attributes:
        counts: Of each word, as it is typed.
        rows: For each row of the sample, its distinct words in lower case, as places in `spellings`.
    """

    def __init__(self, column: Sequence[str]) -> None:
        sample = [WORD.findall(cell) for cell in islice(column, 0, None, math.ceil(len(column) / MOST_ROWS) or 1)]
        self.counts = Counter(word for words in sample for word in words)
        places: dict[str, int] = {}
        self.rows = [
            list({places.setdefault(word.lower(), len(places)) for word in words}) if len(words) <= MOST_WORDS else []
            for words in sample
        ]
        self.spellings = list(places)

    def is_name(self, word: str) -> bool:
        """Capitalised, and not only because it starts a sentence."""
        return word[0].isupper() and self.counts[word.lower()] * 4 < max(1, self.counts[word])


def translations(first: Words, second: Words) -> dict[str, dict[str, float]]:
    """For each word of `first`, in lower case: the words of `second` that may translate it, with their Dice scores."""
    rows = [(a, b) for a, b in zip(first.rows, second.rows, strict=True) if a and b]
    if not rows:
        return {}
    in_first, in_second = (np.bincount([word for row in side for word in row]) for side in zip(*rows, strict=True))
    codes = np.concatenate([np.add.outer(np.multiply(a, len(in_second)), b).ravel() for a, b in rows])
    codes, shared = np.unique(codes, return_counts=True)
    x, y = np.divmod(codes, len(in_second))
    dice = 2 * shared / (in_first[x] + in_second[y])
    rare = np.maximum(in_first[x], in_second[y]) <= max(COMMON * len(rows), 10 * FEWEST_ROWS)
    found: dict[str, dict[str, float]] = {}
    for index in np.flatnonzero((shared >= FEWEST_ROWS) & (dice >= LEAST_DICE) & rare):
        found.setdefault(first.spellings[x[index]], {})[second.spellings[y[index]]] = float(dice[index])
    return found
