"""Sinusoidal positions: how a network that sees a set of tokens learns their order."""

import torch
from torch import Tensor


def sinusoidal_positions(positions: Tensor, d_model: int) -> Tensor:
    """`sin(pos / 10000^(2i/d))` at dimension `2i`, and the cosine at `2i+1`.

    Args:
        positions: (...), whole numbers from 0.

    Returns:
        (..., d_model), in float32: half precision cannot tell neighbouring positions apart.
    """
    two_i = torch.arange(0, d_model, 2, dtype=torch.float32, device=positions.device)
    angles = positions[..., None] / 10000 ** (two_i / d_model)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(-2)
