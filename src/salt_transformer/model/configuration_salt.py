"""The sizes of the network, and the languages that it was trained on."""

import copy
from typing import Any

from .versions import OLDEST_TRANSFORMERS  # noqa: F401 (first, as the next imports fail obscurely on an old one)

# isort: split
from huggingface_hub.dataclasses import strict
from transformers import PreTrainedConfig

from .stored_format import FORMAT_VERSION, check_format

# Where transformers finds our classes among the files of a saved folder, for someone who lacks this package.
_AUTO_MAP = {
    "AutoConfig": "configuration_salt.SaltConfig",
    "AutoModel": "modeling_salt.SaltModel",
    "AutoModelForCausalLM": "causal_lm.SaltForCausalLM",
    "AutoModelForMaskedLM": "modeling_salt.SaltForMaskedLM",
    "AutoModelForSeq2SeqLM": "modeling_salt.SaltForConditionalGeneration",
    "AutoModelForSequenceClassification": "classifier.SaltForSequenceClassification",
}
_PIPELINE = {"impl": "pipeline_salt.SaltTranslationPipeline", "pt": ["AutoModelForSeq2SeqLM"], "type": "text"}
TASKS = ("translation", "salt-translation")


@strict
class SaltConfig(PreTrainedConfig):
    """Configuration of a Salt model. The sizes have the names and meanings that BART and Marian give them.

    Args:
        max_position_embeddings: The longest sequence that `generate()` makes. Positions are computed, not stored,
            so the network itself has no limit.
        max_source_tokens: The longest source that training prepared it for. The pipeline cuts longer sentences up.
        directions: The pairs that the model was trained on, such as `"eng-lug"`. `None` if they are not known.
        stale_directions: Those of `directions` that the latest training left out, and so may have been forgotten.
        through_english: Those of `directions` that score better on dev as two translations, and that the pipeline
            therefore takes by way of English.
        unlisted_directions: Whether other tools have trained it, and so may have taught pairs that are not listed.
        trained_heads: Which of `"translation"`, `"fill-mask"` and `"text-generation"` the weights were trained for.
        terms: The weights' licence and credits. Here they outlast any tool that saves the model without its card.
        confidence: How a translation's score gives its confidence, as fitted on dev.
        conventions: For each language, how it tells the time and the like. See `conventions.py`.
        vocabulary_hash: Of the tokenizer that it was trained with, to tell that from another model's.
        format_version: The layout of the saved folder.
    """

    model_type = "salt"
    keys_to_ignore_at_inference = ["cache"]
    attribute_map = {
        "hidden_size": "d_model",
        "num_attention_heads": "encoder_attention_heads",
        "num_hidden_layers": "encoder_layers",
    }

    vocab_size: int = 4000
    d_model: int = 256
    encoder_layers: int = 3
    encoder_attention_heads: int = 4
    encoder_ffn_dim: int = 768
    decoder_layers: int = 2
    decoder_attention_heads: int = 4
    decoder_ffn_dim: int = 768
    dropout: float | int = 0.0
    max_position_embeddings: int = 1024
    pad_token_id: int = 0
    bos_token_id: int | None = 1
    eos_token_id: int | list[int] | None = 2
    decoder_start_token_id: int = 1
    is_encoder_decoder: bool = True
    tie_word_embeddings: bool = True
    use_cache: bool = True
    max_source_tokens: int = 128
    directions: list[str] | None = None
    stale_directions: list[str] | None = None
    through_english: list[str] | None = None
    unlisted_directions: bool = False
    trained_heads: list[str] | None = None
    terms: dict[str, Any] | None = None
    confidence: dict[str, list[float]] | None = None
    conventions: dict[str, Any] | None = None
    vocabulary_hash: str | None = None
    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        check_format(self.format_version)
        if __name__.startswith("salt_transformer."):
            kwargs.pop("custom_pipelines", None)  # or `pipeline` demands trust_remote_code though ours is registered
        super().__post_init__(**kwargs)

    def to_json_file(self, *args: Any, **kwargs: Any) -> None:
        saved = copy.copy(self)
        saved.auto_map = {**_AUTO_MAP, **getattr(self, "auto_map", {})}
        saved.custom_pipelines = dict.fromkeys(TASKS, _PIPELINE)
        PreTrainedConfig.to_json_file(saved, *args, **kwargs)

    def for_one_stack(self) -> "SaltConfig":
        """For a model that keeps only the encoder or the decoder, and so nothing that the whole could do."""
        if not self.is_encoder_decoder:
            return self
        config = copy.deepcopy(self)
        config.is_encoder_decoder = config.unlisted_directions = False
        config.directions = config.stale_directions = config.through_english = config.trained_heads = None
        config.confidence = config.vocabulary_hash = None
        return config

    def validate_architecture(self) -> None:
        for heads in (self.encoder_attention_heads, self.decoder_attention_heads):
            if self.d_model % heads or self.d_model % 2:
                raise ValueError(f"d_model ({self.d_model}) must be even, and a multiple of the heads ({heads}).")
