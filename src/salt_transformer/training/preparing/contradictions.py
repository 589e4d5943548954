"""Leave out the back-translated pairs that repeat a misreading.

A model that reads `embizzi` (pigs) as "water" does so in hundreds of sentences. From those it learns to write `embizzi`
for "water", and the next round then teaches it the misreading. A round trip can't tell, as the two mistakes cancel.
People's pairs can: they have "water" hundreds of times, and never beside `embizzi`.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil

import numpy as np

from ...data.directions import Pair
from .alignment import align
from .lexicon import WORD, Words

MOST_PAIRS = 100_000  # of each kind, that are read for their links
FEWEST_TIMES = 3  # that a link is made, to count as a habit
LEAST_SHARE = 0.05  # of a word's uses, likewise
LEAST_EXPECTED = 10  # of people's pairs, for their lack of a link to tell
SHORTFALL = 20  # they have it this many times less often than expected, since any two words may meet by chance


def uncontradicted(made: Sequence[Pair], real: Sequence[Pair]) -> list[Pair]:
    """Those of `made` that have no link of `contradicted_links`. Both are of one direction."""
    wrong = contradicted_links(*(pairs[:: ceil(len(pairs) / MOST_PAIRS) or 1] for pairs in (made, real)))

    def repeats_one(source: str, target: str) -> bool:
        written = _words(target)
        return any(not written.isdisjoint(wrong[word]) for word in _words(source) if word in wrong)

    return [pair for pair in made if not repeats_one(*pair)]


def contradicted_links(made: Sequence[Pair], real: Sequence[Pair]) -> dict[str, set[str]]:
    """For a word of the sources: the words that `made` translates it with, and that `real` would too, but does not."""
    sources, targets = (Words([pair[side] for pair in made]) for side in (0, 1))
    links = align(sources.rows, targets.rows)
    real_sources, real_targets = (_rows_by_word([pair[side] for pair in real]) for side in (0, 1))
    found = defaultdict(set)
    for at in np.flatnonzero(links.times >= FEWEST_TIMES):
        source, target = sources.spellings[links.first[at]], targets.spellings[links.second[at]]
        sides = (links.forward[at], real_sources[source]), (links.backward[at], real_targets[target])
        expected = max(share * len(rows) * (share >= LEAST_SHARE) for share, rows in sides)
        if expected >= LEAST_EXPECTED and SHORTFALL * len(real_sources[source] & real_targets[target]) < expected:
            found[source].add(target)
    return dict(found)


def _words(text: str) -> set[str]:
    return {word.lower() for word in WORD.findall(text)}


def _rows_by_word(texts: Sequence[str]) -> defaultdict[str, set[int]]:
    rows = defaultdict(set)
    for row, text in enumerate(texts):
        for word in _words(text):
            rows[word].add(row)
    return rows
