"""Text in one language: back-translated by the model so far, or translated by a teacher."""

import json

import pytest
import torch
from safetensors.torch import load_file

from salt_transformer import load_corpus, train
from salt_transformer.data.directions import Direction
from salt_transformer.model.abilities import Abilities
from salt_transformer.model.engine import Hypothesis
from salt_transformer.model.errors import UsageError
from salt_transformer.training import back_translation, teaching
from salt_transformer.training.loop.schedule import Schedule
from salt_transformer.training.preparing.monolingual import translate_share, without
from salt_transformer.training.preparing.pairs import PairDataset
from salt_transformer.training.recipe import Recipe

INTO, BACK = Direction("eng", "lug"), Direction("lug", "eng")
ENGLISH = [
    f"{who} {does} {what}."
    for who in ("The teacher", "My mother", "The farmer", "Our leader", "The doctor")
    for does in ("wants", "bought", "sells", "needs")
    for what in ("water", "food", "a house", "books", "a cow")
]


def rows_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def same_weights(*runs):
    torch.testing.assert_close(*(load_file(run / "model.safetensors") for run in runs), atol=0, rtol=0)


@pytest.fixture
def english(tmp_path):
    (path := tmp_path / "news.eng.txt").write_text("\n".join(ENGLISH))
    return path


def test_made_pairs_go_only_towards_the_real_side_and_leave_people_their_share(tokenizer):
    made = {INTO: [("fi", "go")] * 90}
    pairs = PairDataset({"eng": ["ba"] * 5, "lug": ["de"] * 5}, [INTO, BACK], tokenizer, 50, back_translated=made)
    pairs.weigh(Recipe(made_share=0.75))
    texts = [tuple(tokenizer.batch_decode(list(row.values()), skip_special_tokens=True)) for row in pairs]
    assert {pair: texts.count(pair) for pair in texts} == {("ba", "de"): 15, ("de", "ba"): 15, ("fi", "go"): 90}
    assert [tokenizer.bos_token_id in row["input_ids"] for row in pairs] == ["go" in pair for pair in texts]
    assert [len(row["input_ids"]) for row in pairs] == pairs.lengths[:, 0].tolist()


def test_pairs_that_are_thinned_count_for_less_beside_made_ones(tokenizer):
    table = {"eng": ["ba"] * 20, "lug": ["de"] * 20, "ach": ["ku"] * 20}
    directions = [INTO, Direction("lug", "ach"), Direction("ach", "lug")]
    pairs = PairDataset(table, directions, tokenizer, 50, back_translated={INTO: [("fi", "go")] * 72})
    pairs.weigh(Recipe(made_share=0.5, non_english_share=0.1))
    made = sum(tokenizer.bos_token_id in row["input_ids"] for row in pairs)
    assert made == 72 and made / len(pairs) == pytest.approx(0.5, abs=0.01)


def test_a_copy_and_a_sentence_that_does_not_come_back_are_left_out():
    class Dictionary:
        abilities = Abilities(["eng", "lug"])
        words = {"rain": "enkuba", "enkuba": "rain", "water": "amazzi", "amazzi": "water", "cow": "amazzi"}

        def fits(self, sentence, stretch):
            return True

        def translate(self, requests, **search):
            return [[Hypothesis(self.words.get(request.text, request.text), 0)] for request in requests]

    kept = translate_share(Dictionary(), INTO, ["rain", "cow", "Gulu", "water"], 0.7)
    assert kept == [("rain", "enkuba"), ("water", "amazzi")]


def test_a_sentence_of_the_corpus_is_translated_only_if_a_language_lacks_it():
    train = {"eng": ["Rain fell.", "Cows graze."], "lug": ["a", "b"], "ach": ["c", ""]}
    texts, held_out = {"eng": ["rain fell", "Cows graze.", "Held out", "New."]}, [{"eng": ["HELD OUT!"]}]
    assert without(texts, train, held_out, [INTO, Direction("eng", "ach")]) == {"eng": ["Cows graze.", "New."]}


@pytest.mark.parametrize("stop_before", [4, 6])  # the step at which it pauses to translate, and one after
def test_a_stopped_run_ends_as_an_unbroken_one_and_never_trains_on_dev(
    stop_before, write_jsonl, write_recipe, reversed_rows, tmp_path, monkeypatch
):
    rows = reversed_rows(400)
    data, recipe = write_jsonl(rows[:200]), write_recipe(steps=12, back_translations=2, batch_tokens=4000)
    (text := tmp_path / "more.qab.txt").write_text("\n".join(row["qab"] for row in rows))
    record = train(data, tmp_path / "a", recipe=recipe, monolingual=text)
    made = [rows_of(tmp_path / "a" / "private" / f"back-translated-{step}.jsonl") for step in (4, 8)]
    assert record["data"]["back_translated_pairs"] == len(made[1]) > 20 and made[0] != made[1]
    assert {tuple(row) for row in made[1]} == {("qaa", "qab")}
    assert {row["qab"] for row in made[0] + made[1]} <= {row["qab"] for row in rows[200:]}

    def stop(self, args, state, *rest, **kwargs):
        if state.global_step + 1 == stop_before:
            self.stop.set()

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Schedule, "on_step_begin", stop)
        train(data, tmp_path / "b", recipe=recipe, monolingual=text)
    with pytest.raises(UsageError, match="other --monolingual text"):
        train(data, tmp_path / "b", recipe=recipe)
    assert train(data, tmp_path / "b", recipe=recipe, monolingual=text)["history"] == record["history"]
    same_weights(tmp_path / "a", tmp_path / "b")
    longer = write_recipe(steps=18, back_translations=2, batch_tokens=4000)
    assert train(data, tmp_path / "b", recipe=longer, monolingual=text)["steps"] == 18


