"""Which word translates which, by an alignment of the corpus's words. It is rough, and needs no dictionary."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

import numpy as np
import regex

from .alignment import Sentences, align

WORD = regex.compile(r"[\p{L}\p{M}]+(?:['’ꞌ][\p{L}\p{M}]+)*|\d+")
FEWEST_LINKS = 1.5  # between two words
LEAST_DICE = 0.25  # twice their links, over the sum of all the links of each
COMMON = 0.03  # a word in more than this share of the rows is grammar, which no name could replace


class Words:
    """The words of a sample of one column: each `stride`th row.

    Attributes:
        counts: Of each word, as it is typed.
        rows: For each row of the sample, its words in lower case, as places in `spellings`.
    """

    def __init__(self, column: Sequence[str], stride: int = 1) -> None:
        sample = [WORD.findall(cell) for cell in islice(column, 0, None, stride)]
        self.counts = Counter(word for words in sample for word in words)
        places: dict[str, int] = {}
        rows = [[places.setdefault(word.lower(), len(places)) for word in words] for words in sample]
        self.rows = Sentences.of(rows)
        self.spellings = list(places)

    def is_name(self, word: str) -> bool:
        """Capitalised, and not only because it starts a sentence."""
        return word[0].isupper() and self.counts[word.lower()] * 4 < max(1, self.counts[word])


def translations(first: Words, second: Words) -> dict[str, dict[str, float]]:
    """For each word of `first`, in lower case: the words of `second` that may translate it, with their Dice scores."""
    links = align(first.rows, second.rows)
    x, y = links.first, links.second
    in_first, in_second = np.bincount(x, links.times)[x], np.bincount(y, links.times)[y]
    dice = 2 * links.times / (in_first + in_second)
    uses = np.maximum(np.bincount(first.rows.ids)[x], np.bincount(second.rows.ids)[y])
    rare = uses <= max(COMMON * np.count_nonzero(first.rows.lengths * second.rows.lengths), 30)
    found: dict[str, dict[str, float]] = {}
    for index in np.flatnonzero((links.times >= FEWEST_LINKS) & (dice >= LEAST_DICE) & rare):
        found.setdefault(first.spellings[x[index]], {})[second.spellings[y[index]]] = float(dice[index])
    return found
