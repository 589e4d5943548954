"""Runs that are killed, stopped, starved of disk, extended or doubled."""

import json
import os
import random
import signal
import threading

import pytest
import torch
from safetensors.torch import load_file

from salt_transformer import SaltForConditionalGeneration, train
from salt_transformer.model.errors import UsageError
from salt_transformer.training.loop import schedule
from salt_transformer.training.loop.recipe_trainer import RecipeTrainer
from salt_transformer.training.loop.schedule import Schedule
from salt_transformer.training.writing.folder import RunFolder, locked


@pytest.fixture
def data(write_jsonl, reversed_rows):
    return write_jsonl(reversed_rows(100))


def assert_same_weights(first, second):
    torch.testing.assert_close(*(load_file(run / "model.safetensors") for run in (first, second)), atol=0, rtol=0)


def at_step(monkeypatch, step, action):
    def on_step_begin(self, args, state, control, **kwargs):
        if state.global_step == step:
            action(**kwargs)

    monkeypatch.setattr(Schedule, "on_step_begin", on_step_begin)


def test_ten_kills_change_no_weight(data, write_recipe, start_script, tmp_path):
    """Each run is a process of its own, killed a random moment after a random step; the fifth, inside a save."""
    recipe = write_recipe(steps=60, dropout=0.1, token_dropout=0.2, weight_decay=0.5, checkpoint_minutes=1e-9)
    generator = random.Random(0)
    script = """
import os, signal, threading
from salt_transformer import train
from salt_transformer.training.loop.recipe_trainer import RecipeTrainer
from salt_transformer.training.loop.schedule import Schedule

def die(*args):
    os.kill(os.getpid(), signal.SIGKILL)

def on_step_begin(self, args, state, *rest, **kwargs):
    if step is not None and state.global_step >= step:
        if delay is None:
            RecipeTrainer._save_optimizer_and_scheduler = die
        else:
            threading.Timer(delay, die).start()

Schedule.on_step_begin = on_step_begin
train(data, output, recipe=recipe, device="cpu")
"""

    def run(name, step=None, delay=None):
        process = start_script(script, data=data, output=tmp_path / name, recipe=recipe, step=step, delay=delay)
        process.join()
        return process.exitcode

    for kill, step in enumerate(sorted(generator.sample(range(1, 40), 10))):
        assert run("killed", step, None if kill == 4 else generator.uniform(0, 0.03)) == -signal.SIGKILL
        assert kill != 4 or any((tmp_path / "killed/checkpoints/unfinished").glob("*/model.safetensors"))
    assert run("killed") == run("unbroken") == 0
    assert_same_weights(tmp_path / "killed", tmp_path / "unbroken")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_stops(data, write_recipe, tmp_path, monkeypatch, number):
    recipe, handler = write_recipe(dropout=0.1), signal.getsignal(number)
    train(data, tmp_path / "unbroken", recipe=recipe, device="cpu")
    at_step(monkeypatch, 4, lambda **_: os.kill(os.getpid(), number))
    with pytest.raises(KeyboardInterrupt):
        train(data, tmp_path / "stopped", recipe=recipe, device="cpu")
    assert RunFolder(tmp_path / "stopped").checkpoints.steps() == [5]
    assert signal.getsignal(number) is handler
    torch.save({"scale": 1024.0}, tmp_path / "stopped/checkpoints/checkpoint-5/scaler.pt")  # as if from an older GPU
    train(data, tmp_path / "stopped", recipe=recipe, device="cpu")
    assert_same_weights(tmp_path / "stopped", tmp_path / "unbroken")


def test_a_full_disk_loses_only_the_last_steps(data, write_recipe, tmp_path, monkeypatch):
    def full(*args):
        raise OSError(28, "No space left on device")

    recipe = write_recipe(checkpoint_minutes=1e-9)
    with monkeypatch.context() as patch, pytest.raises(UsageError, match="No space left.*\n.*same command"):
        at_step(patch, 4, lambda **_: patch.setattr(RecipeTrainer, "_save_optimizer_and_scheduler", full))
        train(data, tmp_path / "run", recipe=recipe, device="cpu")
    assert sorted(path.name for path in (tmp_path / "run/checkpoints").iterdir()) == ["checkpoint-3", "checkpoint-4"]
    assert train(data, tmp_path / "run", recipe=recipe, device="cpu")["steps"] == 8