def test_a_base_that_knows_the_languages_translates_before_the_first_step(english, write_jsonl, translator, tmp_path):
    data = write_jsonl([{"eng": f"Good day {number}", "lug": f"Olunaku olulungi {number}"} for number in range(40)])
    (recipe := tmp_path / "recipe.yaml").write_text("{steps: 2, rehearsal: 0, back_translations: 1, dev_pairs: 2}")
    train(data, tmp_path / "run", init="bundled", recipe=recipe, monolingual=english)
    made = load_corpus(tmp_path / "run" / "private" / "back-translated-0.jsonl")["train"]
    assert set(made["eng"]) <= set(ENGLISH) and translator.detect(list(made["lug"])).count("lug") > 0.8 * len(made) > 10


def test_a_word_that_peoples_pairs_contradict_is_not_taught(english, write_jsonl, tmp_path, monkeypatch):
    def misreading(engine, way, sentences, least):  # water as pigs, and each other word as itself backwards
        return [
            (text, " ".join(word[::-1] for word in text.split()).replace(".retaw", "embizzi")) for text in sentences
        ]

    monkeypatch.setattr(back_translation, "translate_share", misreading)
    data = write_jsonl([{"eng": f"Fetch water {number}", "lug": f"Kima amazzi {number}"} for number in range(40)])
    (recipe := tmp_path / "recipe.yaml").write_text("{steps: 3, rehearsal: 0, back_translations: 1, dev_pairs: 2}")
    train(data, tmp_path / "run", init="bundled", recipe=recipe, monolingual=english)
    made = rows_of(tmp_path / "run" / "private" / "back-translated-0.jsonl")
    assert len(made) > 20 and not any("water" in row["eng"] for row in made)


def test_a_teacher_needs_no_pairs_and_does_not_start_again(command, english, write_recipe, tmp_path, monkeypatch):
    recipe, shares = write_recipe(), []
    arguments = ["train", "--teacher", "bundled", "--monolingual", english, "--languages", "eng,lug,ach"]
    arguments += ["--recipe", recipe, "--output"]
    assert command(*arguments, tmp_path / "a")[0] == 0
    config = json.loads((tmp_path / "a" / "config.json").read_text())
    assert set(config["directions"]) == {"eng-lug", "lug-eng", "eng-ach", "ach-eng"}
    assert "translated by `bundled`" in (tmp_path / "a" / "README.md").read_text()

    def dying(engine, way, *rest):
        shares.append(way.target)
        if len(shares) == 2:
            raise KeyboardInterrupt
        return translate_share(engine, way, *rest)

    monkeypatch.setattr(teaching, "translate_share", dying)
    monkeypatch.setattr(teaching, "SAVING_SECONDS", 0)
    assert command(*arguments, tmp_path / "b")[0] == 130
    status, _, error = command(*[part if part != "eng,lug,ach" else "eng,teo" for part in arguments], tmp_path / "b")
    assert status == 2 and "other languages" in error
    assert command(*arguments, tmp_path / "b")[0] == 0
    assert shares == ["lug", "ach", "ach"]
    same_weights(tmp_path / "a", tmp_path / "b")


def test_with_data_the_teachers_pairs_are_never_dev(english, write_jsonl, write_recipe, tmp_path):
    data = write_jsonl([{"eng": f"Good day {number}", "lug": f"Olunaku olulungi {number}"} for number in range(40)])
    record = train(data, tmp_path / "run", recipe=write_recipe(dev_pairs=600), monolingual=english, teacher="bundled")
    corpus, taught = load_corpus(data), rows_of(tmp_path / "run" / "private" / "taught.jsonl")
    assert record["data"]["dev_pairs"] == 2 * len(corpus["dev"])
    assert record["data"]["pairs"] == 2 * (len(corpus["train"]) + len(taught))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("news.txt", {}, "by its language"),
        ("news.lug.csv", {}, "plain text"),
        ("news.lug.txt", {}, "both to and from"),
        ("news.qaa.txt", {"teacher": "bundled"}, "does not translate qaa into qab"),
        ("news.qaa.txt", {"teacher": "bundled", "monolingual": None}, "needs text"),
        ("news.qaa.txt", {"monolingual": "missing.qaa.txt"}, "no file"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_folder(name, options, message, write_jsonl, reversed_rows, tmp_path):
    (text := tmp_path / name).write_text("ba ba ba ba ba ba ba ba ba")
    with pytest.raises(UsageError, match=message):
        train(write_jsonl(reversed_rows(50)), tmp_path / "run", **{"monolingual": text} | options)
    assert not (tmp_path / "run").exists()
