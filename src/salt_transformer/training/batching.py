"""Batches of about the same number of tokens, made of pairs of about the same length."""

from collections.abc import Iterator

import numpy as np
import torch


class TokenBatchSampler(torch.utils.data.Sampler[list[int]]):
    """Yields the indices of each batch. The order depends only on the seed and the epoch.

    Every epoch has the same number of batches, which Trainer relies on to resume.

    Args:
        lengths: (pairs, 2), the tokens in each source and target.
        batch_tokens: The most source plus target tokens in a batch, padding included. A longer pair goes alone.
    """

    def __init__(self, lengths: np.ndarray, batch_tokens: int, seed: int) -> None:
        self.lengths = lengths
        self.seed = seed
        self.epoch = 0
        self.cuts: list[int] = []  # where, in the sorted pairs, each batch after the first starts
        start = longest_source = longest_target = 0
        for position, (source, target) in enumerate(lengths[self._sorted(np.zeros(len(lengths)))].tolist()):
            longest_source, longest_target = max(longest_source, source), max(longest_target, target)
            if position > start and (position - start + 1) * (longest_source + longest_target) > batch_tokens:
                self.cuts.append(position)
                start, longest_source, longest_target = position, source, target

    def _sorted(self, tie_breaker: np.ndarray) -> np.ndarray:
        source, target = self.lengths.T
        # Sources run up for one target length and down for the next, so a batch that spans two has little padding.
        return np.lexsort((tie_breaker, np.where(target % 2, source, -source), target))

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return len(self.cuts) + 1

    def __iter__(self) -> Iterator[list[int]]:
        random = np.random.default_rng([self.seed, self.epoch])
        batches = np.split(self._sorted(random.random(len(self.lengths))), self.cuts)
        return (batches[index].tolist() for index in random.permutation(len(batches)))
