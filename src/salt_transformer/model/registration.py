"""Tell transformers about our classes."""

from typing import Any

from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForCausalLM,
    AutoModelForMaskedLM,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    pipelines,
)

from .causal_lm import SaltForCausalLM
from .classifier import SaltForSequenceClassification
from .configuration_salt import TASKS, SaltConfig
from .modeling_salt import SaltForConditionalGeneration, SaltForMaskedLM, SaltModel
from .pipeline_salt import SaltTranslationPipeline
from .tokenization_salt import SaltTokenizer

_CLASSES: dict[Any, Any] = {
    AutoModel: SaltModel,
    AutoModelForCausalLM: SaltForCausalLM,
    AutoModelForMaskedLM: SaltForMaskedLM,
    AutoModelForSeq2SeqLM: SaltForConditionalGeneration,
    AutoModelForSequenceClassification: SaltForSequenceClassification,
    AutoTokenizer: SaltTokenizer,
}


def register() -> None:
    AutoConfig.register(SaltConfig.model_type, SaltConfig, exist_ok=True)
    for auto, ours in _CLASSES.items():
        auto.register(SaltConfig, ours, exist_ok=True)
        ours.register_for_auto_class(auto)  # `save_pretrained` then copies its code into the folder

    # transformers 5 dropped its translation task, and refuses the name before it looks in the registry.
    # That list is undocumented, so the task also has a name that is ours alone.
    getattr(pipelines, "REMOVED_TASKS", {}).pop("translation", None)
    for task in TASKS:
        pipelines.PIPELINE_REGISTRY.register_pipeline(
            task, pipeline_class=SaltTranslationPipeline, pt_model=AutoModelForSeq2SeqLM, type="text"
        )
