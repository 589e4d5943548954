import json
import random

import pytest
import torch
from safetensors.torch import load_file
from transformers import pipeline

from salt_transformer import pretrain, train
from salt_transformer.model.errors import UsageError

WORDS = ["ba", "de", "fi", "go", "ku", "la", "me", "ni", "po", "ru", "sa", "te"]


@pytest.fixture(scope="module")
def chants():
    """Each sentence is one word over and over, and a number that makes it distinct."""
    generator = random.Random(0)
    return [f"{' '.join([generator.choice(WORDS)] * generator.randint(5, 8))} {number}." for number in range(600)]


def write(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def test_plain_text_is_learnt_and_fills_masks(chants, write_recipe, tmp_path):
    data = write(tmp_path / "chants.qaa.txt", "\n".join(chants))
    record = pretrain(data, tmp_path / "run", recipe=write_recipe(steps=200, dropout=0), device="cpu")
    assert record["best"]["accuracy"] > 90 > 30 > record["best"]["commonest_token_accuracy"]
    fill = pipeline("fill-mask", model=str(tmp_path / "run"), device="cpu")
    assert fill("ku ku [MASK] ku ku 7.")[0]["sequence"] == "ku ku ku ku ku 7."
    with pytest.warns(UserWarning, match="not been trained for translation"):
        pipeline("translation", model=str(tmp_path / "run"), device="cpu")("ku ku", src_lang="qaa", tgt_lang="qaa")


def test_a_translator_starts_from_the_result(command, write_jsonl, reversed_rows, write_recipe, chants, tmp_path):
    pairs, text = write_jsonl(reversed_rows(100)), write(tmp_path / "chants.qaa.txt", "\n".join(chants))
    options = ("--data", pairs, "--device", "cpu", "--recipe")
    status, out, _ = command("pretrain", "--data", text, *options, write_recipe(), "--output", tmp_path / "first")
    assert status == 0 and "accuracy" in out
    counts = json.loads((tmp_path / "first" / "training_run.json").read_text())["data"]
    assert counts["sentences"] > 600 > counts["pairs"] > 80

    still = write_recipe(learning_rate=1e-9, muon_learning_rate=1e-9)
    assert command("train", *options, still, "--init", tmp_path / "first", "--output", tmp_path / "second")[0] == 0
    torch.testing.assert_close(*(load_file(tmp_path / run / "model.safetensors") for run in ("first", "second")))


def test_mixing_in_the_masked_loss_gives_one_folder_for_both_uses(chants, write_jsonl, write_recipe, tmp_path):
    data = write_jsonl([{"qaa": text, "qab": text.upper()} for text in chants])
    train(data, tmp_path / "run", recipe=write_recipe(steps=250, dropout=0, masked_lm_share=1), device="cpu")
    fill = pipeline("fill-mask", model=str(tmp_path / "run"), device="cpu")
    assert fill.model.config.trained_heads == ["translation", "fill-mask"]
    assert [fill(f"{word} {word} [MASK] {word} {word} 7.")[0]["token_str"].strip() for word in WORDS] == WORDS


def test_text_as_windows_saves_it_gives_the_same_corpus(chants, write_recipe, tmp_path):
    clean = write(tmp_path / "clean.qaa.txt", "\n".join(chants))
    saved = write(tmp_path / "notepad.TXT", "\r\n\r\n".join(chants), "utf-8-sig")
    first = pretrain(clean, tmp_path / "first", recipe=write_recipe(steps=1))
    second = pretrain(saved, tmp_path / "second", recipe=write_recipe(steps=1), languages="qaa")
    assert first["corpus_hash"] == second["corpus_hash"]


@pytest.mark.parametrize(
    ("run", "name", "encoding", "cause"),
    [
        (pretrain, "notes.txt", "utf-8", "which language"),
        (pretrain, "notes.lug.txt", "utf-16", "not UTF-8"),
        (pretrain, "notes.lug.txt", "utf-16-le", "not UTF-8"),
        (train, "notes.lug.txt", "utf-8", "pretrain"),
    ],
)
def test_unusable_text_is_refused_with_its_cause(chants, tmp_path, run, name, encoding, cause):
    with pytest.raises(UsageError, match=cause):
        run(write(tmp_path / name, "\n".join(chants), encoding), tmp_path / "run")
    assert not (tmp_path / "run").exists()
