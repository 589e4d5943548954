"""Pairs of which a share is varied, anew in each epoch."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from random import Random

import numpy as np
import torch

from ...data.directions import Pair
from ...model.tokenization_salt import SaltTokenizer
from ..recipe import Recipe
from ..workers import in_workers
from .augmentation import NUMERAL, Augmenter
from .pairs import Encoded, PairDataset, TokenRows, encode

NUMERAL_WEIGHT = 3  # a row with a numeral is this much likelier to be varied, as there are few
SHARE = 2500  # pairs that are varied in one go, with one seed
_Epoch = tuple[PairDataset, np.ndarray, Iterator[Encoded]]  # its pairs, those that it varies, and the tokens of those


class VariedPairs(torch.utils.data.Dataset):
    """Which pairs are varied, and how, depends only on the seed and the epoch. None is, until `set_epoch`.

    Args:
        workers: Processes that vary the next epoch's pairs while this one is trained.

    Attributes:
        lengths: As for `PairDataset`. `set_epoch` updates it in place, for the batch sampler to see.
    """

    def __init__(
        self, pairs: PairDataset, augmenter: Augmenter, tokenizer: SaltTokenizer, recipe: Recipe, workers: int = 0
    ) -> None:
        self.plain, self.augmenter, self.tokenizer, self.recipe = pairs, augmenter, tokenizer, recipe
        self.chances = np.full(len(pairs.is_made), recipe.augment_share)  # for each row
        english = islice(pairs.table.get("eng", ()), pairs.own_rows)
        with_numeral = [row for row, cell in enumerate(english) if NUMERAL.search(cell)]
        self.chances[with_numeral] = 1 - (1 - recipe.augment_share) ** NUMERAL_WEIGHT
        self.lengths = pairs.lengths.copy()
        self.workers = workers
        self.epoch, self.places = -1, np.full(len(pairs), -1, np.int32)  # of each pair's source in `sentences`
        self.ahead: dict[int, _Epoch] = {}

    def set_epoch(self, epoch: int) -> None:
        if epoch == self.epoch:
            return
        # If training has to wait for them, the cores that make its batches are free too.
        self.plain, chosen, shares = self.ahead.get(epoch) or self._begin(epoch, 2 * self.workers)
        self.sentences = TokenRows(shares)  # source, target, source, ...
        self.epoch, self.ahead = epoch, {epoch + 1: self._begin(epoch + 1, self.workers)}
        sizes = self.sentences.lengths.reshape(-1, 2)
        fits = sizes.max(axis=1) <= self.recipe.max_tokens
        chosen = chosen[fits]
        self.places[:] = -1
        self.places[chosen] = 2 * np.flatnonzero(fits)
        self.lengths[:] = self.plain.lengths
        self.lengths[chosen] = sizes[fits]
        self.lengths[chosen, 0] += self.plain.opening_lengths(self.plain.pairs[chosen, 1])

    def _begin(self, epoch: int, workers: int) -> _Epoch:
        plain, seed = self.plain.in_epoch(epoch), self.recipe.seed
        draws = np.random.default_rng([seed, epoch, 1]).random(len(plain))
        chosen = np.flatnonzero(draws < self.chances[plain.pairs[:, 1]])
        starts = np.r_[0, np.cumsum(plain.counts())].tolist()

        def vary(at: int) -> Encoded:
            random, cells = Random(f"{seed} {epoch} {at}"), list[str]()
            for index in chosen[at : at + SHARE].tolist():
                number = plain.pairs[index, 0]
                another = partial(_drawn, plain, range(starts[number], starts[number + 1]), random)
                cells += self.augmenter.vary(_texts(plain, index), another, plain.directions[number], random)
            return encode(self.tokenizer, cells)

        return plain, chosen, in_workers(vary, range(0, len(chosen), SHARE), workers)

    def __len__(self) -> int:
        return len(self.plain)

    def __getitem__(self, index: int) -> dict[str, list[int]]:
        if (place := self.places[index]) < 0:
            return self.plain[index]
        row, source, target = self.plain[index], self.sentences[place].tolist(), self.sentences[place + 1].tolist()
        return row | {"input_ids": [*self.plain.opening(index), *source], "labels": target}


def _texts(pairs: PairDataset, index: int) -> Pair:
    number, row = pairs.pairs[index].tolist()
    source, target = pairs.directions[number]
    return pairs.table[source][row], pairs.table[target][row]


def _drawn(pairs: PairDataset, indices: range, random: Random) -> Pair:
    return _texts(pairs, random.choice(indices))
