"""The whole network, `y = decoder(encoder(x))`, as Hugging Face models."""

import copy
import warnings
from typing import TYPE_CHECKING, Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import DynamicCache, EncoderDecoderCache, GenerationMixin, PreTrainedModel
from transformers import initialization as init
from transformers.modeling_outputs import BaseModelOutput, MaskedLMOutput, Seq2SeqLMOutput, Seq2SeqModelOutput
from transformers.utils import can_return_tuple
from transformers.utils.deprecation import deprecate_kwarg

from .attention import OutputProjection
from .configuration_salt import SaltConfig
from .errors import UsageError
from .loss import IGNORED, attention_loss, lean_token_loss, soft_loss, token_loss
from .stacks import SaltDecoder, SaltEncoder

if TYPE_CHECKING:  # saving a model copies the files that this one names
    from .causal_lm import SaltForCausalLM  # noqa: F401
    from .classifier import SaltForSequenceClassification  # noqa: F401
    from .pipeline_salt import SaltTranslationPipeline  # noqa: F401

# Older code passes the cache under its former name, which `**kwargs` would swallow without a word.
accept_past_key_values = deprecate_kwarg("past_key_values", "5.40.0", new_name="cache")


def outputs_wanted(config: SaltConfig, kwargs: dict[str, Any]) -> dict[str, bool]:
    return {name: kwargs.get(name, getattr(config, name)) for name in ("output_attentions", "output_hidden_states")}


class SaltPreTrainedModel(PreTrainedModel):
    """What all our models share: their config, their starting weights, and the record of what those have learnt."""

    config: SaltConfig
    base_model_prefix = "model"
    supports_gradient_checkpointing = True
    _supports_sdpa = True
    _no_split_modules = ["EncoderLayer", "DecoderLayer"]
    directions_are_listed = False  # set by a trainer that records in the config which pairs it teaches

    def __init__(self, config: SaltConfig) -> None:
        super().__init__(config)
        self.practised: set[str] = set()  # the heads that have run in training

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, OutputProjection):
            init.zeros_(module.weight)
        elif isinstance(module, (nn.Linear, nn.Embedding)):
            init.normal_(module.weight, std=0.5 / module.weight.size(1) ** 0.5)
            if getattr(module, "bias", None) is not None:  # only the classifier has one
                init.zeros_(module.bias)
        else:
            super()._init_weights(module)

    @staticmethod
    def create_masks_for_generate(attention_mask: Tensor | None, **kwargs: Any) -> Tensor | None:
        """With a static cache, `generate()` offers to build the triangular mask. The decoder builds its own."""
        return attention_mask

    def _note_use(self, head: str, labels: Tensor | None) -> None:
        """A head that is the embedding has no missing weight to show that it is untrained. So we keep a record."""
        if self.training and torch.is_grad_enabled():
            self.practised.add(head)
        elif labels is None and head not in (*(self.config.trained_heads or []), *self.practised):
            warnings.warn(f"This model has not been trained for {head}, so its answers mean little.", stacklevel=1)

    def trained_config(self) -> SaltConfig:
        """The config, with what any trainer has taught the model since it was made or loaded."""
        if not self.practised:
            return self.config
        config = copy.copy(self.config)
        config.trained_heads = list(dict.fromkeys([*(config.trained_heads or []), *sorted(self.practised)]))
        if "translation" in self.practised and not self.directions_are_listed:
            config.unlisted_directions, config.stale_directions, config.through_english = True, None, None
            config.vocabulary_hash = None  # it may have been given another tokenizer
        return config

    def save_pretrained(self, *args: Any, **kwargs: Any) -> None:
        self.config.__dict__.update(vars(self.trained_config()))
        super().save_pretrained(*args, **kwargs)


