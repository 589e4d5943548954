"""Score a masked language model."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from ..model.modeling_salt import SaltForMaskedLM

BATCH_SIZE = 64


@torch.no_grad()
def guess_hidden_tokens(model: SaltForMaskedLM, sentences: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The likeliest token at each place of each sentence."""
    guesses: dict[int, np.ndarray] = {}
    order = sorted(range(len(sentences)), key=lambda index: len(sentences[index]))
    for start in range(0, len(order), BATCH_SIZE):
        batch = order[start : start + BATCH_SIZE]
        rows = [torch.as_tensor(sentences[index], dtype=torch.long) for index in batch]
        ids = pad_sequence(rows, batch_first=True, padding_value=-1).to(model.device)
        best = model(ids.clamp(min=0), attention_mask=(ids >= 0).long()).logits.argmax(-1).cpu().numpy()
        guesses |= {index: row[: len(sentences[index])] for index, row in zip(batch, best, strict=True)}
    return [guesses[index] for index in range(len(sentences))]


def commonest_token_accuracy(tokens: np.ndarray) -> float:
    """In percent, for the best answer that never changes: the commonest of these very tokens."""
    return float(100 * np.bincount(tokens).max() / len(tokens))
