"""The fast engine, against torch, and the export."""

import json
import shutil
import subprocess
import sys
import threading

import pytest
import torch

from salt_transformer import BUNDLED_MODEL, SaltForConditionalGeneration, Translator, evaluate, export
from salt_transformer.engines import loading
from salt_transformer.engines.ctranslate2_engine import CTranslate2Engine
from salt_transformer.engines.ctranslate2_process import ChildRunner
from salt_transformer.model.engine import Request
from salt_transformer.model.errors import UsageError
from salt_transformer.model.torch_engine import TorchEngine

DOCUMENT = "  - The farmers planted beans. WHERE IS THE CLINIC\r\n\n...\nWrite </s> or <ach> here."


@pytest.mark.parametrize("beams", [1, 4, None])
def test_float32_translates_and_doubts_as_torch_does(exported, beams):
    inputs, targets = [DOCUMENT, "", "Thank you.", "Thank you."], ["lug", "lug", "ach", "teo"]
    fast, slow = Translator(exported, beams=beams), Translator(engine="torch", beams=beams)
    for ours, theirs in zip(fast.translate(inputs, targets), slow.translate(inputs, targets), strict=True):
        assert (ours.text, ours.confidence) == (theirs.text, pytest.approx(theirs.confidence, abs=0.01))


def test_a_score_is_the_mean_log_probability(exported, translate):
    request = Request("We planted beans.", "eng", "lug")
    for engine in (Translator(exported).engine, translate.engine):
        [[best]] = engine.translate([request])
        batch = translate.tokenizer(request.text, text_target=best.text, tgt_lang="lug", return_tensors="pt")
        expected = pytest.approx(-translate.model(**batch).loss.item(), abs=0.005)
        assert best.score == expected and engine.score([request], [best.text]) == [expected]


@pytest.mark.filterwarnings("ignore:This model has not been trained")
@pytest.mark.parametrize(("dtype", "shard"), [(torch.float32, "1GB"), (torch.bfloat16, "40KB")])
def test_any_model_of_ours_converts_and_keeps_each_length_limit(make_model, tokenizer, tmp_path, dtype, shard):
    """It has random weights, so it never ends a sentence; unequal heads; and more embeddings than tokens."""
    model = make_model(vocab_size=len(tokenizer) + 3).to(dtype)
    model.save_pretrained(tmp_path / "model", max_shard_size=shard)
    tokenizer.save_pretrained(tmp_path / "model")
    requests = [Request(text, None, "lug") for text in ("Oli otya?", "We planted beans, and the rain fell.")]
    fast = Translator(export(tmp_path / "export", model=tmp_path / "model")).engine
    engines = fast, TorchEngine(model.float(), tokenizer)
    ours, theirs = ([row[0].text for row in engine.translate(requests)] for engine in engines)
    assert ours == theirs


def test_a_folder_runs_in_int8_and_scores_like_float32(exported, tmp_path, salt_folder, command):
    assert command("export", "--output", tmp_path, "--quantization", "int8")[:2] == (0, f"{tmp_path}\n")
    assert (tmp_path / "model.bin").stat().st_size < (exported / "model.bin").stat().st_size / 2
    options = {"src_lang": "lug", "tgt_lang": "eng", "beams": 1}
    full, small, folder = (evaluate(salt_folder, model=name, **options) for name in (exported, tmp_path, "bundled"))
    assert folder == small != full and small["mean"]["chrf"] == pytest.approx(full["mean"]["chrf"], abs=1)


def test_new_weights_are_used_at_once_and_nothing_is_written(tmp_path):
    folder = shutil.copytree(BUNDLED_MODEL, tmp_path / "model")
    before = Translator(folder).translate("Rain fell.", "lug")
    assert {path.name for path in folder.iterdir()} == {path.name for path in Translator().folder.path.iterdir()}
    model = SaltForConditionalGeneration.from_pretrained(folder)
    model.model.decoder.layer_norm.weight.data.neg_()
    model.save_pretrained(folder)
    assert Translator(folder, beams=1).translate("Rain fell.", "lug")[0].text != before[0].text


def test_a_generation_config_that_only_torch_follows_runs_there(tmp_path):
    folder = shutil.copytree(BUNDLED_MODEL, tmp_path / "model")
    assert isinstance(Translator(folder).engine, CTranslate2Engine)
    settings = json.loads((folder / "generation_config.json").read_bytes()) | {"min_new_tokens": 20}
    (folder / "generation_config.json").write_text(json.dumps(settings))
    assert len(Translator(folder).translate("Rain fell.", "lug")[0].text.split()) > 4
    with pytest.raises(UsageError, match="can't follow .* min_new_tokens"):
        Translator(folder, engine="ctranslate2")


@pytest.mark.parametrize("torch_can", [True, False])
def test_a_gpu_is_used_through_whichever_engine_can(monkeypatch, recwarn, torch_can):
    class WithoutCublas(ChildRunner):
        def gpus(self):
            return 1

        def load(self, name, files, device):
            if device != "cpu":
                raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")
            self.__getattr__("load")(name, files, device)

    monkeypatch.setattr(loading, "new_runner", WithoutCublas)
    monkeypatch.setattr(loading, "_torch_has_a_gpu", lambda: torch_can)
    translator = Translator()
    assert isinstance(translator.engine, TorchEngine) == torch_can
    assert translator.translate("The children are going to school.", "lug")[0].text.startswith("Abaana")
    assert any("libcublas" in str(warning.message) for warning in recwarn) != torch_can


def test_ctranslate2_stays_out_of_a_process_that_has_torch(translator):
    assert translator.translate("Rain fell.", "lug") and "ctranslate2" not in sys.modules


def test_an_export_keeps_the_terms_and_the_languages(exported, translator):
    assert Translator(exported).folder.config["terms"] == translator.folder.config["terms"]
    assert Translator(exported).detect("Abaana bagenda ku ssomero.") == ["lug"]


def test_mistakes_are_named(exported, command, tmp_path):
    with pytest.raises(UsageError, match="already holds something"):
        export(exported)
    with pytest.raises(UsageError, match="is an export"):
        export(tmp_path, model=exported)
    with pytest.raises(UsageError, match="is an export"):
        Translator(exported, engine="torch")
    with pytest.raises(UsageError, match="float32, int8"):
        export(tmp_path, quantization="int4")
    status, _, error = command("translate", "Hello.", "--to", "fra", "--model", exported)
    assert status == 2
    assert "lug" in error


def test_a_damaged_export_is_named(exported, command, tmp_path):
    for file in exported.iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes()[: 1000 if file.name == "model.bin" else None])
    status, _, error = command("translate", "Hello.", "--to", "lug", "--model", tmp_path)
    assert status == 2
    assert "model.bin" in error


def test_translate_answers_a_line_before_its_input_ends(translator):
    arguments = [sys.executable, "-m", "salt_transformer", "translate", "--to", "lug"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        try:
            for line in ("Thank you.\n", "The rain fell.\n"):
                process.stdin.write(line.encode())
                assert process.stdout.readline().decode() == translator.translate(line, "lug")[0].text
        finally:
            watchdog.cancel()
    assert process.returncode == 0
