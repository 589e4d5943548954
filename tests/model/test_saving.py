import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoModelForSeq2SeqLM

from salt_transformer import BUNDLED_MODEL, SaltConfig, SaltModel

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
    assert sum(path.stat().st_size for path in Path(BUNDLED_MODEL).iterdir()) <= 30e6
    model = AutoModelForSeq2SeqLM.from_pretrained(BUNDLED_MODEL)
    assert {parameter.dtype for parameter in model.parameters()} == {torch.float32}
    others = ["lug", "ach", "teo", "lgg", "nyn"]
    assert set(model.config.directions) == {d for other in others for d in (f"eng-{other}", f"{other}-eng")}
