"""A direction that was trained goes through English if the config says that dev prefers it."""

import json
import shutil

import pytest
from sacrebleu import corpus_chrf
from transformers import pipeline

from salt_transformer import BUNDLED_MODEL, Translator, train
from salt_transformer.data.directions import Direction
from salt_transformer.evaluation.routes import score_routes

ACHOLI = ["Lutino tye ka cito i gang kwan.", "Lupur pito muranga ka kot ocako cwer.", "Ot yat tye kwene?"]
LUGANDA = ["Abaana bagenda ku ssomero.", "Abalimi basimba ebijanjaalo ng'enkuba etandise.", "Eddwaliro liri ludda wa?"]
THROUGH = "Translated through English."


@pytest.fixture(scope="module")
def routed(tmp_path_factory):
    folder = shutil.copytree(BUNDLED_MODEL, tmp_path_factory.mktemp("routed") / "model")
    config = json.loads((folder / "config.json").read_bytes()) | {"through_english": ["ach-lug", "teo-lug"]}
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def texts(translator, sources, source, target):
    return [result.text for result in translator.translate(sources, target, source)]


def test_only_a_listed_direction_takes_two_translations(routed):
    translator = Translator(routed)
    results = translator.translate(ACHOLI, "lug", "ach")
    assert [it.text for it in results] == texts(translator, texts(translator, ACHOLI, "ach", "eng"), "eng", "lug")
    assert all(THROUGH in it.notes for it in results)
    assert not any(THROUGH in it.notes for it in translator.translate(LUGANDA, "ach", "lug"))


def test_a_sentence_with_a_glossarys_term_goes_directly_and_gets_it(routed, write_jsonl):
    translator = Translator(routed, glossary=write_jsonl([{"ach": "muranga", "lug": "kawo"}]))
    results = translator.translate(ACHOLI, "lug", "ach")
    assert [THROUGH in it.notes for it in results] == [True, False, True] and "kawo" in results[1].text


def test_both_routes_are_scored_whatever_the_config_says(routed):
    way, translator = Direction("ach", "lug"), Translator(routed)
    pairs = list(zip(ACHOLI, LUGANDA, strict=True))
    scores = score_routes(translator.engine, {way: pairs, Direction("eng", "lug"): pairs})
    assert list(scores) == [way] and scores[way].directly != scores[way].through_english
    assert scores[way].through_english == corpus_chrf(texts(translator, ACHOLI, *way), [LUGANDA]).score


def test_pairs_that_are_fine_tuned_on_go_directly(routed, write_jsonl, tmp_path):
    data = write_jsonl([{"ach": f"{ACHOLI[0]} {number}", "lug": f"{LUGANDA[0]} {number}"} for number in range(40)])
    (recipe := tmp_path / "recipe.yaml").write_text("{steps: 1, rehearsal: 0, dev_pairs: 2}")
    train(data, tmp_path / "run", init=routed, recipe=recipe)
    assert Translator(tmp_path / "run").engine.abilities.through_english == ["teo-lug"]


def test_every_pair_goes_directly_once_another_tool_has_trained_it(routed):
    translate = pipeline("translation", model=str(routed), device="cpu")
    assert translate.engine.abilities.route("ach", "lug") == ["eng", "lug"]
    translate.model.train()(**translate.tokenizer("ba", text_target="de", tgt_lang="lug", return_tensors="pt"))
    assert translate.engine.abilities.route("ach", "lug") == ["lug"]
