"""A Transformer translator for languages with little data. Importing it registers the Auto classes and the pipeline."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .registering import register_with_transformers

if TYPE_CHECKING:
    from .data.corpus import load_corpus
    from .engines.export import export
    from .engines.folders import BUNDLED_MODEL
    from .evaluation.run import evaluate
    from .model.causal_lm import SaltForCausalLM
    from .model.classifier import SaltForSequenceClassification
    from .model.configuration_salt import SaltConfig
    from .model.modeling_salt import SaltForConditionalGeneration, SaltForMaskedLM, SaltModel
    from .model.pipeline_salt import SaltTranslationPipeline
    from .model.tokenization_salt import SaltTokenizer
    from .training.commands import pretrain, train
    from .training.loop.trainer import SaltTrainer
    from .translating.translator import Translator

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
    "Translator",
    "evaluate",
    "export",
    "load_corpus",
    "pretrain",
    "train",
]

# Each is imported on first use, so that translating waits for neither torch nor transformers.
_LAZY = {
    "BUNDLED_MODEL": ".engines.folders",
    "SaltConfig": ".model.configuration_salt",
    "SaltForCausalLM": ".model.causal_lm",
    "SaltForConditionalGeneration": ".model.modeling_salt",
    "SaltForMaskedLM": ".model.modeling_salt",
    "SaltForSequenceClassification": ".model.classifier",
    "SaltModel": ".model.modeling_salt",
    "SaltTokenizer": ".model.tokenization_salt",
    "SaltTrainer": ".training.loop.trainer",
    "SaltTranslationPipeline": ".model.pipeline_salt",
    "Translator": ".translating.translator",
    "evaluate": ".evaluation.run",
    "export": ".engines.export",
    "load_corpus": ".data.corpus",
    "pretrain": ".training.commands",
    "train": ".training.commands",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name], __name__), name)


register_with_transformers()
