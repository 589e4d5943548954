"""Open a model by the name that a user gives it."""

import json
from json import JSONDecodeError
from pathlib import Path
from typing import Any

from huggingface_hub.errors import StrictDataclassError
from safetensors import SafetensorError

from .hardware import choose_device
from .model.configuration_salt import SaltConfig
from .model.errors import UsageError
from .model.modeling_salt import SaltForConditionalGeneration
from .model.pipeline_salt import SaltTranslationPipeline
from .model.tokenization_salt import SaltTokenizer

BUNDLED_MODEL = str(Path(__file__).parent / "pretrained")
_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")


def load_translator(model: str | Path = "bundled", device: str | None = None) -> SaltTranslationPipeline:
    chosen = choose_device(device)
    network, tokenizer = load_model(model, SaltForConditionalGeneration)
    return SaltTranslationPipeline(model=network, tokenizer=tokenizer, device=chosen)


def load_model(model: str | Path, model_class: Any, **options: Any) -> tuple[Any, SaltTokenizer]:
    """`model` is a folder, a Hub id or `bundled`."""
    path = Path(BUNDLED_MODEL if model == "bundled" else model).expanduser()
    name = path.as_posix()
    remedy = "Give the output folder of a finished `train`, a Hub id such as owner/name, or `bundled`."
    if (path / "adapter_config.json").is_file():
        raise UsageError(f"{name} holds an adapter. Merge it with peft's merge_and_unload(), and save the result.")
    if path.exists() and (missing := [file for file in _FILES if not (path / file).is_file()]):
        raise UsageError(f"{name} does not hold a whole model: it has no {', '.join(missing)}. {remedy}")
    if not path.exists() and (name.count("/") != 1 or Path(path.parts[0]).exists()):
        raise UsageError(f"There is no model folder {name}. {remedy}")
    try:
        if SaltConfig.get_config_dict(name)[0].get("model_type") != SaltConfig.model_type:
            raise UsageError(f"{name} is not a salt_transformer model. {remedy}")
        if (generation := path / "generation_config.json").is_file():
            json.loads(generation.read_bytes())  # transformers would pass over a damaged one
        network, report = model_class.from_pretrained(name, use_safetensors=True, output_loading_info=True, **options)
        tokenizer = SaltTokenizer.from_pretrained(name)
    except UsageError:
        raise
    except (OSError, ValueError, RuntimeError, SafetensorError, StrictDataclassError) as error:
        if isinstance(error, (SafetensorError, JSONDecodeError)) or isinstance(error.__context__, JSONDecodeError):
            raise UsageError(f"A file of {name} is cut short or damaged ({error}). Copy it again.") from error
        if "backend tokenizer" in str(error):
            raise UsageError(f"{name} has no tokenizer. Push the tokenizer there, as well as the model.") from error
        raise UsageError(f"Could not open the model {name}: {str(error).splitlines()[0]} {remedy}") from error
    if lost := sorted(report["missing_keys"]):  # transformers would fill them at random
        raise UsageError(
            f"{name} does not hold a whole model: {len(lost)} weights are missing, such as {lost[0]}. {remedy}"
        )
    if len(tokenizer) > network.config.vocab_size:
        raise UsageError(
            f"The tokenizer of {name} has more tokens than its model. "
            "Call model.resize_token_embeddings(len(tokenizer)), and save it again."
        )
    return network, tokenizer
