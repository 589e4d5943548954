"""Counts of the training pairs' words help to choose a hypothesis."""

import json
import math
import shutil
from itertools import permutations
from random import Random
from statistics import fmean

import numpy as np
import pytest
from transformers import AutoTokenizer, pipeline

from salt_transformer import BUNDLED_MODEL, Translator, export, train
from salt_transformer.data.directions import Direction
from salt_transformer.model.choosing import Choice
from salt_transformer.model.errors import UsageError
from salt_transformer.model.finishing import finish_all
from salt_transformer.model.sentence import Sentence
from salt_transformer.model.wording import (
    COPIED,
    LINK_WEIGHT,
    PHRASE_WEIGHT,
    UNLINKED,
    WORDING_FILE,
    Wording,
    WordLinks,
    joint,
    phrase_hashes,
    word_hashes,
)
from salt_transformer.training.preparing.wording import learn_wording

WORDS = {"cat": "kkapa", "dog": "mbwa", "goat": "mbuzi", "sees": "eraba", "bites": "eruma", "water": "amazzi"}
BOTH_WAYS = [Direction("eng", "lug"), Direction("lug", "eng")]


def table(words=WORDS, seed=0):
    rows = [Random(seed + number).sample(sorted(words), 3) for number in range(60)]
    return {"eng": [" ".join(row) for row in rows], "lug": [" ".join(map(words.get, row)) for row in rows]}


def hashes(text):
    return np.array(word_hashes(text), np.uint32)


def runs(text):
    words = ["start", "start", *text.split(), "end"]
    return [tuple(words[stop - size : stop]) for stop in range(3, len(words) + 1) for size in (1, 2, 3)]


@pytest.mark.parametrize("source", ["eng", "lug"])
def test_merits_follow_the_formula(source):
    random, columns = Random(0), table()
    pairs = {(a, b): (random.randrange(16) / 16, random.randrange(16) / 16) for a in WORDS for b in WORDS.values()}
    keys = np.concatenate([joint(hashes(a), hashes(b)) for a, b in pairs])
    links = WordLinks.of(keys, np.array(list(pairs.values())))
    wording = Wording({"eng-lug": links}, learn_wording(columns, BOTH_WAYS).phrases)
    chance = {pair: both[0] for pair, both in pairs.items()} | {pair[::-1]: both[1] for pair, both in pairs.items()}

    def explained(words, by):
        return fmean(math.log(UNLINKED + max(chance.get((a, b), COPIED * (a == b)) for a in by)) for b in words)

    [target] = columns.keys() - {source}
    text = f"{columns[source][0]} Okello"
    translations = [*columns[target][:4], "Okello", f"{columns[target][0]} strange {columns[target][1]}"]
    expected = []
    for translation in translations:
        given, written = text.split(), translation.split()
        seen = [sum(run in runs(other) for other in set(columns[target])) > 1 for run in runs(translation)]
        linked = explained(written, given) + explained(given, written)
        expected.append(LINK_WEIGHT * linked + PHRASE_WEIGHT * 3 * (fmean(seen) - 1))
    assert wording.merits(text, translations, source, target) == pytest.approx(expected)


def test_a_wrong_missing_or_added_word_loses_however_the_text_is_typed():
    wording = learn_wording(table(), BOTH_WAYS)
    rivals = ["cat bites goat", "cat bites dog", "cat bites", "cat bites goat water", "", "?!"]
    merits = wording.merits("kkapa eruma mbuzi", rivals, "lug", "eng")
    assert merits[0] > max(merits[1:])
    assert wording.merits("KKAPA, eruma “mbuzi”.", [text.title() for text in rivals], "lug", "eng") == merits
    assert word_hashes("n'ebbaluwa é 12") == word_hashes("Nꞌebbaluwa e\u0301 0772")


def test_each_word_is_tied_to_its_translation_whichever_is_the_source():
    wording, english, luganda = learn_wording(table(), BOTH_WAYS), ["Dog,", "water", "?"], ["n'amazzi", "kkapa", "mbwa"]
    ties = wording.ties(english, luganda, "eng", "lug")
    assert np.argwhere(ties > 0.5).tolist() == [[0, 2], [1, 0]]
    assert np.array_equal(wording.ties(luganda, english, "lug", "eng"), ties.T)


