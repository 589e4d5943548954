"""A run keeps what its owner wrote, the better weights, and its way past a damaged checkpoint."""

import json
import logging
from contextlib import nullcontext
from pathlib import Path

import pytest
import torch
from huggingface_hub import ModelCard
from safetensors.torch import load_file

from salt_transformer import train
from salt_transformer.training.loop.schedule import Schedule


@pytest.fixture
def data(write_jsonl, reversed_rows):
    return write_jsonl(reversed_rows(100))


def weights(folder):
    return load_file(folder / "model.safetensors")


def edit(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new, 1))


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_extending_keeps_every_edit_and_updates_the_rest(data, write_recipe, tmp_path, end):
    run, card = tmp_path / "run", tmp_path / "run" / "README.md"
    train(data, run, recipe=write_recipe(steps=2))
    edit(card, b"---\n", b"---\nlicense: cc-by-4.0\n")
    edit(card, b"None is stated yet.", b"CC BY 4.0, with thanks to the parish archive.")
    card.write_bytes(card.read_bytes().replace(b"\n", end))
    edit(run / "generation_config.json", b'"num_beams": 4', b'"num_beams": 2')
    edit(run / "recipe.yaml", b"seed:", b"# Ask the teacher first.\nseed:")

    for steps in (30, 40):
        record = train(data, run, recipe=write_recipe(steps=steps))
    read = ModelCard.load(card)
    assert read.data.license == "cc-by-4.0" and "parish archive" in read.text and "40 steps" in read.text
    assert round(record["best"]["directions"]["qaa-qab"]["chrf"], 2) in [r.metric_value for r in read.data.eval_results]
    assert card.read_bytes().count(b"\n") == card.read_bytes().count(end)
    assert json.loads((run / "generation_config.json").read_bytes())["num_beams"] == 2
    assert "steps: 40\n# Ask the teacher" in (run / "recipe.yaml").read_text()


def test_a_card_that_the_owner_wrote_from_nothing_stays(data, write_recipe, tmp_path, caplog):
    train(data, tmp_path / "run", recipe=write_recipe(steps=1))
    (tmp_path / "run" / "README.md").write_bytes(b"Mine alone, caf\xe9.")
    train(data, tmp_path / "run", recipe=write_recipe(steps=2))
    assert (tmp_path / "run" / "README.md").read_bytes() == b"Mine alone, caf\xe9."
    assert "Your edits" in caplog.text


def test_fine_tuning_that_makes_dev_worse_saves_the_base_model(write_recipe, tmp_path, caplog):
    stored = Path(__file__).parents[1] / "released" / "format-1"
    data, base = stored / "corpus.tsv", stored / "run"
    ruinous = {"learning_rate": 3, "muon_learning_rate": 3}
    for steps in (3, 4):  # and so does its extension
        record = train(data, tmp_path / "run", init=base, recipe=write_recipe(steps=steps, **ruinous))
        assert record["history"][-1]["chrf"] < record["best"]["chrf"] == record["history"][0]["chrf"]
        torch.testing.assert_close(weights(tmp_path / "run"), weights(base), atol=0, rtol=0)
    assert "base model's weights" in caplog.text


@pytest.mark.parametrize("name", ["model.safetensors", "optimizer.pt", "tokenizer.json"])
def test_a_run_resumes_from_before_a_checkpoint_that_was_cut_short(data, write_recipe, tmp_path, monkeypatch, name):
    recipe = write_recipe(checkpoint_minutes=1e-9)
    train(data, tmp_path / "unbroken", recipe=recipe)

    def stop(self, args, state, *rest, **kwargs):
        if state.global_step == 4:
            self.stop.set()

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Schedule, "on_step_begin", stop)
        train(data, tmp_path / "run", recipe=recipe)
    file = tmp_path / "run" / "checkpoints" / "checkpoint-5" / name
    file.write_bytes(file.read_bytes()[:-100])
    train(data, tmp_path / "run", recipe=recipe)
    torch.testing.assert_close(weights(tmp_path / "run"), weights(tmp_path / "unbroken"), atol=0, rtol=0)


def test_each_stage_of_preparing_is_announced(data, write_recipe, tmp_path, caplog):
    with caplog.at_level(logging.INFO, "salt_transformer"):
        train(data, tmp_path / "run", recipe=write_recipe(steps=1))
    assert [message.split()[0] for message in caplog.messages[:3]] == ["Reading", "Learning", "Preparing"]


@pytest.mark.parametrize("stopped", [False, True])
def test_a_run_that_began_with_an_earlier_bundled_model_goes_on(write_recipe, tmp_path, monkeypatch, stopped):
    stored = Path(__file__).parents[1] / "released" / "format-1"
    data, earlier, run = stored / "corpus.tsv", stored / "run", tmp_path / "run"
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt) if stopped else nullcontext():
        patch.setattr("salt_transformer.training.weights.base_model.BUNDLED_MODEL", earlier)
        if stopped:
            patch.setattr(Schedule, "on_step_begin", lambda self, *args, **kwargs: self.stop.set())
        train(data, run, init=earlier, recipe=write_recipe(steps=3))
    began = json.loads((run / "training_run.json").read_text())["init"]
    record = train(data, run, init="bundled", recipe=write_recipe(steps=5))
    assert (began["kind"], record["init"], record["steps"]) == ("bundled", began, 5)
    assert [it.shape for it in weights(run).values()] == [it.shape for it in weights(earlier).values()]
