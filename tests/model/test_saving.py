import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoModelForSeq2SeqLM, pipeline

from salt_transformer import (
    BUNDLED_MODEL,
    SaltConfig,
    SaltForCausalLM,
    SaltForConditionalGeneration,
    SaltForSequenceClassification,
    SaltModel,
)

RELOAD = """
import sys
import salt_transformer
from safetensors.torch import load_file, save_file
from transformers import AutoModelForSeq2SeqLM

model = AutoModelForSeq2SeqLM.from_pretrained(".")
assert model.lm_head.weight is model.model.encoder.embed_tokens.weight is model.model.decoder.embed_tokens.weight
save_file({"logits": model(**load_file("batch")).logits}, "result")
"""


def test_a_fresh_process_gets_the_same_logits_and_ties(make_model, batch, tmp_path):
    model = make_model()
    model.save_pretrained(tmp_path)
    save_file(batch, tmp_path / "batch")
    subprocess.run([sys.executable, "-c", RELOAD], cwd=tmp_path, check=True)
    torch.testing.assert_close(load_file(tmp_path / "result")["logits"], model(**batch).logits)


WITHOUT_THE_PACKAGE = """
import json
import sys

sys.modules["salt_transformer"] = None  # importing it now fails
from transformers import AutoModel, AutoModelForSeq2SeqLM, AutoTokenizer, pipeline

assert type(AutoModel.from_pretrained("first", trust_remote_code=True)).__name__ == "SaltModel"
for auto in (AutoModelForSeq2SeqLM, AutoTokenizer):
    auto.from_pretrained("first", trust_remote_code=True).save_pretrained("second")
translate = pipeline("translation", model="second", trust_remote_code=True, device="cpu")
print(json.dumps(translate("Rain fell. We stayed in.", tgt_lang="lug")))
"""


def test_a_saved_folder_works_without_the_package_and_needs_no_trust_with_it(translate, tmp_path):
    translate.model.save_pretrained(tmp_path / "first")
    translate.tokenizer.save_pretrained(tmp_path / "first")
    environment = os.environ | {"HF_MODULES_CACHE": str(tmp_path / "modules")}
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_THE_PACKAGE], cwd=tmp_path, env=environment)
    expected = translate("Rain fell. We stayed in.", tgt_lang="lug")
    assert json.loads(printed) == expected

    for code in (tmp_path / "second").glob("*.py"):
        code.write_text("raise RuntimeError('the code in the folder was run')")
    installed = pipeline("translation", model=str(tmp_path / "second"), device="cpu")
    assert installed("Rain fell. We stayed in.", tgt_lang="lug") == expected


OTHER_HEADS = """
import json
import sys

sys.modules["salt_transformer"] = None
from transformers import AutoModelForCausalLM, AutoModelForSequenceClassification, pipeline

for auto in (AutoModelForCausalLM, AutoModelForSequenceClassification):  # a translator's folder has their code too
    assert not auto.from_pretrained("translator", trust_remote_code=True).config.is_encoder_decoder
classify, generate = (pipeline(task, model=task, trust_remote_code=True, device="cpu") for task in sys.argv[1:])
print(json.dumps([classify("Rain fell.")[0]["label"], generate("Rain", do_sample=False, max_new_tokens=4)]))
"""


@pytest.mark.filterwarnings("ignore:This model has not been trained")
def test_the_other_heads_work_without_the_package(translate, tmp_path):
    heads = {"text-classification": SaltForSequenceClassification, "text-generation": SaltForCausalLM}
    translate.model.save_pretrained(tmp_path / "translator")
    for task, head in heads.items():
        head.from_pretrained(BUNDLED_MODEL, num_labels=50).save_pretrained(tmp_path / task)
        translate.tokenizer.save_pretrained(tmp_path / task)
    environment = os.environ | {"HF_MODULES_CACHE": str(tmp_path / "modules")}
    printed = subprocess.check_output([sys.executable, "-c", OTHER_HEADS, *heads], cwd=tmp_path, env=environment)
    classify, generate = (pipeline(task, model=str(tmp_path / task), device="cpu") for task in heads)
    expected = [classify("Rain fell.")[0]["label"], generate("Rain", do_sample=False, max_new_tokens=4)]
    assert json.loads(printed) == expected


def test_auto_model_loads_the_body_of_a_translator(make_model, tmp_path):
    model, ids = make_model(), torch.tensor([[5, 6, 2]])
    model.save_pretrained(tmp_path)
    body = AutoModel.from_pretrained(tmp_path)
    assert isinstance(body, SaltModel)
    expected = model.model(ids, decoder_input_ids=ids).last_hidden_state
    torch.testing.assert_close(body(ids, decoder_input_ids=ids).last_hidden_state, expected)


def test_the_format_version_is_saved_and_a_newer_one_refused(tmp_path):
    SaltConfig().save_pretrained(tmp_path)
    config = json.loads((tmp_path / "config.json").read_text())
    assert config["format_version"] == 1
    (tmp_path / "config.json").write_text(json.dumps(config | {"format_version": 2}))
    with pytest.raises(ValueError, match="Upgrade"):
        SaltConfig.from_pretrained(tmp_path)


def test_the_bundled_model_is_small_and_loads_as_float32():
    assert sum(path.stat().st_size for path in Path(BUNDLED_MODEL).iterdir()) <= 40e6
    model = AutoModelForSeq2SeqLM.from_pretrained(BUNDLED_MODEL)
    assert {parameter.dtype for parameter in model.parameters()} == {torch.float32}
    languages = ["eng", "lug", "ach", "teo", "lgg", "nyn", "xog", "ttj", "swa"]
    assert set(model.config.directions) == {f"{a}-{b}" for a in languages for b in languages if a != b}
    assert model.config.trained_heads == ["translation", "fill-mask"]


def test_the_bundled_model_can_be_saved_as_greedy(tmp_path):
    model = SaltForConditionalGeneration.from_pretrained(BUNDLED_MODEL)
    model.generation_config.num_beams = 1
    model.save_pretrained(tmp_path)
    assert SaltForConditionalGeneration.from_pretrained(tmp_path).generation_config.num_beams == 1
