"""`train --init`, and the card that a run writes."""

import json
import re
from pathlib import Path

import pytest
import torch
import yaml
from huggingface_hub import ModelCard
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, pipeline

from salt_transformer import BUNDLED_MODEL, evaluate, train
from salt_transformer.model.errors import UsageError
from salt_transformer.training.preparing.new_languages import add_languages, grow_embedding

GREEK = str.maketrans("abdefgiklmnoprstu", "αβδεφγικλμνοπρστυ")


@pytest.fixture
def recipe(tmp_path):
    (tmp_path / "short.yaml").write_text(yaml.safe_dump({"steps": 2, "batch_tokens": 200, "precision": "float32"}))
    return tmp_path / "short.yaml"


@pytest.fixture
def rows(reversed_rows):
    return [{"eng": row["qaa"], "lug": row["qab"]} for row in reversed_rows(60)]


def test_scores_before_and_after_and_what_may_be_forgotten(command, write_jsonl, rows, recipe, tmp_path):
    rows = [{"eng": row["eng"].translate(GREEK), "lug": row["lug"].translate(GREEK)} for row in rows]
    data, run = write_jsonl(rows), tmp_path / "run"  # the base scores nothing on it, so training is no worse
    recipe.write_text(recipe.read_text() + "rehearsal: 0\n")
    status, out, err = command("train", "--init", "bundled", "--data", data, "--recipe", recipe, "--output", run)
    assert status == 0 and "chrF before" in out
    record = json.loads((run / "training_run.json").read_text())
    assert record["before"] == evaluate(data, split="dev", beams=1, engine="torch")["directions"]
    assert record["best"]["directions"] == evaluate(data, model=run, beams=1, engine="torch")["directions"]
    assert record["recipe"]["muon_learning_rate"] < 0.01

    for text in (err, (run / "README.md").read_text(encoding="utf-8")):
        [line] = [line for line in text.splitlines() if "forgotten" in line]
        assert "eng-ach" in line and "eng-lug" not in line
    with pytest.warns(UserWarning, match="forgotten"):
        pipeline("translation", model=str(run))("Rain fell.", tgt_lang="ach")
    with pytest.raises(UsageError, match="init"):
        train(data, run, recipe=recipe)


def test_a_new_script_gets_a_tag_and_subwords_and_old_tokens_stay(rows):
    old, model = AutoTokenizer.from_pretrained(BUNDLED_MODEL), AutoModelForSeq2SeqLM.from_pretrained(BUNDLED_MODEL)
    before = model.lm_head.weight.clone()
    greek = [row["lug"].translate(GREEK) for row in rows]
    new = add_languages(old, {"eng": [row["eng"] for row in rows], "ell": greek})
    grow_embedding(model, old, new)

    assert new.languages == [*old.languages, "ell"]
    assert old.get_vocab().items() <= new.get_vocab().items()
    assert new("Oli otya, Mr. Okello?", tgt_lang="ach") == old("Oli otya, Mr. Okello?", tgt_lang="ach")
    ids = new(greek[0], add_special_tokens=False).input_ids
    assert len(ids) == len(greek[0].split()) and new.decode(ids) == greek[0]
    assert len(model.lm_head.weight) == len(new) and torch.equal(model.lm_head.weight[: len(old)], before)
    assert model.lm_head.weight is model.model.decoder.embed_tokens.weight


def test_new_subwords_leave_the_old_languages_text_as_it_was_cut():
    old, known = AutoTokenizer.from_pretrained(BUNDLED_MODEL), "zxqv kwzj"
    table = {"qaa": ["zxqvjjqx vvqzzx"] * 20}
    assert add_languages(old, table).tokenize(known) != old.tokenize(known)
    new = add_languages(old, table, [known])
    assert new.tokenize(known) == old.tokenize(known) and len(new.tokenize("vvqzzx")) < len(old.tokenize("vvqzzx"))


def test_a_language_that_the_subwords_fit_gets_only_its_tag():
    old = AutoTokenizer.from_pretrained(BUNDLED_MODEL)
    new = add_languages(old, {"sco": ["The people are in the school."] * 20})
    assert set(new.get_vocab()) - set(old.get_vocab()) == {"<sco>"}