class SaltModel(SaltPreTrainedModel):
    """The encoder and the decoder, sharing one embedding. Returns a vector for each target position."""

    _tied_weights_keys = {"decoder.embed_tokens.weight": "encoder.embed_tokens.weight"}

    def __init__(self, config: SaltConfig) -> None:
        super().__init__(config)
        self.encoder = SaltEncoder(config)
        self.decoder = SaltDecoder(config)
        self.post_init()

    def get_input_embeddings(self) -> nn.Embedding:
        return self.encoder.embed_tokens

    def set_input_embeddings(self, value: nn.Embedding) -> None:
        self.encoder.embed_tokens = self.decoder.embed_tokens = value

    @can_return_tuple
    @accept_past_key_values
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        decoder_attention_mask: Tensor | None = None,
        encoder_outputs: BaseModelOutput | tuple[Any, ...] | None = None,
        cache: EncoderDecoderCache | None = None,
        inputs_embeds: Tensor | None = None,
        decoder_inputs_embeds: Tensor | None = None,
        use_cache: bool | None = None,
        **kwargs: Any,
    ) -> Seq2SeqModelOutput:
        """
        Args:
            input_ids: (batch, source)
            attention_mask: (batch, source), 1 for a real token and 0 for padding.
            decoder_input_ids: (batch, target), or only the tokens that `cache` does not hold yet.
            encoder_outputs: The encoder's result, to save computing it again for each new token.
            use_cache: Start a cache if none is given, and return it.
        """
        wanted = outputs_wanted(self.config, kwargs)
        if encoder_outputs is None:
            encoder_outputs = self.encoder(input_ids, attention_mask, inputs_embeds, **wanted)
        source = encoder_outputs if isinstance(encoder_outputs, BaseModelOutput) else BaseModelOutput(*encoder_outputs)

        if use_cache is None:
            use_cache = self.config.use_cache and not self.training
        if use_cache and cache is None:
            cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
        target = self.decoder(
            input_ids=decoder_input_ids,
            attention_mask=decoder_attention_mask,
            encoder_hidden_states=source.last_hidden_state,
            encoder_attention_mask=attention_mask,
            cache=cache,
            inputs_embeds=decoder_inputs_embeds,
            **wanted,
        )
        return Seq2SeqModelOutput(
            last_hidden_state=target.last_hidden_state,
            cache=target.cache,
            decoder_hidden_states=target.hidden_states,
            decoder_attentions=target.attentions,
            cross_attentions=target.cross_attentions,
            encoder_last_hidden_state=source.last_hidden_state,
            encoder_hidden_states=source.hidden_states,
            encoder_attentions=source.attentions,
        )


class SaltWithOutputLayer(SaltPreTrainedModel):
    """`SaltModel`, with the embedding as an output matrix that gives every token of the vocabulary a score."""

    _tied_weights_keys = {"lm_head.weight": "model.encoder.embed_tokens.weight"}

    def __init__(self, config: SaltConfig) -> None:
        super().__init__(config)
        self.model = SaltModel(config)
        self.lm_head = nn.Linear(config.d_model, config.vocab_size, bias=False)
        self.post_init()

    def loss_alone(
        self, x: Tensor, labels: Tensor, count: Tensor | int | None, smoothing: float, shortlist: Tensor | None = None
    ) -> Tensor:
        """The output layer is the dearest, so here it runs only where there is a label, and only for the shortlist."""
        x, labels = x[labels != IGNORED], labels[labels != IGNORED]
        if shortlist is None:
            return lean_token_loss(self.lm_head(x), labels, count, smoothing)
        [tokens] = torch.nonzero(shortlist, as_tuple=True)
        logits = F.linear(x, self.lm_head.weight.index_select(0, tokens), -shortlist[tokens].log())
        return lean_token_loss(logits, torch.searchsorted(tokens, labels), count, smoothing)


