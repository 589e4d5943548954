"""Load one of our models into torch."""

from pathlib import Path
from typing import Any

from ..hardware import choose_device, expect_many_shapes
from ..model.errors import UsageError
from ..model.modeling_salt import SaltForConditionalGeneration
from ..model.tokenization_salt import SaltTokenizer
from ..model.torch_engine import TorchEngine
from .folders import REMEDY, ModelFolder


def load_model(model: str | Path | ModelFolder, model_class: Any, **options: Any) -> tuple[Any, SaltTokenizer]:
    folder = model if isinstance(model, ModelFolder) else ModelFolder(model)
    folder.check_not_export()
    folder.check_ours(model_class.__name__)
    folder.tokenizer()
    with folder.explained():
        options |= {"use_safetensors": True, "output_loading_info": True}
        network, report = model_class.from_pretrained(folder.path, **options)
        tokenizer = SaltTokenizer.from_pretrained(folder.path)
    if lost := sorted(report["missing_keys"]):  # transformers would fill them at random
        raise UsageError(
            f"{folder.name} does not hold a whole model: {len(lost)} weights are missing, such as {lost[0]}. {REMEDY}"
        )
    return network, tokenizer


def on_device(network: Any, device: str | None) -> Any:
    if (place := choose_device(device)).type == "cuda":
        expect_many_shapes(place)
    return network.to(place)


def load_torch_engine(model: str | Path | ModelFolder, device: str | None) -> TorchEngine:
    network, tokenizer = load_model(model, SaltForConditionalGeneration)
    return TorchEngine(on_device(network, device), tokenizer)
