"""Which of a model's languages a sentence is in, if any. When in doubt, the answer is one that gets it translated."""

import math
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex
from safetensors.numpy import load_file, save_file

from .spelling import Runs, Spelling

LANGUAGES_FILE = "languages.safetensors"
# Evidence is in nats.
MOST_FROM_A_WORD = 8.0  # so that a name or a borrowed word does not decide for the sentence
NAME_WEIGHT = 0.25  # of a capitalised word that does not come first
SURE = 9.0  # the lead that leaves a sentence untranslated, and so more than one word gives
# A close relative shares too many words to be led by that much. So a language is also sure if it is the likeliest,
# no word is clearly of another, and it has this lead over the middle one of the others.
SURE_AMONG_RELATIVES = 12.0
MIXED = 14.0  # this much for another language, in some of its words, has a sentence translated all the same
FOREIGN_GAIN = 0.4  # a word counts as foreign if its letters fit less than this share as well as the language's own do
MOST_FROM_NEIGHBOURS, NEIGHBOURS = 10.0, 3  # on each side
LONGEST_NAME = 8  # letters. A longer word that training never saw is likelier a new form of an ordinary one.
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]{0,29}")
_UNSEEN = dict.fromkeys(map(ord, "'’‘ꞌꞋʼ\u00ad\u200b\u2060\ufeff"))  # people type these in many ways, or not at all


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text).translate(_UNSEEN))


def _count(sentences: Sequence[str]) -> Counter[str]:
    words = Counter[str]()
    for chunk, count in Counter(" ".join(sentences).lower().split()).items():
        for word in _words(chunk):
            words[word] += count
    return words


def _hash(word: str) -> int:
    return zlib.crc32(word.encode())


def _common_and_names(texts: Mapping[str, Sequence[str]]) -> dict[str, list[int]]:
    """A name is capitalised more often than not, where it starts no sentence or quote. It is spelt alike in every
    language, so they vote: `Okello` is a name, though it is a verb in Acholi."""
    found, votes = {}, defaultdict[str, float](float)
    for language, sentences in texts.items():
        lead = Counter[str]()
        for chunk, count in Counter(chunk for sentence in sentences for chunk in sentence.split()[1:]).items():
            for word in _words(chunk):
                lead[word.lower()] += count if word.islower() or word == "I" else 0 if chunk[0] in '"“' else -count
        for chunk in {chunk for sentence in sentences for chunk in sentence.split()[:1]}:
            lead.update(dict.fromkeys(_words(chunk.lower()), 0))
        for word, count in lead.items():
            votes[word] += math.copysign(math.log1p(abs(count)), count)
        found[f"{language}.common"] = [_hash(word) for word, count in lead.items() if count >= 0]
    return found | {"names": [_hash(word) for word, vote in votes.items() if vote < 0]}


class _Evidence(NamedTuple):
    """A row for each sentence."""

    fit: np.ndarray  # (sentences, languages), higher for a likelier one
    foreign: np.ndarray  # (sentences), above zero if the words fit none
    against: np.ndarray  # (sentences, languages), of the words that are clearly of another