class SaltForConditionalGeneration(SaltWithOutputLayer, GenerationMixin):
    """The translator: the decoder's output times the embedding scores each token as the next one."""

    def prepare_decoder_input_ids_from_labels(self, labels: Tensor) -> Tensor:
        """Shift the true target right, so that one pass predicts each of its tokens from those before it."""
        shifted = F.pad(labels[:, :-1], (1, 0), value=self.config.decoder_start_token_id)
        return shifted.masked_fill(shifted == IGNORED, self.config.pad_token_id)

    def generate(self, *args: Any, **kwargs: Any) -> Any:
        """The stock `generate()`. Other models are told their target by a forced token, which here would not work."""
        config = kwargs.get("generation_config") or self.generation_config
        if "forced_bos_token_id" in kwargs or config.forced_bos_token_id is not None:
            raise UsageError(
                "forced_bos_token_id does not choose this model's language. Leave it out, and give the tokenizer "
                'the target: tokenizer(text, tgt_lang="lug").'
            )
        return super().generate(*args, **kwargs)

    @staticmethod
    def _reorder_cache(cache: EncoderDecoderCache, beam_idx: Tensor) -> EncoderDecoderCache:
        """Beams change places only within one sentence, so the keys and values of its source can stay put."""
        cache.self_attention_cache.reorder_cache(beam_idx)
        return cache

    @can_return_tuple
    @accept_past_key_values
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        decoder_attention_mask: Tensor | None = None,
        encoder_outputs: BaseModelOutput | tuple[Any, ...] | None = None,
        cache: EncoderDecoderCache | None = None,
        inputs_embeds: Tensor | None = None,
        decoder_inputs_embeds: Tensor | None = None,
        labels: Tensor | None = None,
        use_cache: bool | None = None,
        num_items_in_batch: Tensor | int | None = None,
        smoothing: float = 0.0,
        loss_only: bool = False,
        masked_text: dict[str, Tensor] | None = None,
        shortlist: Tensor | None = None,
        attention_guide: Tensor | None = None,
        soft_targets: tuple[Tensor, Tensor] | None = None,
        **kwargs: Any,
    ) -> Seq2SeqLMOutput:
        """Takes the arguments of `SaltModel.forward`, and:

        Args:
            labels: (batch, target), the true target, with -100 for padding.
            num_items_in_batch: What to divide the summed loss by, if this is only a part of the batch.
            smoothing: The share of each label's probability that is spread over the whole vocabulary. (Trainer would
                take an argument with "label" in its name for a second set of labels.)
            loss_only: Return nothing but the loss.
            masked_text: With `loss_only`, a batch for `SaltForMaskedLM`. Its hidden tokens weigh as target tokens do.
            shortlist: With `loss_only`: (vocabulary), the chance with which each token was drawn to be scored, or 0.
            attention_guide: With `loss_only`: (batch, target, source), where the last layer should look, and how much
                that weighs in the loss.
            soft_targets: With `loss_only`: a mask of (batch, target), and the distribution wanted at each place.
        """
        self._note_use("translation", labels)
        if labels is not None and decoder_input_ids is None and decoder_inputs_embeds is None:
            decoder_input_ids = self.prepare_decoder_input_ids_from_labels(labels)
        if attention_guide is not None:
            kwargs["output_attentions"] = True
        outputs = self.model(
            input_ids=input_ids,
            attention_mask=attention_mask,
            decoder_input_ids=decoder_input_ids,
            decoder_attention_mask=decoder_attention_mask,
            encoder_outputs=encoder_outputs,
            cache=cache,
            inputs_embeds=inputs_embeds,
            decoder_inputs_embeds=decoder_inputs_embeds,
            use_cache=use_cache,
            return_dict=True,
            **kwargs,
        )
        if loss_only and labels is not None:
            total = self.loss_alone(outputs.last_hidden_state, labels, num_items_in_batch, smoothing, shortlist)
            count = (labels != IGNORED).sum() if num_items_in_batch is None else num_items_in_batch
            if soft_targets is not None:
                places, wanted = soft_targets
                total = total + soft_loss(self.lm_head(outputs.last_hidden_state[places]), wanted, count)
            if attention_guide is not None:
                total = total + attention_loss(outputs.cross_attentions[-1], attention_guide, count)
            if masked_text:
                x = self.model.encoder(masked_text["input_ids"], masked_text["attention_mask"]).last_hidden_state
                total = total + self.loss_alone(x, masked_text["labels"], num_items_in_batch, smoothing, shortlist)
            return Seq2SeqLMOutput(loss=total)
        logits = self.lm_head(outputs.last_hidden_state)  # (batch, target, vocabulary)
        loss = None if labels is None else token_loss(logits, labels, num_items_in_batch, smoothing)
        rest = {name: value for name, value in outputs.items() if name != "last_hidden_state"}
        return Seq2SeqLMOutput(loss=loss, logits=logits, **rest)


class SaltForMaskedLM(SaltWithOutputLayer):
    """Fills in hidden tokens: the encoder's output times the embedding.

    It carries the decoder, frozen, and the generation config, so that the folder that it saves still translates.
    """

    adjust_generation_fn = GenerationMixin.adjust_generation_fn

    @classmethod
    def can_generate(cls) -> bool:
        """This class does not generate, but transformers loads and saves a generation config only on a yes."""
        return True

    def tie_weights(self, *args: Any, **kwargs: Any) -> None:
        """Freezing is done here, because loading makes every weight trainable again and then calls this."""
        super().tie_weights(*args, **kwargs)
        self.model.decoder.layers.requires_grad_(False)
        self.model.decoder.layer_norm.requires_grad_(False)

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        labels: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
        smoothing: float = 0.0,
        loss_only: bool = False,
        **kwargs: Any,
    ) -> MaskedLMOutput:
        """
        Args:
            labels: (batch, length), the true token where one is hidden, and -100 elsewhere.
            loss_only: Return nothing but the loss.
        """
        self._note_use("fill-mask", labels)
        encoded = self.model.encoder(input_ids, attention_mask, inputs_embeds, **outputs_wanted(self.config, kwargs))
        x = encoded.last_hidden_state
        if loss_only and labels is not None:
            return MaskedLMOutput(self.loss_alone(x, labels, num_items_in_batch, smoothing))
        logits = self.lm_head(x)  # (batch, length, vocabulary)
        loss = None if labels is None else token_loss(logits, labels, num_items_in_batch, smoothing)
        return MaskedLMOutput(
            loss=loss, logits=logits, hidden_states=encoded.hidden_states, attentions=encoded.attentions
        )
