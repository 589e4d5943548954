"""Whole runs, through the real `train`."""

import json
import random
import sys

import pytest
import torch
from safetensors.torch import load_file
from transformers import pipeline

from salt_transformer import SaltModel, SaltTokenizer, evaluate, hardware, load_corpus, train
from salt_transformer.model.errors import UsageError
from salt_transformer.training.loop import schedule, trainer
from salt_transformer.training.loop.schedule import Schedule
from salt_transformer.training.writing.folder import RunFolder


@pytest.fixture
def data(write_jsonl, reversed_rows):
    return write_jsonl(reversed_rows(100))


def weights(folder):
    return load_file(folder / "model.safetensors")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_reversing_is_learnt(write_jsonl, write_recipe, reversed_rows, tmp_path):
    rows = reversed_rows(6300)
    sizes = {"d_model": 64, "attention_heads": 4, "encoder_layers": 2, "decoder_layers": 2, "ffn_dim": 128}
    recipe = write_recipe(**sizes, steps=600, batch_tokens=1000, dropout=0, dev_pairs=300, directions=["qaa-qab"])
    train(write_jsonl(rows[300:]), tmp_path / "run", recipe=recipe, device="cpu")

    unseen = rows[:300]
    translate = pipeline("translation", model=str(tmp_path / "run"))
    results = translate([row["qaa"] for row in unseen], src_lang="qaa", tgt_lang="qab")
    right = sum(result["translation_text"] == row["qab"] for result, row in zip(results, unseen, strict=True))
    assert right >= 0.99 * len(unseen)


@pytest.mark.parametrize(("long_rows", "limit"), [(2, 32), (20, 62)])
def test_sentences_are_cut_at_a_length_that_training_often_saw(
    write_jsonl, write_recipe, reversed_rows, tmp_path, long_rows, limit
):
    rows = reversed_rows(500)
    write_jsonl(rows[:10], "data/dev.jsonl")
    for row in rows[10 : 10 + long_rows]:
        row["qaa"] = " ".join((row["qaa"].split() * 20)[:60])  # with the tag and the end, 62 tokens
    write_jsonl(rows[10:], "data/train.jsonl")
    recipe = write_recipe(steps=1, augment_share=0.9, directions=["qaa-qab"])
    train(tmp_path / "data", tmp_path / "run", recipe=recipe, device="cpu")
    assert json.loads((tmp_path / "run" / "config.json").read_bytes())["max_source_tokens"] == limit


def test_a_run_thins_the_pairs_without_english(write_jsonl, write_recipe, reversed_rows, tmp_path, command):
    rows = [{"eng": row["qaa"].upper(), **row} for row in reversed_rows(100)]
    recipe = write_recipe(steps=1, directions="all", non_english_share=0.01, augment_share=0.5)
    *_, err = command("train", "--data", write_jsonl(rows), "--output", tmp_path / "run", "--recipe", recipe)
    count = json.loads((tmp_path / "run" / "training_run.json").read_bytes())["data"]["rows"]
    assert f"qaa-eng {count}; qaa-qab 1; " in err
    assert len(json.loads((tmp_path / "run" / "config.json").read_bytes())["directions"]) == 6


@pytest.mark.parametrize("share", [0, 0.3])
def test_token_dropout_hides_its_share_of_the_decoders_input(data, write_recipe, tmp_path, monkeypatch, share):
    calls, forward = [], SaltModel.forward

    def watched(self, **inputs):
        if self.training:
            calls.append(inputs)
        return forward(self, **inputs)

    monkeypatch.setattr(SaltModel, "forward", watched)
    train(data, tmp_path / "run", recipe=write_recipe(steps=20, token_dropout=share), device="cpu")
    mask = SaltTokenizer.from_pretrained(tmp_path / "run").mask_token_id
    assert not any((call["input_ids"] == mask).any() or mask in call["decoder_input_ids"][:, 0] for call in calls)
    shown = torch.cat([call["decoder_input_ids"][:, 1:].flatten() for call in calls])
    assert (shown == mask).float().mean().item() == pytest.approx(share, abs=0.03)


def test_the_output_is_a_model_folder_that_can_be_made_again(data, write_recipe, tmp_path):
    record = train(data, tmp_path / "first", recipe=write_recipe(dropout=0.1), seed=3, device="cpu")
    assert {path.name for path in (tmp_path / "first").iterdir() if path.suffix != ".py"} == {
        *("config.json", "generation_config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"),
        *("README.md", "recipe.yaml", "training_run.json", "training.png", "private"),
        *("languages.safetensors", "wording.safetensors"),
    }
    assert json.loads((tmp_path / "first" / "training_run.json").read_text()) == record
    assert (record["seed"], record["steps"], record["versions"]["torch"]) == (3, 8, torch.__version__)
    assert json.loads((tmp_path / "first" / "config.json").read_text())["use_cache"]

    train(data, tmp_path / "again", recipe=tmp_path / "first" / "recipe.yaml", device="cpu")
    torch.testing.assert_close(weights(tmp_path / "again"), weights(tmp_path / "first"), atol=0, rtol=0)
    train(data, tmp_path / "other", recipe=tmp_path / "first" / "recipe.yaml", seed=4, device="cpu")
    assert (
        contents(tmp_path / "other")[tmp_path / "other" / "model.safetensors"]
        not in contents(tmp_path / "first").values()
    )


