"""Open a model by the name that a user gives it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from json import JSONDecodeError
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.errors import StrictDataclassError
from safetensors import SafetensorError

from .hardware import choose_device
from .inference.engine import CTranslate2Engine
from .model.configuration_salt import SaltConfig
from .model.errors import UsageError
from .model.modeling_salt import SaltForConditionalGeneration
from .model.pipeline_salt import SaltTranslationPipeline
from .model.tokenization_salt import SaltTokenizer

BUNDLED_MODEL = str(Path(__file__).parent / "pretrained")
_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")
_REMEDY = "Give the output folder of a finished `train`, a Hub id such as owner/name, or `bundled`."
EXPORT_KEY = "salt_transformer"  # in the config.json of an export, which is CTranslate2's


def model_path(model: str | Path) -> Path:
    return Path(BUNDLED_MODEL if model == "bundled" else model).expanduser()


def load_translator(
    model: str | Path = "bundled", device: str | None = None
) -> SaltTranslationPipeline | CTranslate2Engine:
    """The engine that suits `model`."""
    choose_device(device)  # refuses a bad name, whichever the engine
    with _explained(path := model_path(model)):
        if record := _read_config(path).get(EXPORT_KEY):
            folder = str(path) if path.exists() else snapshot_download(path.as_posix())
            return CTranslate2Engine(folder, record, device)
    return load_pipeline(model, device)


def load_pipeline(model: str | Path, device: str | None) -> SaltTranslationPipeline:
    network, tokenizer = load_model(model, SaltForConditionalGeneration)
    return SaltTranslationPipeline(model=network, tokenizer=tokenizer, device=choose_device(device))


def load_model(model: str | Path, model_class: Any, **options: Any) -> tuple[Any, SaltTokenizer]:
    """`model` is a folder, a Hub id or `bundled`."""
    path = model_path(model)
    name = path.as_posix()
    with _explained(path):
        config = _read_config(path)
        if EXPORT_KEY in config:
            raise UsageError(f"{name} is an export, which only translates. Give the model that it was made from.")
        if config.get("model_type") != SaltConfig.model_type:
            raise UsageError(f"{name} is not a salt_transformer model. {_REMEDY}")
        if config.get("is_encoder_decoder") is False and model_class.__name__ not in config.get("architectures", []):
            kind = ", ".join(config.get("architectures") or ["model of one stack"])
            raise UsageError(f"{name} is a {kind}, and this needs both an encoder and a decoder. {_REMEDY}")
        if (generation := path / "generation_config.json").is_file():
            json.loads(generation.read_bytes())  # transformers would pass over a damaged one
        network, report = model_class.from_pretrained(name, use_safetensors=True, output_loading_info=True, **options)
        tokenizer = SaltTokenizer.from_pretrained(name)
    if lost := sorted(report["missing_keys"]):  # transformers would fill them at random
        raise UsageError(
            f"{name} does not hold a whole model: {len(lost)} weights are missing, such as {lost[0]}. {_REMEDY}"
        )
    if len(tokenizer) > network.config.vocab_size:
        raise UsageError(
            f"The tokenizer of {name} has more tokens than its model. "
            "Call model.resize_token_embeddings(len(tokenizer)), and save it again."
        )
    return network, tokenizer


def saved_class(model: str | Path) -> str | None:
    """The name of the class that saved `model`."""
    with _explained(path := model_path(model)):
        return next(iter(_read_config(path).get("architectures") or []), None)


def check_translates(config: SaltConfig) -> None:
    if not config.translates:
        raise UsageError("This is a masked language model. Start a translator from it with `train --init`.")


def _read_config(path: Path) -> dict[str, Any]:
    name = path.as_posix()
    if (path / "adapter_config.json").is_file():
        raise UsageError(f"{name} holds an adapter. Merge it with peft's merge_and_unload(), and save the result.")
    if path.exists() and (missing := [file for file in _FILES if not (path / file).is_file()]):
        raise UsageError(f"{name} does not hold a whole model: it has no {', '.join(missing)}. {_REMEDY}")
    if not path.exists() and (name.count("/") != 1 or Path(path.parts[0]).exists()):
        raise UsageError(f"There is no model folder {name}. {_REMEDY}")
    return SaltConfig.get_config_dict(name)[0]


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Turn the libraries' errors into ones that name the cause and the remedy."""
    name = path.as_posix()
    try:
        yield
    except UsageError:
        raise
    except (OSError, ValueError, RuntimeError, SafetensorError, StrictDataclassError) as error:
        if isinstance(error, (SafetensorError, JSONDecodeError)) or isinstance(error.__context__, JSONDecodeError):
            raise UsageError(f"A file of {name} is cut short or damaged ({error}). Copy it again.") from error
        if "backend tokenizer" in str(error):
            raise UsageError(f"{name} has no tokenizer. Push the tokenizer there, as well as the model.") from error
        raise UsageError(f"Could not open the model {name}: {str(error).splitlines()[0]} {_REMEDY}") from error
