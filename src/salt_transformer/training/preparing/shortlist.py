"""Score only a part of the vocabulary in each step, since the output layer is most of a small model's work.

A batch's own tokens are always in, and others are drawn, the commoner the likelier. A drawn token's score is raised to
stand for those that were not, so the loss estimates the whole softmax's, and translating needs no list.
"""

import zlib

import numpy as np
import torch
from torch import Tensor

from .pairs import Row


class Shortlist:
    """
    Args:
        counts: (languages, vocabulary)
        size: How many tokens to draw, on average.
    """

    def __init__(self, counts: Tensor, size: int) -> None:
        weights = (counts / counts.sum(1, keepdim=True).clamp(min=1)).mean(0).sqrt().numpy() + 3e-4
        self.chances = np.minimum(1, size * weights / weights.sum())

    def __call__(self, rows: list[Row]) -> dict[str, Tensor]:
        """It depends on the rows alone, so every process, and a resumed run, draws the same."""
        fields = ("input_ids", "labels", "masked_labels")
        own = np.concatenate([row[name] for row in rows for name in fields if name in row])
        chances = self.chances.copy()
        chances[own[own >= 0]] = 1
        drawn = np.random.default_rng(zlib.crc32(own.astype("<i8").tobytes())).random(len(chances)) < chances
        return {"shortlist": torch.from_numpy(np.where(drawn, chances, 0)).float()}
