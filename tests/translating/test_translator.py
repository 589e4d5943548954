"""`Translator`: its results, the languages that it finds, and the hypothesis that it chooses."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from salt_transformer import BUNDLED_MODEL, Translator, load_corpus, train
from salt_transformer.model.abilities import Abilities
from salt_transformer.model.choosing import BACK_WEIGHTS, translate_and_choose
from salt_transformer.model.confidence import calibrate
from salt_transformer.model.detection import Detector
from salt_transformer.model.engine import Engine, Hypothesis, Request
from salt_transformer.model.errors import UsageError
from salt_transformer.model.reading import Reading

ENGLISH, LUGANDA = "Please do not drink this water.", "Abaana bagenda ku ssomero buli lunaku."
LACKED = ["Bonjour à tous.", "Привет", "我们今天种了很多豆子。", "الأطفال يذهبون إلى المدرسة"]


def test_a_result_has_its_language_and_confidence(translator):
    [result] = translator.translate(["The children are going to school."], tgt_lang="Luganda")
    assert (result.text.split()[0], result.src_lang, result.notes) == ("Abaana", "eng", [])
    [hard] = translator.translate("The carburettor outflanks amortisation.", "lug", "eng")
    assert 0 < hard.confidence < result.confidence < 1
    assert translator.detect([LUGANDA, *LACKED, "25,000"]) == ["lug", None, None, None, None, None]


def test_the_target_language_and_lacked_ones_come_back_with_a_note(translator, translate):
    texts = [ENGLISH, *LACKED]
    results = translator.translate(texts, "eng")
    assert [result.text for result in results] == texts and all(result.notes for result in results)
    assert [(result.src_lang, result.confidence) for result in results] == [("eng", 1), *[(None, 0)] * len(LACKED)]
    assert translator.translate(ENGLISH, "eng", src_lang="lug")[0].notes == []
    with pytest.warns(UserWarning, match="already in eng"):
        assert translate(ENGLISH, tgt_lang="eng") == [{"translation_text": ENGLISH}]


def test_short_text_leans_on_its_document_and_mixed_text_is_translated(translator):
    [alone], [within] = (translator.passages([text], "eng") for text in ("Water", f"{ENGLISH}\nWater\n{ENGLISH}"))
    assert alone.sentences[0].notes == [] and within.sentences[1].notes
    for target, source in {"eng": "lug", "lug": "eng"}.items():
        [mixed] = translator.translate(f"{LUGANDA[:-1]} because their teachers want them there.", target)
        assert (mixed.src_lang, mixed.notes) == (source, [])


def test_dev_is_detected(translator, salt_folder):
    for language, texts in load_corpus(salt_folder)["dev"].to_dict().items():
        assert translator.detect(texts).count(language) >= 0.98 * len(texts)


def test_a_folder_without_the_statistics_still_translates(tmp_path):
    folder = shutil.copytree(BUNDLED_MODEL, tmp_path / "model", ignore=shutil.ignore_patterns("languages.*"))
    [result] = Translator(folder).translate("The children are going to school.", "lug")
    assert result.text.startswith("Abaana") and result.src_lang is None
    with pytest.raises(UsageError, match="no statistics"):
        Translator(folder).detect("Oli otya?")


def test_training_stores_what_detection_and_confidence_need(write_jsonl, write_recipe, reversed_rows, tmp_path):
    rows = [row | {"qab": row["qab"].translate(str.maketrans("aeiou", "αειου"))} for row in reversed_rows(99)]
    train(write_jsonl(rows), tmp_path / "run", init="bundled", recipe=write_recipe(steps=1))
    assert Translator(tmp_path / "run").detect([*rows[0].values(), LUGANDA]) == ["qaa", "qab", "lug"]
    train(write_jsonl(rows), tmp_path / "scratch", recipe=write_recipe(steps=1))
    curves = json.loads((tmp_path / "scratch" / "config.json").read_bytes())["confidence"]
    assert curves.keys() == {"forward", "both", "worded"}


def test_calibration_is_logistic_regression():
    random = np.random.default_rng(0)
    scores = -3 * random.random(5000)
    right = random.random(5000) < 1 / (1 + np.exp(-2 * scores - 3))
    stock = LogisticRegression(C=1e6).fit(scores[:, None], right)
    expected = [stock.coef_.item(), stock.intercept_.item()]
    assert calibrate(scores, 100 * right, "both") == pytest.approx(expected, abs=0.05)


class Scripted(Engine):
    abilities, generation = Abilities(["eng", "lug", "ach"], ["eng-lug", "lug-eng", "eng-ach"]), {"num_beams": 2}
    forward, back = {"fluent": -0.5, "faithful": -0.6, "hopeless": -9}, {"fluent": -3, "faithful": -1, "hopeless": 0}

    def __init__(self):
        self.scored = []

    def fits(self, sentence):
        return True

    def translate(self, requests, count=1, **search):
        return [[Hypothesis(*item) for item in self.forward.items()][:count] for _ in requests]

    def token_counts(self, words):
        return [1] * len(words)

    def token_scores(self, requests, translations):
        self.scored += zip(requests, translations, strict=True)
        return [[self.back[request.text]] for request in requests]


def test_the_hypothesis_that_explains_the_source_is_chosen_where_the_model_can_judge():
    engine, requests = Scripted(), [Request("a", "eng", "lug"), Request("b", "eng", "ach"), Request("c", None, "lug")]
    best = max(engine.forward, key=lambda text: engine.forward[text] + BACK_WEIGHTS["both"] * engine.back[text])
    assert [choice.text for choice in translate_and_choose(engine, requests, True)] == [best, "fluent", "fluent"]
    assert engine.scored == [(Request(text, "lug", "eng"), "a") for text in ("fluent", "faithful")]
    assert translate_and_choose(engine, requests, True, num_beams=1)[0].text == "fluent" != best


@pytest.mark.parametrize(
    ("word", "is_copied"),
    [("water", False), ("insulin", True), ("bus", True), ("Water", True), ("okello", True)],
    ids=["frequent", "rare", "borrowed", "capitalised", "a name"],
)
def test_a_copy_wins_unless_it_is_of_a_frequent_word_that_the_target_lacks(word, is_copied):
    engine = Scripted()
    texts = {"eng": ["the water", "the insulin", "the bus", "the Okello"] * 5, "lug": ["mu bus"] * 20}
    engine.reading = Reading(detector=Detector.learn(texts))
    engine.token_counts = lambda words: [3 if word == "insulin" else 1 for word in words]
    engine.forward, engine.back = {f"mu {word}": -0.5, "mu kintu": -0.6}, {f"mu {word}": -1, "mu kintu": -1.2}
    [choice] = translate_and_choose(engine, [Request(f"in {word}", "eng", "lug")], True)
    assert choice.text == (f"mu {word}" if is_copied else "mu kintu")


def test_threads_get_the_serial_results(translator):
    targets = ["lug", "ach", "teo", "lgg", "nyn"] * 2
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda target: translator.translate(ENGLISH, target), targets))
    assert results == [translator.translate(ENGLISH, target) for target in targets]


@pytest.mark.parametrize(
    "imports",
    [
        "import salt_transformer, sys; assert 'torch' not in sys.modules; import transformers",
        "import transformers, salt_transformer",
        "import salt_transformer.model.attention, transformers",
    ],
)
def test_the_auto_classes_are_registered_in_any_order_of_imports(imports):
    check = "assert type(transformers.AutoConfig.from_pretrained(salt_transformer.BUNDLED_MODEL)).model_type == 'salt'"
    subprocess.run([sys.executable, "-c", f"{imports}; {check}"], check=True, stdin=subprocess.DEVNULL)
