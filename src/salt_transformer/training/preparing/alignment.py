"""Which token translates which, learnt from the pairs alone in a second or two.

This is IBM model 1 (Brown et al., 1993), both ways at once. A link counts only as far as the two ways agree on it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

ROUNDS = 4
DIAGONAL = 2.0  # how much a link's chance falls with the distance between its ends, as shares of their sentences
MOST_LINKS = 6_000_000  # that are weighed. Past this, rows are taken evenly, so time and memory stay bounded.
LONGEST = 100  # tokens. The work grows with the square, and a long row says little.


class Links(NamedTuple):
    """Each array has a place for each pair of tokens that may translate each other."""

    first: np.ndarray
    second: np.ndarray
    times: np.ndarray  # how often they do
    forward: np.ndarray  # P(second | first)
    backward: np.ndarray  # P(first | second)

    def turned(self) -> "Links":
        return Links(self.second, self.first, self.times, self.backward, self.forward)


class Sentences(NamedTuple):
    """Rows of tokens, each a stretch of one array."""

    ids: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> "Sentences":
        lengths = np.array([len(row) for row in rows], np.int64)
        return cls(np.array([token for row in rows for token in row], np.int64), lengths.cumsum() - lengths, lengths)


def _counting(sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For runs of these sizes, end to end: which run each place is in, and how far into it."""
    runs = np.repeat(np.arange(len(sizes)), sizes)
    return runs, np.arange(len(runs)) - (sizes.cumsum() - sizes)[runs]


def _distinct(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique` with its inverse. Sorting numbers that carry their own places is several times faster."""
    bits = len(codes).bit_length()
    packed = np.sort(codes << bits | np.arange(len(codes)))
    is_first = np.diff(in_order := packed >> bits, prepend=-1) > 0
    inverse = np.empty_like(codes)
    inverse[packed & (2**bits - 1)] = is_first.cumsum() - 1
    return in_order[is_first], inverse


def align(first: Sentences, second: Sentences) -> Links:
    sizes = np.stack([first.lengths, second.lengths]).astype(np.int64)
    rows = np.flatnonzero((sizes.min(0) > 0) & (sizes.max(0) <= LONGEST))
    if not len(rows):
        return Links(rows, rows, *np.zeros((3, 0)))
    wanted = math.ceil(len(rows) * min(1, MOST_LINKS / sizes[:, rows].prod(0).sum()))
    rows = rows[np.linspace(0, len(rows) - 1, wanted).astype(int)]
    m, n = sizes[:, rows]
    (row_a, at_a), (row_b, at_b) = _counting(m), _counting(n)
    a, b = first.ids[first.starts[rows][row_a] + at_a], second.ids[second.starts[rows][row_b] + at_b]

    # Every token of a sentence against every token of its translation: `i` and `j` are their places in `a` and `b`.
    i, j = _counting(n[row_a])
    j += (n.cumsum() - n)[row_a][i]
    share_a, share_b = (at_a + 0.5) / m[row_a], (at_b + 0.5) / n[row_b]
    prior, width = np.exp(-DIAGONAL * np.abs(share_a[i] - share_b[j])), int(b.max()) + 1
    codes, link = _distinct((a.astype(np.int64) * width)[i] + b[j])
    x, y = np.divmod(codes, width)

    forward = backward = np.ones(len(codes))
    for _ in range(ROUNDS):
        one_way, other_way = forward[link] * prior, backward[link] * prior
        one_way /= np.bincount(j, one_way)[j]
        other_way /= np.bincount(i, other_way)[i]
        count = np.bincount(link, np.sqrt(one_way * other_way)) + 1e-12
        forward, backward = count / np.bincount(x, count)[x], count / np.bincount(y, count)[y]
    kept = count * np.maximum(forward, backward) > 1e-3
    return Links(x[kept], y[kept], count[kept], forward[kept], backward[kept])