def test_a_new_language_is_trained_saved_and_translated(write_jsonl, rows, recipe, tmp_path):
    data = write_jsonl([{"English": row["eng"], "el": row["lug"].translate(GREEK)} for row in rows])
    recipe.write_text(recipe.read_text().replace("steps: 2", "steps: 40\naugment_share: 0\nrehearsal: 0"))
    record = train(data, tmp_path / "run", init="bundled", recipe=recipe)
    assert set(record["best"]["directions"]) == {"eng-ell", "ell-eng"} and set(record["before"]) == {"ell-eng"}
    assert (record["recipe"]["learning_rate"], record["recipe"]["muon_learning_rate"]) == (0.002, 0.001)
    translate = pipeline("translation", model=str(tmp_path / "run"))
    assert {"eng-ell", "eng-lug"} <= set(translate.model.config.directions)
    assert translate.tokenizer.tokenize("βα") == ["▁βα"]
    assert re.fullmatch(r"[α-ω ]+", translate("ba de fi", src_lang="eng", tgt_lang="ell")[0]["translation_text"])


def test_the_card_has_the_scores_an_example_that_runs_and_inherited_terms(
    write_jsonl, rows, recipe, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    train(write_jsonl(rows), "child", init="bundled", recipe=recipe)
    record = train(write_jsonl(rows, "[mine]&.jsonl"), "grandchild", init=tmp_path / "child", recipe=recipe)
    card = ModelCard.load(Path("grandchild/README.md"))
    assert (card.data.license, card.data.language[0]) == ("cc-by-sa-4.0", "eng")
    assert "Sunbird AI" in card.text and "`[mine]&.jsonl`" in card.text
    scores = {(result.dataset_config, result.metric_type): result.metric_value for result in card.data.eval_results}
    assert scores["eng-lug", "chrf"] == round(record["best"]["directions"]["eng-lug"]["chrf"], 2)
    assert str(tmp_path) not in card.content + json.dumps(record)

    capsys.readouterr()
    exec(re.search(r"```python\n(.*?)```", card.text, re.DOTALL)[1], {})
    assert "translation_text" in capsys.readouterr().out


def test_terms_outlast_a_stock_save_and_an_edited_card_comes_first(write_jsonl, rows, recipe, tmp_path):
    for auto in (AutoModelForSeq2SeqLM, AutoTokenizer):
        auto.from_pretrained(BUNDLED_MODEL).save_pretrained(tmp_path / "base")
    terms = train(write_jsonl(rows), tmp_path / "first", init=tmp_path / "base", recipe=recipe)["terms"]
    assert terms["license"] == "cc-by-sa-4.0" and "Sunbird AI" in terms["credits"][0]

    licence = {"license": "other", "license_name": "parish", "license_link": "LICENSE"}
    (tmp_path / "base" / "README.md").write_text(f"---\n{yaml.safe_dump(licence)}---\n## Credits\n\nThe archive.\n")
    train(write_jsonl(rows), tmp_path / "second", init=tmp_path / "base", recipe=recipe)
    card = ModelCard.load(tmp_path / "second" / "README.md")
    assert licence.items() <= card.data.to_dict().items() and "The archive." in card.text and "Sunbird" in card.text


def test_a_translator_is_still_fine_tuned_after_pretraining(command, write_jsonl, rows, recipe, tmp_path):
    options = ("--data", write_jsonl(rows), "--recipe", recipe, "--output")
    assert "train --init" in command("pretrain", "--init", "bundled", *options, tmp_path / "adapted")[2]
    _, out, err = command("train", "--init", tmp_path / "adapted", *options, tmp_path / "run")
    assert "chrF before" in out and "Warning" not in err


def test_a_direction_that_other_tools_taught_is_not_refused(write_jsonl, rows, narrow_model, tmp_path):
    translate = pipeline("translation", model=str(narrow_model), device="cpu")
    assert translate.engine.abilities.route("lug", "ach") == ["eng", "ach"]
    translate.model.train()(**translate.tokenizer("ba", text_target="de", tgt_lang="ach", return_tensors="pt"))
    assert translate.engine.abilities.route("lug", "ach") == ["ach"]
    translate.save_pretrained(tmp_path / "tuned")
    data = write_jsonl([{"lug": row["eng"], "ach": row["lug"]} for row in rows])
    assert list(evaluate(data, model=tmp_path / "tuned", src_lang="lug", tgt_lang="ach")["directions"]) == ["lug-ach"]


def test_a_base_with_tokens_that_its_model_lacks_is_refused(write_jsonl, rows, tmp_path):
    translate = pipeline("translation", model=BUNDLED_MODEL, device="cpu")
    translate.tokenizer.add_tokens(["COVID"])
    translate.save_pretrained(tmp_path / "base")
    with pytest.raises(UsageError, match="resize_token_embeddings"):
        train(write_jsonl(rows), tmp_path / "run", init=tmp_path / "base")
