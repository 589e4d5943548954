"""Training's own greedy search, against `generate()`."""

import pytest

from salt_transformer import SaltForConditionalGeneration
from salt_transformer.engines import bulk_engine
from salt_transformer.engines.networks import load_model
from salt_transformer.model.engine import Request
from salt_transformer.model.torch_engine import TorchEngine

TEXTS = ["Yes", "We planted beans, and the rain fell.", "Where is the clinic?", "She has 3 goats.", "Come here."]


@pytest.mark.parametrize("trained", [True, False])  # random weights run to the limit of length
def test_it_gives_what_generate_does(trained, make_model, tokenizer, monkeypatch):
    monkeypatch.setattr(bulk_engine, "TOKENS_A_GIGABYTE", 60)
    monkeypatch.setattr(bulk_engine, "has_native_bf16", lambda device: False)
    parts = make_model(vocab_size=len(tokenizer)), tokenizer
    parts = load_model("bundled", SaltForConditionalGeneration) if trained else parts
    requests = [Request(text, "eng", target) for text in TEXTS for target in ("lug", "ach")]
    found = bulk_engine.BulkEngine(*parts).translate(requests)
    wanted = TorchEngine(*parts).translate(requests, num_beams=1, no_repeat_ngram_size=0)
    assert [row[0].text for row in found] == [row[0].text for row in wanted]
    assert [row[0].score for row in found] == pytest.approx([row[0].score for row in wanted], abs=1e-3)
