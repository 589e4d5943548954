"""Batches of about the same number of tokens, made of pairs of about the same length."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from ...model.loss import IGNORED
from ..preparing.pairs import Row


class TokenBatchSampler(torch.utils.data.Sampler[list[int]]):
    """Yields the indices of each batch. The order depends only on the seed and the epoch.

    Every epoch has the same number of batches, which Trainer relies on to resume. If `lengths` changes between epochs,
    a few batches are left out or repeated to keep it so.

    Args:
        lengths: (pairs, 2), the tokens in each source and target.
        batch_tokens: The most source plus target tokens in a batch, padding included. A longer pair goes alone.
        kinds: For each pair. Every batch then has its share of each kind, even if their lengths differ.
    """

    def __init__(self, lengths: np.ndarray, batch_tokens: int, seed: int, kinds: np.ndarray | None = None) -> None:
        self.lengths, self.kinds = lengths, kinds
        self.batch_tokens = batch_tokens
        self.seed = seed
        self.epoch = 0
        self.count = len(self._batches(np.zeros(len(lengths))))

    def _batches(self, tie_breaker: np.ndarray) -> list[np.ndarray]:
        sources, targets = self.lengths.T
        # Sources run up for one target length and down for the next, so a batch that spans two has little padding.
        ranks = targets * 2.0 * (sources.max(initial=0) + 1) + np.where(targets % 2, sources, -sources)
        order = (ranks + tie_breaker).argsort(kind="stable")
        if self.kinds is not None:  # the shortest of one kind go with the shortest of another
            ranks = np.zeros(len(order))
            for members in (self.kinds[order] == kind for kind in np.unique(self.kinds)):
                ranks[members] = np.linspace(0, 1, members.sum())
            order = order[ranks.argsort(kind="stable")]
        lengths, cuts = self.lengths[order], [0]
        while (start := cuts[-1]) < len(order):
            widths = np.maximum.accumulate(lengths[start : start + self.batch_tokens // lengths[start].sum()]).sum(1)
            fitting = int((widths * np.arange(1, len(widths) + 1) <= self.batch_tokens).sum())
            cuts.append(start + max(1, fitting))
        return np.split(order, cuts[1:-1])

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[list[int]]:
        random = np.random.default_rng([self.seed, self.epoch])
        batches = self._batches(random.random(len(self.lengths)))
        return (batches[index].tolist() for index in np.resize(random.permutation(len(batches)), self.count))


@dataclass
class ShareOfBatch:
    """A collator that keeps one process's rows of a batch. So the batch is global, and all take the same steps.

    Args:
        of_whole: Gives further inputs, for which it needs every process's rows.
    """

    collate: Callable[[list[Row]], Any]
    rank: int
    processes: int
    of_whole: Callable[[list[Row]], Row] | None = None

    def __call__(self, rows: list[Row]) -> Any:
        # A process that is left with no row still has to take part in the step. It gets one that adds no loss.
        idle = {name: [IGNORED] * len(value) if name.endswith("labels") else value for name, value in rows[0].items()}
        batch = self.collate(rows[self.rank :: self.processes] or [idle])
        return batch | self.of_whole(rows) if self.of_whole else batch


def pad_rows(rows: list[Row]) -> dict[str, torch.Tensor]:
    """Pad each field over the rows that have it. `…input_ids` also gives `…attention_mask`."""
    batch = {}
    for name in dict.fromkeys(name for row in rows for name in row):
        sequences = [row[name] for row in rows if name in row]
        array = np.full((len(sequences), max(map(len, sequences))), IGNORED, dtype=np.int64)
        for line, sequence in zip(array, sequences, strict=True):
            line[: len(sequence)] = sequence
        batch[name] = padded = torch.from_numpy(array)
        if name.endswith("input_ids"):
            batch[name.replace("input_ids", "attention_mask")] = (padded != IGNORED).long()
            padded.clamp_(min=0)  # any token will do behind the mask
    return batch
