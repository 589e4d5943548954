"""From a run to the bundled model's folder."""

import runpy
from pathlib import Path

import torch
from transformers import AutoModelForSeq2SeqLM

from salt_transformer import Translator, train

SCRIPT = runpy.run_path(str(Path(__file__).parents[1] / "training" / "bundle.py"))


def test_it_keeps_the_weights_gains_the_credits_and_leaks_nothing(write_jsonl, write_recipe, reversed_rows, tmp_path):
    train(write_jsonl(reversed_rows(40)), run := tmp_path / "run", recipe=write_recipe(steps=2))
    (folder := tmp_path / "bundled").mkdir()
    SCRIPT["bundle"](run, folder)
    ours, whole = (AutoModelForSeq2SeqLM.from_pretrained(path) for path in (folder, run))
    torch.testing.assert_close(ours.state_dict(), whole.half().float().state_dict(), atol=0, rtol=0)
    assert ours.config.terms == Translator().folder.config["terms"]
    assert (run / "private").is_dir() and {path.suffix for path in folder.iterdir()} == {
        ".json",
        ".yaml",
        ".safetensors",
    }
