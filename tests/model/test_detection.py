"""Detection, on invented languages."""

from random import Random

from salt_transformer import Translator, train
from salt_transformer.model.detection import Detector

SYLLABLES = {"qaa": "ba di ku", "qab": "bi du ka", "qac": "bu da ki", "qad": "ab id uk", "qae": "ib ud ak"}


def words(language, count, seed=0):
    random = Random(seed)
    return ["".join(random.choices(SYLLABLES[language].split(), k=4)) for _ in range(count)]


def test_a_sentence_may_mix_two_languages_but_not_pick_its_words_from_all():
    detector = Detector.learn({code: [" ".join(words(code, 5, seed)) for seed in range(200)] for code in SYLLABLES})
    two = " ".join(words("qaa", 7, -1) + words("qab", 3, -1))
    five = " ".join(word for code in SYLLABLES for word in words(code, 2, -1))
    assert detector.detect([two, five]) == ["qaa", None]


def test_a_word_that_opens_a_quote_is_no_name():
    detector = Detector.learn({"eng": ['She said, "Hello there."', "He said, “Hello.”", "We met Okello."]})
    assert detector.ordinary(["Hello", "Okello"]) == {"Hello"}


def test_no_word_of_a_large_corpus_is_taken_for_a_name(write_jsonl, write_recipe, tmp_path):
    rare = ["goat", "hoe", "millet", "kettle"]
    rows = [{"eng": f"we saw {number}", "lug": f"twalaba {number}"} for number in range(20_000)]
    rows += [{"eng": f"we saw a {word}", "lug": f"twalaba {word}"} for word in rare]
    write_jsonl([{"eng": "we saw", "lug": "twalaba"}], "data/dev.jsonl")
    train(write_jsonl(rows, "data/train.jsonl").parent, tmp_path / "run", recipe=write_recipe(steps=1, augment_share=0))
    detector = Translator(tmp_path / "run", engine="torch").engine.detector
    assert len(detector.ordinary([word.capitalize() for word in rare])) == len(rare)


def test_a_sentence_in_the_target_is_left_although_a_close_relative_has_all_its_words():
    texts = {code: [" ".join(words(code, 5, seed)) for seed in range(200)] for code in SYLLABLES}
    texts["qaf"] = texts["qaa"][:160] + texts["qab"][:40]
    detector = Detector.learn(texts)
    own, relative = (" ".join(words("qaa", 6, -1) + words("qab", count, -1)) for count in (0, 3))
    assert detector.sources([own, relative], ["qaa", "qaa"], [0, 1]) == ["qaa", "qaf"]
    assert detector.sources([own], ["qaf"], [0]) == ["qaa"]