class Detector:
    """
    Args:
        usual_gains: How well each language's unseen words fit its spelling, in nats a letter.
        words: The sorted hashes of each language's ordinary words (`lug.common`), and of the `names`.
    """

    def __init__(
        self, spellings: Mapping[str, Spelling], usual_gains: Mapping[str, float], words: Mapping[str, np.ndarray]
    ) -> None:
        self.words = dict(words)
        self.spellings, self.usual_gains = dict(spellings), dict(usual_gains)
        self.languages = sorted(spellings)

    @classmethod
    def learn(cls, texts: Mapping[str, Sequence[str]], base: "Detector | None" = None) -> "Detector":
        """From sentences of each language, on top of what `base` knows."""
        spellings, gains = (dict(base.spellings), dict(base.usual_gains)) if base else ({}, {})
        for language, sentences in texts.items():
            unseen, words = _count(sentences[9::10]), _count(sentences)
            seen = words - unseen
            if not seen:
                continue
            spelling = Spelling.learn(words)
            spellings[language] = spellings[language].joined(spelling) if language in spellings else spelling
            if language not in gains:
                gain = Spelling.learn(seen).judge(Runs(list(unseen)))[1] @ list(unseen.values()) if unseen else 0
                gains[language] = max(0.0, gain / max(1, sum((len(word) + 1) * n for word, n in unseen.items())))
        known = dict(base.words) if base else {}
        for kind, hashes in _common_and_names(texts).items():
            known[kind] = np.union1d(known.get(kind, []), hashes).astype(np.uint32)
        return cls(spellings, gains, known)

    @classmethod
    def load(cls, path: str | Path) -> "Detector":
        arrays = load_file(path)
        languages = {name.partition(".")[0] for name in arrays if name.endswith(".keys")}
        spellings = {name: Spelling(arrays[f"{name}.keys"], arrays[f"{name}.counts"]) for name in languages}
        gains = {name: arrays[f"{name}.gain"].item() for name in languages}
        return cls(spellings, gains, {kind: arrays[kind] for kind in arrays if kind.endswith(("common", "names"))})

    def save(self, path: str | Path) -> None:
        arrays = dict(self.words)
        for name, (keys, counts) in self.spellings.items():
            gain = np.array([self.usual_gains[name]])
            arrays |= {f"{name}.keys": keys, f"{name}.counts": counts, f"{name}.gain": gain}
        save_file(arrays, path)

    def is_common(self, word: str, language: str | None) -> bool:
        """Whether it is an ordinary word of `language`; or, if that is not known, of any, and no name."""
        if language in self.languages:
            return self._has(f"{language}.common", word)
        return any(self._has(f"{name}.common", word) for name in self.languages) and not self._has("names", word)

    def ordinary(self, words: Sequence[str], language: str | None = None) -> set[str]:
        """Which of some capitalised words are no names: the common ones, and long ones that are spelt like them."""
        found = {word for word in words if self.is_common(word, language)}
        if unseen := [w for w in words if w not in found and len(w) > LONGEST_NAME and not self._has("names", w)]:
            runs = Runs(["".join(_words(word.lower())) for word in unseen])
            judges = [name for name in self.languages if language not in self.languages or name == language]
            fit = np.max([self.spellings[name].judge(runs)[1] for name in judges], axis=0)
            found |= {word for word, gain in zip(unseen, fit, strict=True) if gain > 0}
        return found

    def _has(self, kind: str, word: str) -> bool:
        hashes, wanted = self.words[kind], _hash("".join(_words(word.lower())))
        place = hashes.searchsorted(np.uint32(wanted))
        return bool(place < len(hashes) and hashes[place] == wanted)

    def detect(self, texts: Sequence[str]) -> list[str | None]:
        """The likeliest language of each. `None` if it has no words, or is surely in none of these."""
        fit, foreign, _ = self._weigh(texts)
        return [
            self.languages[best] if doubt < SURE and _WORD.search(text) else None
            for text, best, doubt in zip(texts, fit.argmax(1), foreign, strict=True)
        ]

    def sources(self, sentences: Sequence[str], targets: Sequence[str], documents: Sequence[int]) -> list[str | None]:
        """The language to translate each from. It is its target, or `None` for none of these, only if that is sure.

        Args:
            documents: Which each is in. A short sentence leans on its neighbours there.
        """
        fit, foreign, against = self._weigh(sentences)
        rows, target = np.arange(len(sentences)), np.array([self.languages.index(name) for name in targets], int)
        own_best = fit.max(1)
        near = _around(np.maximum(fit - own_best[:, None], -2 * SURE), documents)
        lead = fit[rows, target] - own_best  # at most 0: neighbours settle a doubt, and never overrule the words
        middle = np.median(np.sort(fit, axis=1)[:, :-1], axis=1) if len(self.languages) > 1 else own_best
        is_plain = (own_best - middle >= SURE_AMONG_RELATIVES) & (against[rows, target] == 0)
        fit = fit + np.maximum(near - near.max(1, keepdims=True), -MOST_FROM_NEIGHBOURS)
        near_foreign = _around(foreign.clip(-2 * SURE, 2 * SURE), documents)
        is_foreign = (foreign > 0) & (foreign + near_foreign.clip(-MOST_FROM_NEIGHBOURS, MOST_FROM_NEIGHBOURS) >= SURE)
        own, fit[rows, target] = fit[rows, target], -np.inf
        is_target = (own - fit.max(1) >= np.where(is_plain, 0, SURE)) & (lead > -1) & (against[rows, target] < MIXED)
        best = np.where(is_target, target, fit.argmax(1))
        is_foreign |= foreign > 3 * SURE
        return [None if none else self.languages[at] for none, at in zip(is_foreign, best, strict=True)]

    def _weigh(self, texts: Sequence[str]) -> _Evidence:
        places: dict[str, int] = {}
        owners, occurrences, weights = [], [], []
        for number, text in enumerate(texts):
            words = _words(text)
            has_names = any(word.islower() for word in words)  # in a heading, capitals mark nothing
            for position, word in enumerate(words):
                owners.append(number)
                occurrences.append(places.setdefault(word.lower(), len(places)))
                weights.append(NAME_WEIGHT if has_names and position and word[0].isupper() else 1.0)
        shape = len(texts), len(self.languages)
        if not places:
            return _Evidence(np.zeros(shape), np.zeros(len(texts)), np.zeros(shape))

        def total(at_places: np.ndarray) -> np.ndarray:
            sums = np.zeros(shape)
            np.add.at(sums, owners, at_places * np.array(weights)[:, None])
            return sums

        runs = Runs(list(places))
        likelihood, gain, unseen = np.stack([self.spellings[name].judge(runs) for name in self.languages], axis=-1)
        behind = np.minimum(likelihood.max(1, keepdims=True) - likelihood, MOST_FROM_A_WORD)
        sizes = np.array([len(word) + 1 for word in places])
        usual = np.outer(sizes, [self.usual_gains[name] for name in self.languages])
        foreign = FOREIGN_GAIN * usual - gain
        other_script = (unseen.min(1) > (sizes - 1) / 2)[:, None]
        foreign = np.where(other_script, foreign.clip(min=SURE), foreign.clip(-MOST_FROM_A_WORD, MOST_FROM_A_WORD))
        behind, foreign = behind[occurrences], foreign[occurrences]
        fit = -total(behind)
        # A sentence may mix its language with one other. With all of them to choose from, most foreign words would fit.
        in_likeliest = np.take_along_axis(foreign, fit.argmax(1)[owners, None], axis=1)
        clearly = np.where(behind > MOST_FROM_A_WORD / 2, behind, 0)
        return _Evidence(fit, total(np.minimum(foreign, in_likeliest)).min(1), total(clearly))


def _around(values: np.ndarray, documents: Sequence[int]) -> np.ndarray:
    """For each row, the sum of the rows near it in its own document."""
    sums, owners = np.zeros_like(values), np.array(documents)
    for distance in range(1, NEIGHBOURS + 1):
        [before] = np.nonzero(owners[:-distance] == owners[distance:])
        sums[before] += values[before + distance]
        sums[before + distance] += values[before]
    return sums
