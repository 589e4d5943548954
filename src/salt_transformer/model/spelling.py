"""How likely a word is in one language, from counts of the runs of letters in that language's words."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

ORDER = 5  # letters in the longest run
MOST_RUNS = 100_000  # that are kept. Close relatives differ mostly in the rare ones.
SMOOTHING = 8.0  # a shorter run's estimate weighs as much as this many sightings
UNSEEN_LETTER = -3.0  # its gain, in nats
_START = "".join(map(chr, range(1, ORDER)))  # before each word, so that its first letters too have a whole run
_END = " "


class Runs:
    """The runs that end at each letter of some words.

    Attributes:
        keys: (ORDER + 1, places), a hash of the run of each length. Every empty run has 0.
        words: (places), which word each place is in.
        depth: (places), how far into its word, from 1, with the marks before it.
    """

    def __init__(self, words: Sequence[str]) -> None:
        text = "".join(f"{_START}{word}{_END}" for word in words)
        letters = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        sizes = np.array([len(word) + ORDER for word in words], np.int64)
        self.words = np.repeat(np.arange(len(words)), sizes)
        self.depth = np.arange(len(letters)) - (sizes.cumsum() - sizes)[self.words] + 1
        self.keys = np.zeros((ORDER + 1, len(letters)), np.uint32)
        for length in range(1, ORDER + 1):
            mixed = (np.roll(self.keys[length - 1], 1) + letters) * np.uint32(0x9E3779B1)
            self.keys[length] = mixed ^ (mixed >> 15)

    @cached_property
    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """The keys, sorted and each once, which makes them quick to look up; and where each of `keys` is among them."""
        keys, places = np.unique(self.keys, return_inverse=True)
        return keys, places.reshape(self.keys.shape)


class Spelling(NamedTuple):
    keys: np.ndarray  # sorted
    counts: np.ndarray

    @classmethod
    def learn(cls, words: Mapping[str, int]) -> "Spelling":
        """A word weighs the root of its count, since new text has more rare words than the counts suggest."""
        runs = Runs(list(words))
        weights = np.sqrt(np.fromiter(words.values(), float))[runs.words]
        is_whole = runs.depth >= np.arange(ORDER + 1)[:, None]
        is_whole[0] = runs.depth >= ORDER  # the empty run counts the letters
        return cls._commonest(runs.keys[is_whole], (weights * is_whole)[is_whole])

    def joined(self, other: "Spelling") -> "Spelling":
        return self._commonest(np.concatenate([self.keys, other.keys]), np.concatenate([self.counts, other.counts]))

    @classmethod
    def _commonest(cls, keys: np.ndarray, weights: np.ndarray) -> "Spelling":
        keys, places = np.unique(keys, return_inverse=True)
        counts = np.bincount(places, weights).astype(np.float32)
        kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_RUNS])
        return cls(keys[kept], counts[kept])

    def judge(self, runs: Runs) -> list[np.ndarray]:
        """Each word's log-probability; how much more that is than its letters have in any order; its unseen letters."""
        keys, places = runs.distinct
        found = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        counts = np.where(self.keys[found] == keys, self.counts[found], 0)[places]
        alone = probability = (counts[1] + 0.1) / (counts[0] + 10)
        for length in range(2, ORDER + 1):
            before = np.maximum(np.roll(counts[length - 1], 1), counts[length])
            probability = (counts[length] + SMOOTHING * probability) / (before + SMOOTHING)
        gain = np.where(counts[1] > 0, np.log(probability / alone), UNSEEN_LETTER)
        figures = np.log(probability), gain, counts[1] == 0
        return [np.bincount(runs.words, figure * (runs.depth >= ORDER)) for figure in figures]
