"""Count how a corpus words things, for `model/wording.py`."""

from collections.abc import Sequence
from itertools import chain, islice
from math import ceil

import numpy as np

from ...data.directions import Direction
from ...data.table import Table
from ...model.wording import UNLINKED, Wording, WordLinks, joint, link_name, phrase_hashes, word_hashes
from .alignment import Sentences, align

MOST_ROWS = 100_000  # past this, rows are taken evenly
FEWEST_LINKS = 0.5  # between two words. The many weaker ones would take most of the room, and add little.
_ENDS = phrase_hashes([[]])[0]  # every language has the end of a sentence


def learn_wording(table: Table, directions: Sequence[Direction], base: Wording | None = None) -> Wording | None:
    """From the rows of `table`, on top of what `base` knows.

    If some directions have English, only those are linked. The others grow in number with the square of the languages.
    """
    directions = [direction for direction in directions if "eng" in direction] or directions
    wording = Wording(base.links, base.phrases) if base else Wording({}, {})
    columns, hashes = {}, {}
    for language in dict.fromkeys(chain(*directions)):
        column = table[language]
        rows = list(map(word_hashes, islice(column, 0, None, ceil(len(column) / MOST_ROWS))))
        wording.phrases[language] = np.union1d(wording.phrases.get(language, _ENDS), _recurring(rows))
        sentences = Sentences.of(rows)
        hashes[language], ids = np.unique(sentences.ids.astype(np.uint32), return_inverse=True)
        columns[language] = sentences._replace(ids=ids)

    for first, second in sorted({tuple(sorted(direction)) for direction in directions}):
        name = link_name(first, second)
        links = _links(columns[first], columns[second], hashes[first], hashes[second])
        if known := wording.links.get(name):
            links = WordLinks.of(*map(np.concatenate, zip(known, links, strict=True)))
        if len(links.keys):
            wording.links[name] = links
    return wording if wording.links else None


def _recurring(rows: list[list[int]]) -> np.ndarray:
    """The phrases that different sentences share, with repeats. With the rest, a sentence could be read back."""
    sentences = list(set(map(tuple, rows)))
    owners = np.arange(len(sentences), dtype=np.uint64).repeat([len(sentence) + 1 for sentence in sentences])
    uses = np.sort(phrase_hashes(sentences).astype(np.uint64) << np.uint64(32) | owners, axis=None)
    hashes = (uses >> np.uint64(32)).astype(np.uint32)
    return hashes[1:][(hashes[1:] == hashes[:-1]) & (uses[1:] != uses[:-1])]


def _links(first: Sentences, second: Sentences, first_hashes: np.ndarray, second_hashes: np.ndarray) -> WordLinks:
    """A word counts as seen once more than it was, so that a rare one is sure of nothing."""
    x, y, times, *_ = align(first, second)
    chances = np.stack([times / (np.bincount(words, times)[words] + 1) for words in (x, y)], axis=1)
    kept = (times >= FEWEST_LINKS) & (chances.max(1) > UNLINKED)
    return WordLinks.of(joint(first_hashes[x[kept]], second_hashes[y[kept]]), chances[kept])
