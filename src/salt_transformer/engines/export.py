"""`export`: write a model in CTranslate2's format."""

import shutil
from pathlib import Path

from ..drafts import filling, new_folder
from ..model.abilities import Abilities
from ..model.errors import UsageError
from .conversion import convert
from .folders import COUNT_FILES, EXPORT_KEY, TOKENIZER_FILES, ModelFolder

QUANTIZATIONS = ("float32", "int8")


def export(output: str | Path, *, model: str | Path = "bundled", quantization: str | None = None) -> str:
    """Write `model` as a CTranslate2 folder. `translate` takes one, though it needs none to be fast.

    Args:
        output: A new or empty folder.
        quantization: `int8` is the fastest and the smallest. The default is `float32`.

    Returns:
        The folder.
    """
    quantization = quantization or "float32"
    if quantization not in QUANTIZATIONS:
        raise UsageError(f"There is no quantization '{quantization}'. Choose one of: {', '.join(QUANTIZATIONS)}.")
    place, folder = new_folder(output), ModelFolder(model)
    folder.check_not_export()
    folder.check_ours()
    Abilities.of(folder.config, folder.languages).check_translates()
    record = {"config": folder.config, "generation": folder.generation, "quantization": quantization}
    files = convert(folder, folder.tokenizer(), quantization == "int8", **{EXPORT_KEY: record})
    with filling(place) as draft:
        for name, content in files.items():
            (draft / name).write_bytes(content)
        for name in (*TOKENIZER_FILES, *COUNT_FILES, "README.md"):  # the weights keep their licence and credits
            if (folder.path / name).is_file():
                shutil.copyfile(folder.path / name, draft / name)
    return str(place)
