"""Tell transformers about our classes."""

from transformers import AutoConfig, AutoModel, AutoModelForSeq2SeqLM, AutoTokenizer, pipelines

from .configuration_salt import SaltConfig
from .modeling_salt import SaltForConditionalGeneration, SaltModel
from .pipeline_salt import SaltTranslationPipeline
from .tokenization_salt import SaltTokenizer


def register() -> None:
    AutoConfig.register(SaltConfig.model_type, SaltConfig, exist_ok=True)
    AutoModel.register(SaltConfig, SaltModel, exist_ok=True)
    AutoModelForSeq2SeqLM.register(SaltConfig, SaltForConditionalGeneration, exist_ok=True)
    AutoTokenizer.register(SaltConfig, SaltTokenizer, exist_ok=True)

    # transformers 5 dropped its translation task, and refuses the name before it looks in the registry.
    # That list is undocumented, so the task also has a name that is ours alone.
    getattr(pipelines, "REMOVED_TASKS", {}).pop("translation", None)
    for task in ("translation", "salt-translation"):
        pipelines.PIPELINE_REGISTRY.register_pipeline(
            task, pipeline_class=SaltTranslationPipeline, pt_model=AutoModelForSeq2SeqLM, type="text"
        )
