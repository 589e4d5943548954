"""What each technique is worth: short runs of equal time, each with one change. It takes about 100 minutes.

    python benchmarks/techniques.py --data SALT --output DIR [RUN ...]

Most runs see only 2,000 of SALT's rows, so that they pass over them as often as a long run passes over all. Each has
one core, and two go at a time. A run that DIR already has a score for is not repeated.
"""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import torch
import yaml
from common import print_machine, print_table
from copying import UNSEEN, into_english, measure

from salt_transformer import Translator, evaluate, load_corpus, train
from salt_transformer.training.loop import schedule
from salt_transformer.training.preparing import inventions

ROWS = 2000
BASE: dict[str, Any] = {
    "minutes": 8,
    "vocab_size": 2000,
    "d_model": 128,
    "ffn_dim": 384,
    "encoder_layers": 3,
    "decoder_layers": 2,
    "dropout": 0.0,
    "token_dropout": 0.2,
    "weight_decay": 0.5,
    "augment_share": 0.25,
    "batch_tokens": 3000,
    "learning_rate": 0.007,
    "muon_learning_rate": 0.014,
    "dev_pairs": 300,
}
LONGER = {"minutes": 24, "vocab_size": 4000}  # regularisers pay only after several epochs
# All rows, in English and Luganda alone. Words are linked well only in a corpus of that size.
LUGANDA = {"data": "luganda-data", "steps": 2200, "vocab_size": 4000, "weight_decay": 0.2, "augment_share": 0.4}
CHANGES: dict[str, dict[str, Any]] = {
    "longer": LONGER,
    "longer-no-token-dropout": LONGER | {"token_dropout": 0.0},
    "longer-dropout-only": LONGER | {"token_dropout": 0.0, "weight_decay": 0.0, "dropout": 0.1},
    "longer-all-directions": LONGER | {"directions": "all"},
    "base": {},
    "another-seed": {"seed": 1},
    "no-weight-decay": {"weight_decay": 0.0},
    "no-token-dropout": {"token_dropout": 0.0},
    "larger-vocabulary": {"vocab_size": 4000},
    "masked-lm-beside": {"masked_lm_share": 0.2},
    "luganda": LUGANDA,
    "luganda-no-borrowing": LUGANDA | {"chances": {"ACRONYM": 0.0, "TERM": 0.0}},
}
COPYING_SEEDS = 4  # few dev sentences have a name to replace, so each is used this many times


def write_samples(salt: str, folder: Path) -> None:
    corpus = load_corpus(salt)
    corpus["train"].shuffle(seed=0).select(range(ROWS)).to_json(folder / "data" / "train.jsonl")
    corpus["dev"].to_json(folder / "data" / "dev.jsonl")
    for split in ("train", "dev"):
        corpus[split].select_columns(["eng", "lug"]).to_json(folder / "luganda-data" / f"{split}.jsonl")


def kept(engine: Path, data: Path) -> dict[str, float]:
    """The share of each kind of unseen word that comes through into English."""
    translator, dev = Translator(engine), load_corpus(data)["dev"].to_dict()
    return {
        kind: measure(translator, [c for seed in range(COPYING_SEEDS) for c in into_english(dev, words, seed)])["names"]
        for kind, words in UNSEEN.items()
    }


def trial(folder: Path, name: str, changes: dict[str, Any]) -> dict[str, float]:
    """Means over the directions with English, on all of dev, with the int8 engine and 4 beams."""
    if not (result := folder / f"{name}.json").exists():
        torch.set_num_threads(1)
        schedule.SCORING_STEPS = schedule.NEVER  # so the last weights are kept, and not some that a small sample liked
        fields = BASE | changes
        data = folder / fields.pop("data", "data")
        chances = fields.pop("chances", {})
        if "steps" in fields:
            del fields["minutes"]
        (recipe := folder / f"{name}.yaml").write_text(yaml.safe_dump(fields))
        with patch.dict(vars(inventions), chances):
            record = train(data, folder / name, recipe=recipe, device="cpu")
        engine = folder / name
        scores = evaluate(data, model=engine)["directions"]
        english = [score for direction, score in scores.items() if "eng" in direction]
        means = {metric: fmean(score[metric] for score in english) for metric in ("bleu", "chrf")}
        length = {key: record[key] for key in ("steps", "minutes", "epochs")}
        result.write_text(json.dumps(length | means | kept(engine, data)))
    return json.loads(result.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("runs", nargs="*", default=list(CHANGES), help=", ".join(CHANGES))
    options = parser.parse_args()
    write_samples(options.data, options.output)
    torch.set_num_threads(1)
    print_machine(torch.device("cpu"), "ctranslate2")
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        trials = {name: pool.submit(trial, options.output, name, CHANGES[name]) for name in options.runs}
    results = {name: future.result() for name, future in trials.items()}
    rows = [
        [name, r["steps"], *(f"{r[key]:.1f}" for key in ("minutes", "epochs", "bleu", "chrf"))]
        + [f"{r[kind]:.0%}" for kind in UNSEEN]
        for name, r in results.items()
    ]
    print_table(["Run", "Steps", "Minutes", "Epochs", "BLEU", "chrF", *(f"{kind} kept" for kind in UNSEEN)], rows)


if __name__ == "__main__":
    main()
