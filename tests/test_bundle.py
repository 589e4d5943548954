"""From a run to the bundled model's folder."""

import json
import runpy
from pathlib import Path

import pytest
import torch
from transformers import AutoModelForSeq2SeqLM

from salt_transformer import Translator, train
from salt_transformer.training.writing.folder import RunFolder
from salt_transformer.training.writing.results import Results

SCRIPT = runpy.run_path(str(Path(__file__).parents[1] / "training" / "bundle.py"))


@pytest.mark.parametrize("finished", [True, False])
def test_it_keeps_the_weights_gains_the_credits_and_leaks_nothing(
    finished, write_jsonl, write_recipe, reversed_rows, tmp_path, monkeypatch
):
    if not finished:
        monkeypatch.setattr(Results, "finish", lambda *args: {})
    train(data := write_jsonl(reversed_rows(40)), run := tmp_path / "run", recipe=write_recipe(steps=2))
    (folder := tmp_path / "bundled").mkdir()
    SCRIPT["bundle"](run, data, folder)
    source = run if finished else RunFolder(run).checkpoints[2]
    ours, whole = (AutoModelForSeq2SeqLM.from_pretrained(path) for path in (folder, source))
    torch.testing.assert_close(ours.state_dict(), whole.half().float().state_dict(), atol=0, rtol=0)
    assert ours.config.terms == Translator().folder.config["terms"]
    assert ours.config.confidence.keys() == {"forward", "both", "worded"}
    record = json.loads((folder / "training_run.json").read_bytes())
    assert (record["finished"], record["steps"], record["best"]["step"]) == (finished, 2, 2)
    assert (run / "private").is_dir()
    assert {path.suffix for path in folder.iterdir()} == {".json", ".yaml", ".safetensors"}
