"""Attention: the formula, several heads of it, and its two uses."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import Cache, EncoderDecoderCache

from .configuration_salt import SaltConfig


def scaled_dot_product_attention(
    query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """`softmax(Q Kᵀ / √d_k) V`: each query takes a weighted mean of the values.

    Args:
        query: (..., queries, d_k)
        key: (..., keys, d_k)
        value: (..., keys, d_v)
        mask: (..., queries, keys), True where the query may look.

    Returns:
        The means, (..., queries, d_v), and their weights, (..., queries, keys).
    """
    scores = (query / math.sqrt(query.size(-1))) @ key.transpose(-2, -1)
    if mask is not None:
        # Not -inf: a row that is all padding would turn into NaN.
        scores = scores.masked_fill(~mask, torch.finfo(scores.dtype).min)
    weights = scores.softmax(dim=-1)
    return weights @ value, weights


class OutputProjection(nn.Linear):
    """A block's last matrix. It starts at zero, so that a new block adds nothing to its input."""


class MultiHeadAttention(nn.Module):
    """Project Q, K and V, attend in several heads side by side, join the heads and project again.

    The subclasses say where the keys and values come from.
    """

    def __init__(self, config: SaltConfig, heads: int, layer_idx: int) -> None:
        super().__init__()
        self.config = config
        self.heads = heads
        self.layer_idx = layer_idx  # this layer's place in the cache
        self.q_proj = nn.Linear(config.d_model, config.d_model, bias=False)
        self.k_proj = nn.Linear(config.d_model, config.d_model, bias=False)
        self.v_proj = nn.Linear(config.d_model, config.d_model, bias=False)
        self.out_proj = OutputProjection(config.d_model, config.d_model, bias=False)

    def split_heads(self, x: Tensor) -> Tensor:
        """(batch, length, d_model) -> (batch, heads, length, d_k)"""
        return x.unflatten(-1, (self.heads, -1)).transpose(1, 2)

    def keys_and_values(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return self.split_heads(self.k_proj(x)), self.split_heads(self.v_proj(x))

    def attend(
        self, x: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, need_weights: bool
    ) -> tuple[Tensor, Tensor | None]:
        query = self.split_heads(self.q_proj(x))
        weights = None
        if need_weights or self.config._attn_implementation != "sdpa":
            heads, weights = scaled_dot_product_attention(query, key, value, mask)
        else:  # the same result from torch's fused kernel, which keeps no weights
            heads = F.scaled_dot_product_attention(query, key, value, mask)
        return self.out_proj(heads.transpose(1, 2).flatten(2)), weights


class SelfAttention(MultiHeadAttention):
    """A sentence looks at itself."""

    def forward(
        self, x: Tensor, mask: Tensor | None, cache: Cache | None = None, need_weights: bool = False
    ) -> tuple[Tensor, Tensor | None]:
        key, value = self.keys_and_values(x)
        if cache is not None:  # x is only the newest tokens: add theirs to the earlier keys and values
            own = cache.self_attention_cache if isinstance(cache, EncoderDecoderCache) else cache
            key, value = own.update(key, value, self.layer_idx)
        return self.attend(x, key, value, mask, need_weights)


class CrossAttention(MultiHeadAttention):
    """The target looks at the encoded source."""

    def forward(
        self,
        x: Tensor,
        source: Tensor,
        mask: Tensor | None,
        cache: EncoderDecoderCache | None = None,
        need_weights: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        if cache is not None and cache.is_updated.get(self.layer_idx):
            cached = cache.cross_attention_cache.layers[self.layer_idx]
            key, value = cached.keys, cached.values
        else:
            key, value = self.keys_and_values(source)
            if cache is not None:  # the source never changes, so it is projected once
                cache.cross_attention_cache.update(key, value, self.layer_idx)
                cache.is_updated[self.layer_idx] = True
        return self.attend(x, key, value, mask, need_weights)
