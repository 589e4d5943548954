"""What users stored with a release opens in every later one."""

import shutil
from pathlib import Path

import pytest
import torch
import yaml
from huggingface_hub import ModelCard
from safetensors.torch import load_file
from transformers import AutoModelForSeq2SeqLM

from salt_transformer import evaluate, load_corpus, train


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).parent / "format-1", tmp_path / "stored")


def test_the_model_gives_the_same_logits(stored):
    batch = load_file(stored / "logits.safetensors")
    logits = batch.pop("logits")
    torch.testing.assert_close(AutoModelForSeq2SeqLM.from_pretrained(stored / "run")(**batch).logits, logits)


@pytest.mark.parametrize("model", ["run", "export"])
def test_the_model_and_its_export_translate(stored, command, model):
    status, out, _ = command("translate", "--model", stored / model, "--to", "qab", "ba de fi", "ku la")
    assert (status, out) == (0, "pa te vi\ncu ra\n")


def test_the_run_is_scored_on_the_rows_that_it_held_out(stored):
    scores = evaluate(stored / "corpus.tsv", model=stored / "run")["directions"]
    assert scores["qaa-qab"]["sentences"] == len(load_corpus(stored / "corpus.tsv")["dev"])


def test_a_stopped_run_ends_as_the_finished_one_did(stored):
    record = train(stored / "corpus.tsv", stored / "stopped-run", device="cpu")
    assert record["steps"] == 300 and record["best"]["chrf"] > 90


def test_a_finished_run_is_extended_and_keeps_the_edits_to_its_card(stored):
    card = stored / "run" / "README.md"
    card.write_bytes(card.read_bytes() + b"\n## Credits\n\nThe parish archive.\n")
    recipe = yaml.safe_load((stored / "run" / "recipe.yaml").read_text()) | {"steps": 310}
    (stored / "longer.yaml").write_text(yaml.safe_dump(recipe))
    record = train(stored / "corpus.tsv", stored / "run", recipe=stored / "longer.yaml", device="cpu")
    assert record["steps"] == 310 and record["best"]["chrf"] > 90
    assert "310 steps" in (text := ModelCard.load(card).text) and "The parish archive." in text
