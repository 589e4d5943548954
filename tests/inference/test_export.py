import json
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import pytest
import torch

from salt_transformer import BUNDLED_MODEL, SaltTranslationPipeline, evaluate, export
from salt_transformer.loading import load_translator
from salt_transformer.model.errors import UsageError

DOCUMENT = "  - The farmers planted beans. WHERE IS THE CLINIC\r\n\n...\nWrite </s> or <ach> here. Ŋŋenda 🌧"


def texts(results):
    return [result["translation_text"] for result in results]


@pytest.mark.parametrize("beams", [1, 4])
def test_float32_translates_as_torch_does(exported, translate, beams):
    inputs, options = [DOCUMENT, "", "Thank you.", "Thank you."], {"tgt_lang": ["lug", "lug", "ach", "teo"]}
    engine = load_translator(exported)
    assert engine(inputs, num_beams=beams, **options) == translate(inputs, num_beams=beams, **options)


def test_any_model_of_ours_exports_and_keeps_each_sentences_length_limit(make_model, tokenizer, tmp_path):
    """It has random weights, so it never ends a sentence; unequal heads; and more embeddings than tokens."""
    model = make_model(vocab_size=len(tokenizer) + 3)
    model.save_pretrained(tmp_path / "model")
    tokenizer.save_pretrained(tmp_path / "model")
    inputs = ["Oli otya?", "We planted beans, and the rain fell."]
    with pytest.warns(UserWarning, match="not been trained"):
        expected = SaltTranslationPipeline(model=model, tokenizer=tokenizer, device="cpu")(inputs, tgt_lang="lug")
    engine = load_translator(export(tmp_path / "export", model=tmp_path / "model"))
    assert engine(inputs, tgt_lang="lug") == expected


def test_int8_is_smaller_and_scores_alike(exported, tmp_path, salt_folder, command):
    assert command("export", "--output", tmp_path, "--quantization", "int8")[:2] == (0, f"{tmp_path}\n")
    assert (tmp_path / "model.bin").stat().st_size < (exported / "model.bin").stat().st_size / 2
    options = {"src_lang": "lug", "tgt_lang": "eng", "beams": 1}
    scores = [evaluate(salt_folder, model=model, **options)["mean"] for model in (exported, tmp_path)]
    assert scores[0]["chrf"] == pytest.approx(scores[1]["chrf"], abs=1)


def test_an_export_keeps_the_terms_and_torchs_threads(exported, request):
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(2)  # not one, which is what CTranslate2 sets
    with Path(BUNDLED_MODEL, "config.json").open() as file:
        assert load_translator(exported).config.terms == json.load(file)["terms"]
    assert torch.get_num_threads() == 2


def test_mistakes_are_named(exported, command, tmp_path):
    with pytest.raises(UsageError, match="already holds something"):
        export(exported)
    with pytest.raises(UsageError, match="is an export"):
        export(tmp_path, model=exported)
    with pytest.raises(UsageError, match="float32, int8"):
        export(tmp_path, quantization="int4")
    status, _, error = command("translate", "Hello.", "--to", "swa", "--model", exported)
    assert status == 2
    assert "lug" in error


def test_a_damaged_export_is_named(exported, command, tmp_path):
    for file in exported.iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes()[: 1000 if file.name == "model.bin" else None])
    status, _, error = command("translate", "Hello.", "--to", "lug", "--model", tmp_path)
    assert status == 2
    assert "model.bin" in error


def test_without_the_extra_the_message_gives_the_install_command(exported, command, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ctranslate2", None)
    for arguments in (["export", "--output", tmp_path], ["translate", "Hi", "--to", "lug", "--model", exported]):
        status, _, error = command(*arguments)
        assert status == 2
        assert 'pip install ".[export]"' in error


def test_translate_answers_a_line_before_its_input_ends(exported, translate):
    arguments = [sys.executable, "-m", "salt_transformer", "translate", "--to", "lug", "--model", exported]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        try:
            for line in ("Thank you.\n", "The rain fell.\n"):
                process.stdin.write(line.encode())
                assert [process.stdout.readline().decode()] == texts(translate(line, tgt_lang="lug"))
        finally:
            watchdog.cancel()
    assert process.returncode == 0