@pytest.mark.parametrize("last_step", [4, 7, 12])
def test_a_resumed_run_equals_an_unbroken_one(data, write_recipe, tmp_path, monkeypatch, last_step):
    monkeypatch.setattr(schedule, "SCORING_STEPS", 4)  # so that the run also resumes with scores behind it
    recipe = write_recipe(steps=12, dropout=0.1, batch_tokens=800, checkpoint_minutes=1e-9)
    train(data, tmp_path / "unbroken", recipe=recipe, device="cpu")

    def power_cut(self, args, state, control, **kwargs):
        if state.global_step == last_step:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Schedule, "on_save", power_cut)
        train(data, tmp_path / "resumed", recipe=recipe, device="cpu")
    RunFolder(tmp_path / "resumed").checkpoints[last_step + 1].mkdir()  # one that was cut short

    steps = []
    monkeypatch.setattr(Schedule, "on_step_begin", lambda self, args, state, *_, **__: steps.append(state.global_step))
    train(data, tmp_path / "resumed", recipe=recipe, device="cpu")
    assert steps == list(range(last_step, 12))
    torch.testing.assert_close(weights(tmp_path / "resumed"), weights(tmp_path / "unbroken"), atol=0, rtol=0)


def test_a_small_corpus_stops_early_with_its_best_weights(write_jsonl, write_recipe, reversed_rows, tmp_path, caplog):
    rows = reversed_rows(120)
    targets = random.Random(0).sample([row["qab"] for row in rows], len(rows))  # nothing to learn but the rows
    data = write_jsonl({"qaa": row["qaa"], "qab": target} for row, target in zip(rows, targets, strict=True))
    with caplog.at_level("INFO", "salt_transformer"):
        record = train(data, tmp_path / "run", recipe=write_recipe(steps=5000, patience=1, dev_pairs=99), device="cpu")
    assert record["stopped_early"] and record["steps"] < 2000
    assert "Stopping early" in caplog.text
    scores = [entry["chrf"] for entry in record["history"]]
    assert scores[-1] < max(scores)
    assert evaluate(data, model=tmp_path / "run", beams=1, engine="torch")["mean"]["chrf"] == pytest.approx(max(scores))


def test_overlapping_rows_are_dropped_and_counted(write_jsonl, write_recipe, reversed_rows, tmp_path, caplog):
    rows = reversed_rows(30)
    write_jsonl(rows[:25], "splits/train.jsonl")
    write_jsonl(rows[22:], "splits/dev.jsonl")
    record = train(tmp_path / "splits", tmp_path / "run", recipe=write_recipe(), minutes=0.01, device="cpu")
    assert (record["data"]["overlapping_rows"], record["data"]["pairs"]) == (3, 44)
    assert "Left out 3 rows" in caplog.text


@pytest.mark.parametrize(
    ("precision", "native", "used"), [("auto", True, "bf16"), ("auto", False, "float32"), ("float32", True, "float32")]
)
def test_bf16_is_used_only_where_native(data, write_recipe, tmp_path, monkeypatch, precision, native, used):
    for module in (hardware, trainer):
        monkeypatch.setattr(module, "has_native_bf16", lambda device: native)
    record = train(data, tmp_path / "run", recipe=write_recipe(precision=precision), device="cpu")
    assert record["precision"] == used
    assert all(w.dtype == torch.float32 and w.isfinite().all() for w in weights(tmp_path / "run").values())


def test_a_run_that_diverges_says_so(data, write_recipe, tmp_path):
    with pytest.raises(UsageError, match="Lower the recipe's learning rates"):
        train(data, tmp_path / "run", recipe=write_recipe(learning_rate=1e30), device="cpu")


def test_a_finished_run_is_left_alone(data, write_jsonl, write_recipe, reversed_rows, tmp_path):
    output, recipe = tmp_path / "run", write_recipe()
    record = train(data, output, recipe=recipe, device="cpu")
    before = contents(output)
    assert train(data, output, recipe=recipe) == record
    with pytest.raises(UsageError, match="seed 0, not 1"):
        train(data, output, recipe=recipe, seed=1)
    with pytest.raises(UsageError, match="other data"):
        train(write_jsonl(reversed_rows(90)), output, recipe=recipe)
    assert contents(output) == before


def test_a_run_leaves_a_plot_where_matplotlib_is_installed(write_jsonl, reversed_rows, write_recipe, tmp_path):
    data = write_jsonl(reversed_rows(60))
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "matplotlib", None)
        first = train(data, tmp_path / "run", recipe=write_recipe(steps=25), device="cpu")
    assert not (tmp_path / "run/training.png").exists()
    extended = train(data, tmp_path / "run", recipe=write_recipe(steps=40), device="cpu")
    assert list(extended["losses"]) == ["10", "20", "25", "30", "40"]
    assert first["losses"].items() <= extended["losses"].items()
    assert (tmp_path / "run/training.png").read_bytes().startswith(b"\x89PNG")


def test_tico_and_gatitos_train_together_with_salt(salt_folder, write_recipe, tmp_path):
    if not (extra := salt_folder.parent / "extra").is_dir():
        pytest.skip("there is no folder `extra` beside SALT")
    sources = [salt_folder, extra / "tico19.eng-lug.tmx", *extra.glob("gatitos.*.tsv")]
    recipe = write_recipe(vocab_size=1000, directions=["eng-lug", "ach-eng"])
    counts = train(sources, tmp_path / "run", recipe=recipe, device="cpu")["data"]
    assert counts["rows"] + counts["overlapping_rows"] == sum(len(load_corpus(path)["train"]) for path in sources)
    assert counts["pairs"] > 2 * 23_947 + 9000
