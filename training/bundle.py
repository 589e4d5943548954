"""Make a finished run the bundled model: python training/bundle.py RUN"""

import shutil
import sys
from pathlib import Path

from safetensors.torch import load_file, save_file

PRETRAINED = Path(__file__).parents[1] / "src" / "salt_transformer" / "pretrained"


def bundle(run: Path) -> None:
    """Halve the weights' size. The config still says float32, so that is how they load."""
    weights = {name: tensor.half() for name, tensor in load_file(run / "model.safetensors").items()}
    shutil.copytree(run, PRETRAINED, dirs_exist_ok=True)
    save_file(weights, PRETRAINED / "model.safetensors", metadata={"format": "pt"})


if __name__ == "__main__":
    bundle(Path(sys.argv[1]))
