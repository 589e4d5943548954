"""The decoder alone, without cross-attention: a language model that carries on a text."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import Cache, DynamicCache, GenerationMixin
from transformers.modeling_outputs import CausalLMOutputWithPast
from transformers.utils import can_return_tuple

from .configuration_salt import SaltConfig
from .loss import IGNORED, token_loss
from .modeling_salt import SaltPreTrainedModel, accept_past_key_values, outputs_wanted
from .stacks import SaltDecoder


class SaltForCausalLM(SaltPreTrainedModel, GenerationMixin):
    """Scores every token of the vocabulary as the next one. It can start from a translator's decoder."""

    _tied_weights_keys = dict.fromkeys(
        ("model.decoder.embed_tokens.weight", "lm_head.weight"), "model.encoder.embed_tokens.weight"
    )
    _keys_to_ignore_on_load_unexpected = [r"encoder\.layer", "encoder_attn"]

    def __init__(self, config: SaltConfig) -> None:
        super().__init__(config := config.for_one_stack())
        # transformers sizes a cache by `num_hidden_layers` and `num_attention_heads`, which are the encoder's.
        config.encoder_layers, config.encoder_attention_heads = config.decoder_layers, config.decoder_attention_heads
        decoder = SaltDecoder(config, cross_attention=False)
        # The weights are named as the translator's, whose file has the one embedding under the encoder's name.
        self.model = nn.ModuleDict({"encoder": nn.ModuleDict({"embed_tokens": decoder.embed_tokens})})
        self.model["decoder"] = decoder
        self.lm_head = nn.Linear(config.d_model, config.vocab_size, bias=False)
        self.post_init()

    def get_input_embeddings(self) -> nn.Module:
        return self.model["decoder"].get_submodule("embed_tokens")

    def set_input_embeddings(self, value: nn.Embedding) -> None:
        self.model["encoder"].embed_tokens = self.model["decoder"].embed_tokens = value

    @can_return_tuple
    @accept_past_key_values
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        position_ids: Tensor | None = None,
        cache: Cache | None = None,
        inputs_embeds: Tensor | None = None,
        labels: Tensor | None = None,
        use_cache: bool | None = None,
        num_items_in_batch: Tensor | int | None = None,
        **kwargs: Any,
    ) -> CausalLMOutputWithPast:
        """
        Args:
            input_ids: (batch, length), or only the tokens that `cache` does not hold yet.
            attention_mask: (batch, cached + length), 1 for a real token and 0 for padding, which may be on the left.
            labels: (batch, length), usually `input_ids` with -100 for padding. They are shifted here.
        """
        self._note_use("text-generation", labels)
        if use_cache is None:
            use_cache = self.config.use_cache and not self.training
        if use_cache and cache is None:
            cache = DynamicCache()
        if position_ids is None and attention_mask is not None:  # count only real tokens
            position_ids = (attention_mask.cumsum(1) - 1)[:, 0 if cache is None else cache.get_seq_length() :]
        decoded = self.model["decoder"](
            input_ids=input_ids,
            attention_mask=attention_mask,
            position_ids=position_ids,
            cache=cache,
            inputs_embeds=inputs_embeds,
            **outputs_wanted(self.config, kwargs),
        )
        logits = self.lm_head(decoded.last_hidden_state)  # (batch, length, vocabulary)
        loss = None
        if labels is not None:  # each position's label is the token after it
            loss = token_loss(logits, F.pad(labels[:, 1:], (0, 1), value=IGNORED), num_items_in_batch)
        return CausalLMOutputWithPast(
            loss=loss, logits=logits, cache=cache, hidden_states=decoded.hidden_states, attentions=decoded.attentions
        )

    def generate(self, inputs: Tensor | None = None, *args: Any, **kwargs: Any) -> Any:
        """The stock `generate()`, which carries on from before the `</s>` that our tokenizer ends every text with."""
        prompts = kwargs.pop("input_ids", None) if inputs is None else inputs
        if prompts is None or prompts.size(1) == 0:
            return super().generate(prompts, *args, **kwargs)
        mask = kwargs.get("attention_mask")
        mask = (prompts != self.config.pad_token_id).long() if mask is None else mask
        is_last = mask.cumsum(1) == mask.sum(1, keepdim=True)
        is_end = torch.isin(prompts, prompts.new_tensor(self.config.eos_token_id or []))
        mask = mask * ~(is_last & is_end & (mask.sum(1, keepdim=True) > 1))
        kwargs["attention_mask"], order = mask.sort(dim=1, stable=True)  # all padding goes to the left
        opened = prompts.masked_fill(mask == 0, self.config.pad_token_id).gather(1, order)

        output = super().generate(opened, *args, **kwargs)
        sequences = getattr(output, "sequences", output)
        sequences[:, : prompts.size(1)] = prompts.repeat_interleave(len(sequences) // len(prompts), 0)  # as they came
        return output
