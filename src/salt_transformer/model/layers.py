"""One layer of the encoder and one of the decoder.

Both are pre-norm: each block reads a normalised copy of `x`, and adds its result to `x`.
"""

import torch.nn.functional as F
from torch import Tensor, nn
from transformers import Cache
from transformers.modeling_layers import GradientCheckpointingLayer

from .attention import CrossAttention, OutputProjection, SelfAttention
from .configuration_salt import SaltConfig


class FeedForward(nn.Module):
    """The same two-layer network at every position."""

    def __init__(self, d_model: int, ffn_dim: int) -> None:
        super().__init__()
        self.fc1 = nn.Linear(d_model, ffn_dim, bias=False)
        self.fc2 = OutputProjection(ffn_dim, d_model, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return self.fc2(F.relu(self.fc1(x)))


class EncoderLayer(GradientCheckpointingLayer):
    def __init__(self, config: SaltConfig, layer_idx: int) -> None:
        super().__init__()
        self.self_attn_layer_norm = nn.LayerNorm(config.d_model)
        self.self_attn = SelfAttention(config, config.encoder_attention_heads, layer_idx)
        self.final_layer_norm = nn.LayerNorm(config.d_model)
        self.feed_forward = FeedForward(config.d_model, config.encoder_ffn_dim)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, x: Tensor, mask: Tensor | None, need_weights: bool = False) -> tuple[Tensor, Tensor | None]:
        """Returns the new `x`, (batch, source, d_model), and the attention weights."""
        attended, weights = self.self_attn(self.self_attn_layer_norm(x), mask, need_weights=need_weights)
        x = x + self.dropout(attended)
        x = x + self.dropout(self.feed_forward(self.final_layer_norm(x)))
        return x, weights


class DecoderLayer(GradientCheckpointingLayer):
    def __init__(self, config: SaltConfig, layer_idx: int, cross_attention: bool = True) -> None:
        super().__init__()
        self.cross_attention = cross_attention  # a language model has no source to look at
        self.self_attn_layer_norm = nn.LayerNorm(config.d_model)
        self.self_attn = SelfAttention(config, config.decoder_attention_heads, layer_idx)
        if cross_attention:
            self.encoder_attn_layer_norm = nn.LayerNorm(config.d_model)
            self.encoder_attn = CrossAttention(config, config.decoder_attention_heads, layer_idx)
        self.final_layer_norm = nn.LayerNorm(config.d_model)
        self.feed_forward = FeedForward(config.d_model, config.decoder_ffn_dim)
        self.dropout = nn.Dropout(config.dropout)

    def forward(
        self,
        x: Tensor,
        mask: Tensor,
        source: Tensor | None,
        source_mask: Tensor | None,
        cache: Cache | None = None,
        need_weights: bool = False,
    ) -> tuple[Tensor, Tensor | None, Tensor | None]:
        """Returns the new `x`, (batch, target, d_model), and the weights of self- and of cross-attention."""
        attended, self_weights = self.self_attn(self.self_attn_layer_norm(x), mask, cache, need_weights)
        x = x + self.dropout(attended)
        cross_weights = None
        if self.cross_attention:
            attended, cross_weights = self.encoder_attn(
                self.encoder_attn_layer_norm(x), source, source_mask, cache, need_weights
            )
            x = x + self.dropout(attended)
        x = x + self.dropout(self.feed_forward(self.final_layer_norm(x)))
        return x, self_weights, cross_weights
