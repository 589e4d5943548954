"""A Transformer translator for languages with little data. Importing it registers the Auto classes and the pipeline."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .start_up import without_collection as _without_collection

with _without_collection():
    from .loading import BUNDLED_MODEL
    from .model.causal_lm import SaltForCausalLM
    from .model.classifier import SaltForSequenceClassification
    from .model.configuration_salt import SaltConfig
    from .model.modeling_salt import SaltForConditionalGeneration, SaltForMaskedLM, SaltModel
    from .model.pipeline_salt import SaltTranslationPipeline
    from .model.registration import register as _register
    from .model.tokenization_salt import SaltTokenizer

if TYPE_CHECKING:
    from .data.corpus import load_corpus
    from .evaluation.run import evaluate
    from .inference.export import export
    from .training.commands import pretrain, train
    from .training.loop.trainer import SaltTrainer

__version__ = "0.1.0"
__all__ = [
    "BUNDLED_MODEL",
    "SaltConfig",
    "SaltForCausalLM",
    "SaltForConditionalGeneration",
    "SaltForMaskedLM",
    "SaltForSequenceClassification",
    "SaltModel",
    "SaltTokenizer",
    "SaltTrainer",
    "SaltTranslationPipeline",
    "evaluate",
    "export",
    "load_corpus",
    "pretrain",
    "train",
]

# Imported on first use, so that translating does not wait for `datasets` and `evaluate`.
_LAZY = {
    "SaltTrainer": ".training.loop.trainer",
    "evaluate": ".evaluation.run",
    "export": ".inference.export",
    "load_corpus": ".data.corpus",
    "pretrain": ".training.commands",
    "train": ".training.commands",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name], __name__), name)


_register()
