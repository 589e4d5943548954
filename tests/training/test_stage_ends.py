"""A run of four stages or more ends with the mean of its last few, if dev prefers one."""

import pytest
import torch
from safetensors.torch import load_file

from salt_transformer import train
from salt_transformer.training.loop.schedule import Schedule
from salt_transformer.training.objectives.translation import Translation


@pytest.fixture
def run(write_jsonl, write_recipe, reversed_rows, tmp_path, monkeypatch):
    """Six stages of three steps. Dev gives the listed scores in turn, and `scored` gets the weights of each."""
    rows = reversed_rows(400)
    data, scored, score = write_jsonl(rows[:200]), [], Translation.score
    (text := tmp_path / "more.qab.txt").write_text("\n".join(row["qab"] for row in rows))

    def go(chrfs, steps=18):
        def scripted(self, model, *rest):
            scored.append({name: tensor.clone() for name, tensor in model.state_dict().items()})
            return score(self, model, *rest) | {"chrf": chrfs[len(scored) - 1]}

        monkeypatch.setattr(Translation, "score", scripted)
        recipe = write_recipe(steps=steps, back_translations=5, batch_tokens=4000)
        return train(data, tmp_path / "run", recipe=recipe, monolingual=text)

    return go, scored, tmp_path / "run"


def assert_holds_mean(folder, ends):
    for name, tensor in load_file(folder / "model.safetensors").items():
        torch.testing.assert_close(tensor, torch.stack([end[name] for end in ends]).mean(0))


def test_a_better_mean_is_the_model_and_outlasts_a_worse_extension(run):
    go, scored, folder = run
    chrfs = [1, 2, 3, 4, 5, 6, 6.5, 7, *[6.5] * 9]
    best = go(chrfs)["best"]
    assert (best["mean_of"], best["chrf"]) == ([12, 15, 18], 7)
    assert_holds_mean(folder, scored[3:6])
    assert "mean of those that its last 3 stages" in (folder / "README.md").read_text()
    assert not (folder / "checkpoints").exists()
    assert go(chrfs, steps=24)["best"] == best
    assert_holds_mean(folder, scored[3:6])


def test_an_end_that_pulls_the_mean_down_is_left_out(run):
    go, scored, folder = run
    assert go([1, 2, 3, 4, 5, 6, 8, 7])["best"]["mean_of"] == [15, 18]
    assert_holds_mean(folder, scored[4:6])


def test_worse_means_are_passed_over(run):
    go, scored, folder = run
    best = go([1, 2, 3, 4, 7, 5, 6, 6])["best"]
    assert best["step"] == 15 and "mean_of" not in best
    assert_holds_mean(folder, scored[4:5])


def test_the_ends_outlast_a_stop_and_a_damaged_one_is_left_out(run, monkeypatch):
    go, scored, folder = run

    def stop(self, args, state, *rest, **kwargs):
        if state.global_step == 16:
            self.stop.set()

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Schedule, "on_step_begin", stop)
        go(range(1, 9))
    kept = folder / "checkpoints" / "stage-ends"
    assert sorted(path.name for path in kept.iterdir()) == ["12.safetensors", "15.safetensors"]
    (kept / "12.safetensors").write_bytes((kept / "12.safetensors").read_bytes()[:1000])
    assert go(range(1, 9))["best"]["mean_of"] == [15, 18]
    assert_holds_mean(folder, scored[4:6])
