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
    """`token_loss` for logits of (labels, vocabulary), none of them ignored."""
    total = _CrossEntropy.apply(logits, labels[:, None], label_smoothing)
    return total / torch.as_tensor(len(labels) if count is None else count).clamp(min=1)


class _CrossEntropy(torch.autograd.Function):
    """Its gradient is `softmax(logits) - truth`, one pass over the largest tensor of a step. Autograd makes six."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
        probabilities = logits.softmax(-1)
        ctx.save_for_backward(probabilities, labels)
        ctx.smoothing = smoothing
        # log Σ exp(logits), read off the likeliest token, whose probability cannot round to zero.
        log_sum = logits.amax(-1).float() - probabilities.amax(-1).float().log()
        right, mean = logits.gather(1, labels)[:, 0].float(), logits.mean(-1).float()
        return (log_sum - (1 - smoothing) * right - smoothing * mean).sum()

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor, None, None]:
        probabilities, labels = ctx.saved_tensors
        spread = ctx.smoothing / probabilities.size(-1)
        gradient = (probabilities - spread).mul_(scale)
        at_label = (probabilities.gather(1, labels).float() - spread - (1 - ctx.smoothing)) * scale
        return gradient.scatter_(1, labels, at_label.to(gradient.dtype)), None, None