def test_nothing_that_only_one_sentence_has_is_stored_as_a_phrase():
    columns, secret = table(), "Auma owes Auma owes money"
    columns = {"eng": [*columns["eng"], secret, secret.upper()], "lug": [*columns["lug"], "a", "b"]}
    stored = learn_wording(columns, BOTH_WAYS).phrases["eng"]
    assert np.isin(phrase_hashes([word_hashes(secret)]), stored).sum() == 1  # that it ends


def test_new_pairs_add_to_a_base_and_leave_it_unchanged():
    base = learn_wording(table(), BOTH_WAYS)
    before = base.merits("mbwa", ["dog", "cow"], "lug", "eng"), base.merits("nte", ["dog", "cow"], "lug", "eng")
    grown = learn_wording(table({"cow": "nte", "eats": "erya", "grass": "omuddo", "hay": "essubi"}), BOTH_WAYS, base)
    assert [np.argmax(grown.merits(word, ["dog", "cow"], "lug", "eng")) for word in ("mbwa", "nte")] == [0, 1]
    assert before == tuple(base.merits(word, ["dog", "cow"], "lug", "eng") for word in ("mbwa", "nte"))


def test_only_directions_with_english_are_linked_if_there_are_any():
    columns = table() | {"ach": table()["lug"]}
    every = [Direction(*pair) for pair in permutations(columns, 2)]
    assert learn_wording(columns, every).links.keys() == {"ach-eng", "eng-lug"}
    assert learn_wording(columns, [Direction("lug", "ach")]).links.keys() == {"ach-lug"}
    assert learn_wording(columns, []) is None
    assert learn_wording({"eng": ["a", ""], "lug": ["", "?"]}, BOTH_WAYS) is None


@pytest.fixture
def bare(tmp_path):
    return shutil.copytree(BUNDLED_MODEL, tmp_path / "bare", ignore=shutil.ignore_patterns(WORDING_FILE))


def test_a_mark_follows_the_links_where_the_model_has_no_opinion(bare, monkeypatch):
    engine = Translator(bare).flow.engine
    engine.wording = learn_wording(table(), BOTH_WAYS)
    monkeypatch.setattr(engine, "word_scores", lambda requests, rows: [[0.0] * len(row) for row in rows])
    sentence = Sentence("<b>dog</b> sees goat", engine.reading, "eng", "lug")
    assert finish_all(engine, [(sentence, Choice("mbuzi eraba mbwa", 1.0))])[0].text == "mbuzi eraba <b>mbwa</b>"


def test_it_sways_the_choice_on_every_engine_and_survives_saving(bare, tmp_path):
    text = "Abalimi baafuna amakungula amalungi omwaka oguwedde."
    [(sentence, choice)] = (flow := Translator(bare).flow).read([Sentence(text, flow.engine.reading, "lug", "eng")])
    wanted = next(other for other in choice.others if word_hashes(other) != word_hashes(choice.text))
    taught = {"lug": [text] * 20, "eng": [f"{start} {wanted} {end}" for start, end in [("", "x"), ("y", "")] * 10]}
    tokenizer = AutoTokenizer.from_pretrained(bare)
    tokenizer.wording = learn_wording(taught, BOTH_WAYS)
    tokenizer.save_pretrained(bare)
    found = {
        Translator(bare).translate([text], "eng")[0].text,
        Translator(export(tmp_path / "export", model=bare)).translate([text], "eng")[0].text,
        pipeline("translation", model=str(bare))(text, tgt_lang="eng")[0]["translation_text"],
    }
    assert found == {wanted} != {choice.text}

    (bare / WORDING_FILE).write_bytes(b"cut short")
    with pytest.raises(UsageError, match=f"{WORDING_FILE} .* damaged"):
        Translator(bare)


def test_fine_tuning_counts_no_direction_that_the_base_learnt_without_counts(bare, write_jsonl, write_recipe, tmp_path):
    rows = [
        {"eng": f"{a} {n}", "lug": f"{b} {n}", "qaa": b[::-1]}
        for n, (a, b) in enumerate(zip(*table().values(), strict=True))
    ]
    train(write_jsonl(rows), tmp_path / "run", init=bare, recipe=write_recipe(steps=1, rehearsal=0))
    assert Wording.load(tmp_path / "run" / WORDING_FILE).links.keys() == {"eng-qaa"}
    assert json.loads((tmp_path / "run" / "config.json").read_bytes())["confidence"].keys() >= {"both", "worded"}
