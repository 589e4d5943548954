"""The encoder and the decoder: embed the tokens, add their positions, and run a stack of layers."""

import math
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import Cache
from transformers.modeling_outputs import BaseModelOutput, BaseModelOutputWithPastAndCrossAttentions

from .configuration_salt import SaltConfig
from .layers import DecoderLayer, EncoderLayer
from .masks import padding_mask, triangular_mask
from .positions import sinusoidal_positions


class Stack(nn.Module):
    """What the encoder and the decoder share."""

    main_input_name = "input_ids"

    def __init__(self, config: SaltConfig, layers: list[nn.Module]) -> None:
        super().__init__()
        self.config = config
        self.embed_tokens = nn.Embedding(config.vocab_size, config.d_model)
        self.dropout = nn.Dropout(config.dropout)
        self.layers = nn.ModuleList(layers)
        self.layer_norm = nn.LayerNorm(config.d_model)

    def embed(self, input_ids: Tensor | None, inputs_embeds: Tensor | None) -> Tensor:
        """(batch, length) -> (batch, length, d_model), scaled up to the size of the positions."""
        if (input_ids is None) == (inputs_embeds is None):
            raise ValueError("Give the encoder and the decoder either token ids or embeddings, and not both.")
        embedded = self.embed_tokens(input_ids) if inputs_embeds is None else inputs_embeds
        return embedded * math.sqrt(self.config.d_model)

    def add_positions(self, x: Tensor, positions: Tensor) -> Tensor:
        x = x + sinusoidal_positions(positions, self.config.d_model).to(x.dtype)
        if x.is_cpu and torch.is_autocast_enabled("cpu"):  # convert once, not on the way into every matrix
            x = x.to(torch.get_autocast_dtype("cpu"))
        return self.dropout(x)


class SaltEncoder(Stack):
    """Reads the whole source at once: every token sees every other."""

    def __init__(self, config: SaltConfig) -> None:
        super().__init__(config, [EncoderLayer(config, i) for i in range(config.encoder_layers)])

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        output_attentions: bool = False,
        output_hidden_states: bool = False,
        **kwargs: Any,
    ) -> BaseModelOutput:
        x = self.embed(input_ids, inputs_embeds)
        # Counting only real tokens makes padding on the left as harmless as on the right.
        positions = torch.arange(x.size(1), device=x.device) if attention_mask is None else attention_mask.cumsum(1) - 1
        x = self.add_positions(x, positions)
        mask = padding_mask(attention_mask)

        states, attentions = [], []
        for layer in self.layers:
            states.append(x)
            x, weights = layer(x, mask, need_weights=output_attentions)
            attentions.append(weights)
        x = self.layer_norm(x)

        return BaseModelOutput(
            last_hidden_state=x,
            hidden_states=(*states, x) if output_hidden_states else None,
            attentions=tuple(attentions) if output_attentions else None,
        )


class SaltDecoder(Stack):
    """Reads the target so far: every token sees those before it, and the whole encoded source."""

    def __init__(self, config: SaltConfig, cross_attention: bool = True) -> None:
        super().__init__(config, [DecoderLayer(config, i, cross_attention) for i in range(config.decoder_layers)])

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        encoder_hidden_states: Tensor | None = None,
        encoder_attention_mask: Tensor | None = None,
        cache: Cache | None = None,
        inputs_embeds: Tensor | None = None,
        output_attentions: bool = False,
        output_hidden_states: bool = False,
        position_ids: Tensor | None = None,
    ) -> BaseModelOutputWithPastAndCrossAttentions:
        x = self.embed(input_ids, inputs_embeds)
        positions, keys = torch.arange(x.size(1), device=x.device), x.size(1)
        if cache is not None:  # x carries on from the tokens in the cache
            positions = positions + cache.get_seq_length()
            keys, _ = cache.get_mask_sizes(x.size(1), 0)
        x = self.add_positions(x, positions if position_ids is None else position_ids)
        mask = triangular_mask(positions, keys)
        if (real := padding_mask(attention_mask)) is not None:
            mask = mask & F.pad(real, (0, keys - real.size(-1)))  # a static cache has room for keys yet to come
        source_mask = padding_mask(encoder_attention_mask)

        states, attentions, cross_attentions = [], [], []
        for layer in self.layers:
            states.append(x)
            x, self_weights, cross_weights = layer(
                x, mask, encoder_hidden_states, source_mask, cache=cache, need_weights=output_attentions
            )
            attentions.append(self_weights)
            cross_attentions.append(cross_weights)
        x = self.layer_norm(x)

        return BaseModelOutputWithPastAndCrossAttentions(
            last_hidden_state=x,
            cache=cache,
            hidden_states=(*states, x) if output_hidden_states else None,
            attentions=tuple(attentions) if output_attentions else None,
            cross_attentions=tuple(cross_attentions) if output_attentions else None,
        )
