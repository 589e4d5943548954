"""Cross-entropy: the plain form, and a lean one for training."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

IGNORED = -100  # a label that takes no part in the loss


def token_loss(logits: Tensor, labels: Tensor, count: Tensor | int | None, label_smoothing: float = 0.0) -> Tensor:
    """Cross-entropy, summed over the labels that are not ignored, and divided by `count` or else by their number."""
    total = F.cross_entropy(
        logits.flatten(0, -2).float(), labels.flatten(), reduction="sum", label_smoothing=label_smoothing
    )
    return total / torch.as_tensor((labels != IGNORED).sum() if count is None else count).clamp(min=1)


def lean_token_loss(logits: Tensor, labels: Tensor, count: Tensor | int | None, label_smoothing: float) -> Tensor:
    """`token_loss` for logits of (labels, vocabulary), none of them ignored. It allows one backward pass."""
    total = _CrossEntropy.apply(logits, labels, label_smoothing)
    return total / torch.as_tensor(len(labels) if count is None else count).clamp(min=1)


def soft_loss(logits: Tensor, wanted: Tensor, count: Tensor | int) -> Tensor:
    """Cross-entropy against whole distributions, which may cover only the first tokens of the vocabulary."""
    log_probabilities = logits.float().log_softmax(-1)[:, : wanted.size(-1)]
    return -(wanted * log_probabilities).sum() / torch.as_tensor(count).clamp(min=1)


def attention_loss(weights: Tensor, wanted: Tensor, count: Tensor | int) -> Tensor:
    """Cross-entropy between where the heads look on average and where they should: (batch, [heads,] target, source)."""
    return -(wanted * (weights.float().mean(1) + 1e-4).log()).sum() / torch.as_tensor(count).clamp(min=1)


class _CrossEntropy(torch.autograd.Function):
    """Its gradient is `softmax(logits) - truth`, one pass over the largest tensor of a step. Autograd makes six."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
        probabilities = logits.softmax(-1)
        right = torch.arange(len(labels), device=labels.device), labels
        ctx.save_for_backward(probabilities, *right)
        ctx.smoothing = smoothing
        # log Σ exp(logits), read off the likeliest token, whose probability cannot round to zero.
        log_sum = logits.amax(-1).float() - probabilities.amax(-1).float().log()
        mean = logits.sum(-1).float() / logits.size(-1)
        return (log_sum - (1 - smoothing) * logits[right].float() - smoothing * mean).sum()

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor, None, None]:
        probabilities, right = ctx.saved_tensors[0], ctx.saved_tensors[1:]
        spread = ctx.smoothing / probabilities.size(-1)
        row = scale.to(probabilities.dtype).repeat(probabilities.size(-1))  # with a scalar, bf16 is copied to float32
        at_label = (probabilities[right].float() - spread - (1 - ctx.smoothing)) * row[0]
        gradient = torch.addcmul(-spread * row, probabilities, row, out=probabilities)
        gradient[right] = at_label.to(gradient.dtype)  # `scatter_` too would copy all of it
        return gradient, None, None
