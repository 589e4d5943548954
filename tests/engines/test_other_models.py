"""Other people's models: tiny stock ones against their documented calls, and T5 for real."""

import io
import json
import os
import subprocess
import sys

import pytest
import sentencepiece
import torch
import transformers as hf

from salt_transformer import BUNDLED_MODEL, Translator, evaluate
from salt_transformer.model.engine import Request, length_limit
from salt_transformer.model.errors import UsageError

TEXT = "we planted beans"
SIZES = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 16, "decoder_ffn_dim": 16}
SIZES |= {"encoder_attention_heads": 2, "decoder_attention_heads": 2, "init_std": 1.0}


def stock(family, folder):
    """Saves a model. Gives it, its tokenizer, and the family's own way to ask for English to Luganda."""
    pieces = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([TEXT, "the rain fell"] * 5), model_writer=pieces, model_type="char", minloglevel=2
    )
    (spm := folder / "pieces.spm").write_bytes(pieces.getvalue())
    tokens = ["<s>", "<pad>", "</s>", "<unk>", "▁", *sorted(set(TEXT + "hirf") - {" "})]
    tokens += [">>lug<<", ">>ach<<"] * (family == "marian")
    (vocabulary := folder / "tokens.json").write_text(json.dumps(ids := {token: n for n, token in enumerate(tokens)}))
    torch.manual_seed(0)
    if family == "marian":
        tokenizer = hf.MarianTokenizer(str(spm), str(spm), str(vocabulary), source_lang="en", target_lang="mul")
        config = hf.MarianConfig(vocab_size=len(ids), pad_token_id=1, decoder_start_token_id=1, eos_token_id=2, **SIZES)
        config.forced_eos_token_id = None
        model, call = hf.MarianMTModel(config), tokenizer(f">>lug<< {TEXT}", return_tensors="pt")
    else:
        if family == "nllb":
            tokenizer = hf.NllbTokenizer(ids, [], src_lang="eng_Latn")
            first = tokenizer.convert_tokens_to_ids("lug_Latn")
        else:
            tokenizer = hf.M2M100Tokenizer(str(vocabulary), str(spm), src_lang="en")
            first = tokenizer.get_lang_id("lg")
        model = hf.M2M100ForConditionalGeneration(hf.M2M100Config(vocab_size=len(ids) + 220, **SIZES))
        call = {**tokenizer(TEXT, return_tensors="pt"), "forced_bos_token_id": first}
    model.generation_config.suppress_tokens = [0, 1, 3, 4, *range(len(ids), model.config.vocab_size)]
    model.generation_config.no_repeat_ngram_size = 1
    if family != "marian":
        model.generation_config.suppress_tokens.remove(first)
    for part in (model, tokenizer):
        part.save_pretrained(folder / "model")
    return model.eval(), tokenizer, call


@pytest.mark.filterwarnings("ignore:Recommended")
@pytest.mark.parametrize("family", ["nllb", "m2m100", "marian"])
def test_each_family_is_asked_in_its_own_way(family, tmp_path, write_jsonl, monkeypatch):
    model, tokenizer, call = stock(family, tmp_path)
    translator, calls = Translator(tmp_path / "model", beams=1), []
    generate = translator.engine.model.generate
    monkeypatch.setattr(translator.engine.model, "generate", lambda **given: calls.append(given) or generate(**given))
    [result] = translator.translate(TEXT, "Luganda", "English")
    assert torch.equal(calls[0]["input_ids"], call["input_ids"])
    assert calls[0].get("forced_bos_token_id") == call.get("forced_bos_token_id")
    tokens = model.generate(
        **call, max_length=length_limit(call["input_ids"].size(1)), min_length=2 + (family != "marian")
    )
    assert result.text == tokenizer.decode(tokens[0, 1 + (family != "marian") :], skip_special_tokens=True)
    assert translator.engine.score([Request(TEXT, "eng", "lug")], ["the rain"])[0] < 0

    data = write_jsonl([{"eng": TEXT, "lug": "the rain fell"}])
    assert "against" in evaluate(data, tgt_lang="lug", against=tmp_path / "model")
    if family != "marian":
        assert translator.code_of("Swahili") in translator.languages
        with pytest.raises(UsageError, match="--from"):
            translator.translate(TEXT, "lug")
    with pytest.raises(UsageError, match="salt_transformer.Translator"):
        hf.pipeline("translation", model=str(tmp_path / "model"))


def test_forcing_a_first_token_does_not_pass_for_choosing_our_models_language(translate):
    inputs = translate.tokenizer("Rain fell.", return_tensors="pt")
    with pytest.raises(UsageError, match="tgt_lang"):
        translate.model.generate(**inputs, forced_bos_token_id=translate.tokenizer.tag_id("lug"))
    with pytest.raises(UsageError, match="tgt_lang"):
        hf.pipeline("translation", model=BUNDLED_MODEL)("Rain fell.", tgt_lang="ach", forced_bos_token_id=5)


@pytest.mark.skipif(not os.environ.get("TEST_DOWNLOADS"), reason="set TEST_DOWNLOADS=1 to download google-t5/t5-small")
def test_t5_translates_with_our_handling_of_text():
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_OFFLINE")}
    text = "- The house is wonderful. It costs 25,000 dollars."
    command = [sys.executable, "-m", "salt_transformer", "translate", "--model", "google-t5/t5-small", "--to", "German"]
    printed = subprocess.check_output([*command, "--", text], env=environment, encoding="utf-8")
    assert printed.startswith("- Das Haus ist") and "kostet 25,000" in printed
