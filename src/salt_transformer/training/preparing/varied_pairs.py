"""Pairs of which a share is varied, anew in each epoch."""

from collections.abc import Iterator
from functools import partial
from random import Random
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader

from ...data.table import Table
from ...model.tokenization_salt import SaltTokenizer
from ..recipe import Recipe
from ..workers import with_workers
from .augmentation import NUMERAL, Augmenter, Pair
from .pairs import Encoded, PairDataset, TokenRows, encode

NUMERAL_WEIGHT = 3  # a row with a numeral is this much likelier to be varied, as there are few
SHARE = 2500  # pairs that are varied in one go, with one seed


class VariedPairs(torch.utils.data.Dataset):
    """Which pairs are varied, and how, depends only on the seed and the epoch.

    Args:
        workers: Processes that vary the next epoch's pairs while this one is trained.

    Attributes:
        lengths: As for `PairDataset`. `set_epoch` updates it in place, for the batch sampler to see.
    """

    def __init__(
        self, pairs: PairDataset, table: Table, tokenizer: SaltTokenizer, recipe: Recipe, workers: int = 0
    ) -> None:
        self.plain, self.table, self.tokenizer, self.recipe = pairs, table, tokenizer, recipe
        self.augmenter = Augmenter(table, pairs.directions)
        self.chances = np.full(len(pairs), recipe.augment_share)
        if "eng" in table:
            has_numeral = np.array([NUMERAL.search(cell) is not None for cell in table["eng"]])
            self.chances[has_numeral[pairs.pairs[:, 1]]] = 1 - (1 - recipe.augment_share) ** NUMERAL_WEIGHT
        self.lengths = pairs.lengths.copy()
        self.workers = workers
        self.epoch, self.next = -1, self._begin(0)
        self.set_epoch(0)

    def set_epoch(self, epoch: int) -> None:
        if epoch == self.epoch:
            return
        chosen, shares = self.next if epoch == self.epoch + 1 else self._begin(epoch)
        self.sentences = TokenRows(shares)  # source, target, source, ...
        self.epoch, self.next = epoch, self._begin(epoch + 1)
        sizes = self.sentences.lengths.reshape(-1, 2)
        fits = sizes.max(axis=1) <= self.recipe.max_tokens
        self.places = np.full(len(self), -1, np.int32)  # of each pair's source in `sentences`
        self.places[chosen[fits]] = 2 * np.flatnonzero(fits)
        self.lengths[:] = self.plain.lengths
        self.lengths[chosen[fits]] = sizes[fits]
        self.lengths[chosen[fits], 0] += np.array([len(self.plain.opening(index)) for index in chosen[fits]], int)

    def _begin(self, epoch: int) -> tuple[np.ndarray, Iterator[Encoded]]:
        """The pairs that `epoch` varies, and their tokens. Workers start at once; with none, the work waits."""
        chosen = np.flatnonzero(np.random.default_rng([self.recipe.seed, epoch, 1]).random(len(self)) < self.chances)
        shares: Any = [
            (chosen[at : at + SHARE], f"{self.recipe.seed} {epoch} {at}") for at in range(0, len(chosen), SHARE)
        ]
        loader = DataLoader(
            shares,
            batch_size=None,
            collate_fn=lambda share: self._vary(*share),
            prefetch_factor=len(shares) + 1 if self.workers else None,
            generator=torch.Generator(),
            **with_workers(self.workers),
        )
        return chosen, iter(loader)

    def _vary(self, chosen: np.ndarray, seed: str) -> Encoded:
        random, directions, cells = Random(seed), self.plain.pairs[:, 0], list[str]()
        starts = np.searchsorted(directions, np.arange(len(self.plain.directions) + 1)).tolist()
        for index, number in zip(chosen.tolist(), directions[chosen].tolist(), strict=True):
            direction, others = self.plain.directions[number], range(starts[number], starts[number + 1])
            another = partial(self._drawn, others, random)
            cells += self.augmenter.vary(self._texts(index), another, direction, random)
        return encode(self.tokenizer, cells)

    def _texts(self, index: int) -> Pair:
        number, row = self.plain.pairs[index].tolist()
        source, target = self.plain.directions[number]
        return self.table[source][row], self.table[target][row]

    def _drawn(self, indices: range, random: Random) -> Pair:
        return self._texts(random.choice(indices))

    def __len__(self) -> int:
        return len(self.plain)

    def __getitem__(self, index: int) -> dict[str, list[int]]:
        if (place := self.places[index]) < 0:
            return self.plain[index]
        row, source, target = self.plain[index], self.sentences[place].tolist(), self.sentences[place + 1].tolist()
        return row | {"input_ids": [*self.plain.opening(index), *source], "labels": target}
