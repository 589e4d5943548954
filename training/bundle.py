"""Make a finished run the bundled model: python training/bundle.py RUN

Write its sources into the Credits of model_card.md first. They go into its config, and on to the models made from it.
"""

import json
import shutil
import sys
from pathlib import Path

from huggingface_hub import ModelCard
from safetensors.torch import load_file, save_file

from salt_transformer.training.writing.card import stated_terms

ROOT = Path(__file__).parents[1]
FILES = ("generation_config.json", "languages.safetensors", "recipe.yaml", "tokenizer.json", "training_run.json")


def bundle(run: Path, folder: Path) -> None:
    # The config still says float32, so that is how these load.
    weights = {name: tensor.half() for name, tensor in load_file(run / "model.safetensors").items()}
    save_file(weights, folder / "model.safetensors", metadata={"format": "pt"})
    for name in FILES:
        shutil.copyfile(run / name, folder / name)

    # The package is this model's code, so the folder holds no copy and points to none.
    for name in ("config.json", "tokenizer_config.json"):
        fields = json.loads((run / name).read_bytes())
        kept = {key: value for key, value in fields.items() if key not in ("auto_map", "custom_pipelines")}
        if name == "config.json":
            kept["terms"] = stated_terms(ModelCard.load(ROOT / "model_card.md"))
        (folder / name).write_text(json.dumps(kept, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    bundle(Path(sys.argv[1]), ROOT / "src" / "salt_transformer" / "pretrained")
