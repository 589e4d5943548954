"""The engine that suits a model and a device."""

import re
import warnings
from pathlib import Path

from ..model.engine import Engine
from ..model.errors import UsageError
from .ctranslate2_engine import CTranslate2Engine, unfollowed
from .ctranslate2_process import new_runner
from .folders import ModelFolder

ENGINES = ("ctranslate2", "torch")


def load_engine(model: str | Path | ModelFolder, device: str | None = None, engine: str | None = None) -> Engine:
    """By default CTranslate2, wherever it can do what torch would."""
    if engine not in (None, *ENGINES):
        raise UsageError(f"There is no engine '{engine}'. Choose one of: {', '.join(ENGINES)}.")
    if device is not None and not re.fullmatch(r"cpu|mps|cuda(:\d+)?", device):
        raise UsageError(f"There is no device '{device}'. Choose one of: cpu, cuda, cuda:N, mps.")
    folder = model if isinstance(model, ModelFolder) else ModelFolder(model)
    if engine == "ctranslate2":
        folder.check_ours()
    if engine == "torch" or not folder.is_ours:
        return _torch_engine(folder, device)
    only_fast = engine == "ctranslate2" or folder.is_export
    if obstacle := _obstacle(folder, device):
        if only_fast:
            raise UsageError(f"CTranslate2 can't {obstacle}. Give --engine torch, with a model that is no export.")
        return _torch_engine(folder, device)

    folder.check_ours()
    fast = CTranslate2Engine(folder, new_runner())
    if device != "cpu" and (device or fast.runner.gpus()):
        try:
            fast.load(device or "cuda")
            return fast
        except UsageError:
            raise
        except (RuntimeError, ValueError) as error:  # it needs CUDA 12's libraries, and torch may have brought others
            if not only_fast and (device or _torch_has_a_gpu()):
                return _torch_engine(folder, device)
            if device:
                raise UsageError(f"CTranslate2 can't use {device} ({error}). Give --device cpu.") from error
            warnings.warn(f"CTranslate2 can't use the GPU ({error}), so it runs on the CPU.", stacklevel=1)
    with folder.explained("model.bin" if folder.is_export else "A file"):
        fast.load("cpu")
    return fast


def _obstacle(folder: ModelFolder, device: str | None) -> str | None:
    if device == "mps":
        return "use mps"
    settings = [] if folder.is_export else unfollowed(folder.generation)
    return f"follow the generation config's {', '.join(settings)}" if settings else None


# These import torch, and so wait until they are needed.


def _torch_engine(folder: ModelFolder, device: str | None) -> Engine:
    from .networks import load_torch_engine
    from .other_models import load_other_model

    return (load_torch_engine if folder.is_ours else load_other_model)(folder, device)


def _torch_has_a_gpu() -> bool:
    from ..hardware import choose_device

    return choose_device().type == "cuda"
