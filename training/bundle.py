"""Make a finished run the bundled model: python training/bundle.py RUN"""

import json
import shutil
import sys
from pathlib import Path

from safetensors.torch import load_file, save_file

from salt_transformer.training.writing.card import SALT_TERMS

PRETRAINED = Path(__file__).parents[1] / "src" / "salt_transformer" / "pretrained"
MAX_SOURCE_TOKENS = 32  # what `train` chooses for SALT. A run from `--init` keeps its base's, if that is larger.


def bundle(run: Path) -> None:
    # The config still says float32, so that is how these load.
    weights = {name: tensor.half() for name, tensor in load_file(run / "model.safetensors").items()}
    # The wheel gets model_card.md in place of the run's own card.
    left_out = shutil.ignore_patterns("*.py", "*.png", "README.md", "checkpoints")
    shutil.copytree(run, PRETRAINED, ignore=left_out, dirs_exist_ok=True)
    save_file(weights, PRETRAINED / "model.safetensors", metadata={"format": "pt"})

    # The package is this model's code, so the folder holds no copy and points to none.
    for path in (PRETRAINED / "config.json", PRETRAINED / "tokenizer_config.json"):
        fields = json.loads(path.read_bytes())
        kept = {name: value for name, value in fields.items() if name not in ("auto_map", "custom_pipelines")}
        if path.name == "config.json":
            kept["terms"] = SALT_TERMS  # a run on a local copy of SALT does not know whose data it read
            kept["max_source_tokens"] = MAX_SOURCE_TOKENS
        path.write_text(json.dumps(kept, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    bundle(Path(sys.argv[1]))