def test_a_larger_budget_extends_a_finished_run(data, write_recipe, tmp_path, monkeypatch):
    first = train(data, tmp_path / "run", recipe=write_recipe(steps=20), device="cpu")
    rates = {}

    def on_step_begin(self, args, state, control, optimizer, **kwargs):
        rates[state.global_step] = optimizer.param_groups[0]["lr"] / self.recipe.muon_learning_rate
        if state.global_step == 29:
            self.stop.set()

    monkeypatch.setattr(Schedule, "on_step_begin", on_step_begin)
    with pytest.raises(KeyboardInterrupt):
        train(data, tmp_path / "run", recipe=write_recipe(steps=100), device="cpu")
    second = train(data, tmp_path / "run", device="cpu")  # with the saved recipe
    assert list(rates) == list(range(20, 100))
    assert [rates[step] for step in (20, 21, 30, 65)] == pytest.approx([0.5, 1, 1, 0.5])
    assert [scores["step"] for scores in second["history"]] == [20, 100]
    assert second["minutes"] > first["minutes"] and second["best"]["chrf"] > first["best"]["chrf"]
    with pytest.raises(UsageError, match="steps 100, not 20"):
        train(data, tmp_path / "run", recipe=write_recipe(steps=20))


def test_extensions_from_before_the_decay_equal_one_longer_run(data, write_recipe, tmp_path, monkeypatch):
    fields = {"decay_share": 0.25, "dropout": 0.1, "keep_before_decay": True}
    train(data, tmp_path / "long", recipe=write_recipe(steps=30, **fields))
    steps = []
    monkeypatch.setattr(Schedule, "on_step_begin", lambda _, args, state, *rest, **kw: steps.append(state.global_step))
    for budget in (12, 20, 30):
        record = train(data, tmp_path / "extended", recipe=write_recipe(steps=budget, **fields))

    assert steps == [*range(12), *range(9, 20), *range(15, 30)]
    assert record["steps"] == record["best"]["step"] == 30
    assert_same_weights(tmp_path / "extended", tmp_path / "long")
    assert [path.name for path in (tmp_path / "extended/checkpoints").iterdir()] == ["before-decay"]


def test_resuming_in_the_decay_leaves_the_kept_checkpoint_alone(data, write_recipe, tmp_path, monkeypatch):
    recipe = write_recipe(steps=12, decay_share=0.5, keep_before_decay=True)
    at_step(monkeypatch, 8, lambda **_: os.kill(os.getpid(), signal.SIGTERM))
    with pytest.raises(KeyboardInterrupt):
        train(data, tmp_path / "run", recipe=recipe)
    train(data, tmp_path / "run", recipe=recipe)
    kept = json.loads((tmp_path / "run/checkpoints/before-decay/trainer_state.json").read_text())
    assert kept["global_step"] == 6


def test_an_extension_that_does_no_better_keeps_the_model(data, write_recipe, tmp_path, monkeypatch):
    first = train(data, tmp_path / "run", recipe=write_recipe(steps=30, augment_share=0), device="cpu")
    before = (tmp_path / "run/model.safetensors").read_bytes()
    at_step(monkeypatch, 31, lambda model, **_: model.lm_head.weight.data.zero_())
    assert train(data, tmp_path / "run", recipe=write_recipe(steps=32), device="cpu")["best"] == first["best"]
    assert (tmp_path / "run/model.safetensors").read_bytes() == before


def test_two_runs_cannot_share_a_folder(data, write_recipe, tmp_path):
    with locked(tmp_path / "run"), pytest.raises(UsageError, match="Another run is using"):
        train(data, tmp_path / "run", recipe=write_recipe())
    assert not (tmp_path / "run").exists()


def test_training_outside_the_main_thread(data, write_recipe, tmp_path):
    thread = threading.Thread(target=train, args=(data, tmp_path / "run"), kwargs={"recipe": write_recipe()})
    thread.start()
    thread.join()
    assert RunFolder(tmp_path / "run").record["finished"]


def test_a_run_that_diverges_keeps_its_last_good_model(data, write_recipe, tmp_path, monkeypatch):
    monkeypatch.setattr(schedule, "SCORING_STEPS", 4)
    at_step(monkeypatch, 6, lambda model, **_: model.lm_head.weight.data.fill_(torch.nan))
    with pytest.raises(UsageError, match="at step 6. .* last good model, of step 4"):
        train(data, tmp_path / "run", recipe=write_recipe(steps=12, checkpoint_minutes=1e-9), device="cpu")
    model = SaltForConditionalGeneration.from_pretrained(tmp_path / "run")
    assert all(weight.isfinite().all() for weight in model.parameters())
