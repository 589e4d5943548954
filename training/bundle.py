"""Make a run's best weights the bundled model: python training/bundle.py RUN DATA

The run need not have finished. DATA's dev split fits its confidence, and chooses its routes. Write the run's sources
into the Credits of model_card.md first: they go into its config, and on to the models made from it.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

from huggingface_hub import ModelCard
from safetensors.torch import load_file, save_file
from transformers import TrainerState

from salt_transformer import BUNDLED_MODEL, load_corpus
from salt_transformer.data.directions import available_directions, sentence_pairs
from salt_transformer.engines.folders import COUNT_FILES
from salt_transformer.engines.loading import load_engine
from salt_transformer.evaluation.routes import score_routes
from salt_transformer.training.calibration import fit_confidence
from salt_transformer.training.writing.card import stated_terms
from salt_transformer.training.writing.checkpoints import STATE
from salt_transformer.training.writing.folder import RECORD, RunFolder

ROOT = Path(__file__).parents[1]
CALIBRATION_PAIRS = 1000
MENU = ["eng", "lug", "ach", "teo", "lgg", "nyn", "xog", "ttj", "swa"]  # the demo starts with the first two


def read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes())


def write(path: Path, fields: dict[str, Any]) -> None:
    path.write_text(json.dumps(fields, indent=2) + "\n", encoding="utf-8")


def menu_order(name: str) -> list[int]:
    """Of a language or a direction."""
    return [[*MENU, code].index(code) for code in name.split("-")]


def best_weights(run: RunFolder) -> tuple[Path, dict[str, Any]]:
    """Their folder, and the record of the run as far as them."""
    if run.record["finished"]:
        return run.path, run.record
    last = run.last_state()
    if not last or not last.best_global_step:
        sys.exit(f"{run.path} has not been scored yet.")
    checkpoint = run.checkpoints[last.best_global_step]
    state = TrainerState.load_from_json(str(checkpoint / STATE))
    [best] = [{"step": row["step"], **row["dev"]} for row in state.log_history if "dev" in row][-1:]
    minutes = state.stateful_callbacks["Schedule"]["earlier_seconds"] / 60
    return checkpoint, run.record | {"steps": state.global_step, "minutes": minutes, "best": best}


def bundle(run: Path, data: Path, folder: Path) -> None:
    source, record = best_weights(RunFolder(run))
    engine, dev = load_engine(source, "cpu", "torch"), load_corpus(data)["dev"].to_dict()
    pairs = {way: sentence_pairs(dev, way) for way in available_directions(dev)}
    routes = score_routes(load_engine(source, "cpu"), pairs)
    indirect = [str(way) for way, scores in routes.items() if scores.through_english > scores.directly]
    ours = {
        "directions": sorted(read(source / "config.json")["directions"], key=menu_order),
        "through_english": sorted(indirect, key=menu_order),
        "confidence": fit_confidence(engine, pairs, CALIBRATION_PAIRS),
        "conventions": read(Path(BUNDLED_MODEL) / "config.json")["conventions"],  # which is where they are edited
        "terms": stated_terms(ModelCard.load(ROOT / "model_card.md")),
    }

    # The config still says float32, so that is how these load.
    weights = {name: tensor.half() for name, tensor in load_file(source / "model.safetensors").items()}
    save_file(weights, folder / "model.safetensors", metadata={"format": "pt"})
    for name in ("generation_config.json", "tokenizer.json", *COUNT_FILES):
        shutil.copyfile(source / name, folder / name)
    shutil.copyfile(run / "recipe.yaml", folder / "recipe.yaml")
    write(folder / RECORD, record)

    languages = sorted(read(source / "tokenizer_config.json")["languages"], key=menu_order)
    # The package is this model's code, so the folder holds no copy and points to none.
    for name, added in {"config.json": ours, "tokenizer_config.json": {"languages": languages}}.items():
        kept = {key: value for key, value in read(source / name).items() if key not in ("auto_map", "custom_pipelines")}
        write(folder / name, kept | added)


if __name__ == "__main__":
    bundle(Path(sys.argv[1]), Path(sys.argv[2]), Path(BUNDLED_MODEL))
