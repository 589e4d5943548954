"""Masks. In every one, True means "this query may look at this key".

They broadcast against attention scores, which are (batch, heads, queries, keys).
"""

import torch
from torch import Tensor


def padding_mask(attention_mask: Tensor | None) -> Tensor | None:
    """Hide padding: (batch, keys), with 1 for a real token, becomes (batch, 1, 1, keys)."""
    return None if attention_mask is None else attention_mask[:, None, None, :].bool()


def triangular_mask(query_positions: Tensor, keys: int) -> Tensor:
    """Hide the future: each query sees the keys up to its own position. Returns (queries, keys)."""
    return torch.arange(keys, device=query_positions.device) <= query_positions[:, None]
