"""How the training pairs were worded: which words translate which, and which runs of words recur.

A small network forgets much of what it saw only a few times, and counts forget nothing. So they help to choose among
its hypotheses, and to tell which of its words stands for which. Words are stored as hashes, and all figures as one.
"""

import unicodedata
import zlib
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex
from safetensors.numpy import load_file, save_file

WORDING_FILE = "wording.safetensors"
LINK_WEIGHT, PHRASE_WEIGHT = 0.2, 0.3  # more weight on phrases gains BLEU, but by fluency, and at a cost in meaning
UNLINKED, COPIED = 0.003, 0.3  # the chances of a word that nothing on the other side explains, and of one that is there
_START, _END, _NO_WORD = range(3)
_WORD = regex.compile(r"([[\p{L}\p{M}]--[ꞌʼ]]++)|\d++", regex.VERSION1)  # of a figure, it captures nothing


def word_hashes(text: str) -> list[int]:
    words = _WORD.findall(unicodedata.normalize("NFC", text.lower()))
    return [zlib.crc32(word.encode()) | 4 for word in words]  # never one of the three above


def joint(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The hash of two hashes, in their order."""
    mixed = (first.astype(np.uint64) << np.uint64(32) | second) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(32)).astype(np.uint32)


def phrase_hashes(sentences: Sequence[Sequence[int]]) -> np.ndarray:
    """(3, words and ends): the runs of one, two and three words that stop at each word, and at each sentence's end."""
    words = np.fromiter(chain.from_iterable((_START, _START, *sentence, _END) for sentence in sentences), np.uint32)
    twos = joint(words[1:-1], words[2:])
    return np.stack([words[2:], twos, joint(words[:-2], twos)])[:, words[2:] != _START]


def _find(known: np.ndarray, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether each is among the sorted `known`, and where if so."""
    places = known.searchsorted(hashes).clip(max=len(known) - 1)
    return known[places] == hashes, places


def link_name(source: str, target: str) -> str:
    """The same for both directions, such as `eng-lug`."""
    return "-".join(sorted((source, target)))


class WordLinks(NamedTuple):
    """Between two languages, in alphabetical order."""

    keys: np.ndarray  # the sorted joint hashes of a word of each
    chances: np.ndarray  # (keys, 2): that the second word translates the first, and the first the second

    @classmethod
    def of(cls, keys: np.ndarray, chances: np.ndarray) -> "WordLinks":
        """A link that comes twice keeps its higher chances."""
        keys, places = np.unique(keys, return_inverse=True)
        highest = np.zeros((len(keys), 2), np.float16)
        np.maximum.at(highest, places, chances.astype(np.float16))
        return cls(keys, highest)

    def between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """(2, first, second): both chances of each pair of words."""
        is_linked, places = _find(self.keys, joint(first[:, None], second))
        chances = np.moveaxis(self.chances[places], -1, 0).astype(float) * is_linked
        return np.maximum(chances, COPIED * (first[:, None] == second))


class Wording:
    """
    Args:
        links: By `link_name`.
        phrases: By language, the sorted hashes of its usual runs of words.
    """

    def __init__(self, links: Mapping[str, WordLinks], phrases: Mapping[str, np.ndarray]) -> None:
        self.links, self.phrases = dict(links), dict(phrases)

    @classmethod
    def load(cls, path: str | Path) -> "Wording":
        arrays = load_file(path)
        names = [name.rpartition(".") for name in arrays]
        links = {n: WordLinks(arrays[f"{n}.keys"], arrays[f"{n}.chances"]) for n, _, kind in names if kind == "keys"}
        return cls(links, {name: arrays[f"{name}.phrases"] for name, _, kind in names if kind == "phrases"})

    def save(self, path: str | Path) -> None:
        arrays = {f"{name}.{kind}": it for name, links in self.links.items() for kind, it in links._asdict().items()}
        save_file(arrays | {f"{name}.phrases": hashes for name, hashes in self.phrases.items()}, path)

    def knows(self, source: str, target: str) -> bool:
        return link_name(source, target) in self.links

    def _chances(self, given: np.ndarray, written: np.ndarray, source: str, target: str) -> np.ndarray:
        """(2, given, written): that the written word translates the given one, and the reverse."""
        links = self.links[link_name(source, target)]
        return links.between(given, written) if source < target else links.between(written, given).swapaxes(1, 2)[::-1]

    def ties(self, given: Sequence[str], written: Sequence[str], source: str, target: str) -> np.ndarray:
        """(given, written): how surely two words translate each other. One such as `n'amazzi` goes by its best part."""
        sides = [[word_hashes(word) or [_NO_WORD] for word in words] for words in (given, written)]
        first, second = (np.fromiter(chain(*side), np.uint32) for side in sides)
        ties = self._chances(first, second, source, target).mean(0)
        for axis, side in enumerate(sides):
            ties = np.maximum.reduceat(ties, np.cumsum([0, *map(len, side[:-1])]), axis)
        return ties

    def merits(self, text: str, translations: Sequence[str], source: str, target: str) -> list[float]:
        """For each translation: how well its words and the text's explain each other, and how usual its phrases are."""
        rows = [word_hashes(translation) or [_NO_WORD] for translation in translations]
        given, written = np.array(word_hashes(text) or [_NO_WORD], np.uint32), np.fromiter(chain(*rows), np.uint32)
        forward, back = np.log(UNLINKED + self._chances(given, written, source, target))

        sizes = np.array(list(map(len, rows)))
        starts = sizes.cumsum() - sizes
        explained = np.add.reduceat(forward.max(0), starts) / sizes + np.maximum.reduceat(back, starts, 1).mean(0)
        seen = _find(self.phrases[target], phrase_hashes(rows))[0].sum(0)
        usual = np.add.reduceat(seen, starts + np.arange(len(rows))) / (sizes + 1)
        return (LINK_WEIGHT * explained + PHRASE_WEIGHT * (usual - 3)).tolist()
