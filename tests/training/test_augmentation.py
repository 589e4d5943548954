"""On an invented language, whose right translation of any sentence is known."""

import re
from itertools import repeat
from random import Random

import numpy as np
import pytest

from salt_transformer.data.directions import Direction
from salt_transformer.training.loop.batching import TokenBatchSampler
from salt_transformer.training.preparing.augmentation import Augmenter
from salt_transformer.training.preparing.lexicon import Words, translations
from salt_transformer.training.preparing.pairs import PairDataset
from salt_transformer.training.preparing.varied_pairs import VariedPairs
from salt_transformer.training.preparing.vocabulary import sample_texts, train_tokenizer
from salt_transformer.training.recipe import Recipe

DICTIONARY = {f"{a}{b}{c}": f"{c}{b}{a}w" for a in "bdfgklmn" for b in "aeiou" for c in "prst"}
NAMES = ["Gulu", "Akello", "Mbale", "Okot"]
DIRECTIONS = [Direction("qaa", "qab"), Direction("qab", "qaa")]


def translated(words):
    return [DICTIONARY.get(word, word) for word in words]


@pytest.fixture(scope="module")
def table():
    random = Random(0)
    rows = [random.sample(list(DICTIONARY), 4) + random.sample(NAMES, row % 5 == 0) for row in range(600)]
    return {"qaa": [" ".join(row) + "." for row in rows], "qab": [" ".join(translated(row)) + "." for row in rows]}


def test_the_lexicon_is_the_dictionary(table):
    found = translations(Words(table["qaa"]), Words(table["qab"]))
    assert {word: max(found[word], key=found[word].get) for word in DICTIONARY} == DICTIONARY


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_a_varied_pair_is_still_a_translation(table, direction):
    augmenter, random = Augmenter(table, DIRECTIONS), Random(0)
    pairs = list(zip(table[direction.source], table[direction.target], strict=True))
    varied = [augmenter.vary(pair, lambda: random.choice(pairs), direction, random) for pair in pairs]
    for pair in varied:
        first, second = (
            re.findall(r"\w+|\S", text.lower()) for text in pair[:: 1 if direction.source == "qaa" else -1]
        )
        assert [a for a, b in zip(first, second, strict=True) if b not in (a, DICTIONARY.get(a))] == []
    unchanged = set(re.findall(r"\w+", str([pair[direction.source == "qaa"] for pair in varied]))) & set(DICTIONARY)
    assert len(unchanged) < 3  # an invented name may be a word by chance
    sources = [source for source, _ in varied]
    assert len({name for text in sources for name in re.findall(r"[A-Z]\w+", text)}) > 200
    assert sum(bool(re.search(r"[a-z] \d+ [a-z]", text)) for text in sources) > 50
    assert sum(len(text.split()) >= 8 for text in sources) > 50
    assert sum(len(text.split()) >= 16 for text in sources) > 2 and sum(map(str.isalpha, sources)) > 20
    assert sum(text[-1].isalpha() for text in sources) > 50


def test_in_english_a_name_takes_no_article(table):
    english = {"eng": [re.sub(r"\b(?=[a-z])", "the ", text) for text in table["qaa"]], "qab": table["qab"]}
    direction, random = Direction("eng", "qab"), Random(0)
    augmenter = Augmenter(english, [direction])
    sources = " ".join(
        augmenter.vary(pair, repeat(pair).__next__, direction, random)[0]
        for pair in zip(*english.values(), strict=True)
    )
    assert len(re.findall("[A-Z]", sources)) > 300 and len(re.findall(r"the \d", sources)) > 50
    assert not re.search(r"\bthe [A-Z]", sources)


@pytest.mark.parametrize("direction", [Direction("eng", "qab"), Direction("qab", "eng")], ids=str)
def test_acronyms_are_copied_both_ways_and_terms_only_into_english(table, direction):
    english = {f"{word}ing": other for word, other in DICTIONARY.items()}
    table = {"eng": [re.sub(r"\b[a-z]+", r"\g<0>ing", text) for text in table["qaa"]], "qab": table["qab"]}
    augmenter, random = Augmenter(table, [direction]), Random(0)
    copied = []
    for pair in zip(table[direction.source], table[direction.target], strict=True):
        varied = augmenter.vary(pair, repeat(pair).__next__, direction, random)
        words = dict(zip(direction, (re.findall(r"\w+", text) for text in varied), strict=True))
        for word, other in zip(words["eng"], words["qab"], strict=True):
            assert other.lower() in (word.lower(), english.get(word.lower()))
            copied += [word] * (word == other)
    assert len({word for word in copied if re.fullmatch("[A-Z]{2,5}", word)}) > 20
    terms = {word for word in copied if word.islower() and len(word) > 3}
    if direction.target == "eng":
        assert len(terms & set(english)) > 50 and len(terms - set(english)) > 50
    else:
        assert not terms


def test_scripts_without_spaces_or_shared_names_get_figures_alone():
    table = {"zho": ["下雨了。", "我们种了豆子。"], "amh": ["ዝናብ ዘነበ።", "ባቄላ ተከልን።"]}
    direction, random = Direction("zho", "amh"), Random(0)
    augmenter, pair = Augmenter(table, [direction]), (table["zho"][0], table["amh"][0])
    varied = [augmenter.vary(pair, repeat(pair).__next__, direction, random) for _ in range(50)]
    assert all(re.findall(r"\d+", source) == re.findall(r"\d+", target) for source, target in varied)
    assert re.search(r"\d", str(varied)) and not re.search("[A-Za-z]", "".join(map("".join, varied)))


@pytest.mark.parametrize(("stop", "endings"), [(".", {"..", "!!", "??"}), ("።", {".።", "!።", "?።"})])
def test_a_phrase_is_also_taught_with_a_final_stop_and_a_sentence_gets_no_second(table, stop, endings):
    direction, random = DIRECTIONS[0], Random(0)
    table = table | {"qab": [text.replace(".", stop) for text in table["qab"]]}
    augmenter = Augmenter(table, DIRECTIONS)

    def added(pair):
        varied = [augmenter.vary(pair, repeat(pair).__next__, direction, random) for _ in range(200)]
        return {source[-1] + target[-1] for source, target in varied if (source[:-1], target[:-1]) == pair}

    assert added(("bap dep", "pabw pedw")) == endings
    assert not added((table["qaa"][1], table["qab"][1]))


def test_each_epoch_varies_other_pairs_repeatably_and_in_batches_that_fit(table):
    tokenizer = train_tokenizer(sample_texts(table), list(table), 600)
    plain = PairDataset(table, DIRECTIONS, tokenizer, 20)
    one, other = (
        VariedPairs(plain, Augmenter(table, DIRECTIONS), tokenizer, Recipe(augment_share=0.3, max_tokens=20))
        for _ in range(2)
    )
    one.set_epoch(0)
    sampler, first = TokenBatchSampler(one.lengths, 300, seed=0), [one[index] for index in range(len(one))]
    for epoch in (1, 2):
        one.set_epoch(epoch)
    other.set_epoch(2)
    rows = [one[index] for index in range(len(one))]
    assert rows == [other[index] for index in range(len(one))] != first
    assert 0.2 < np.mean([row != plain[index] for index, row in enumerate(rows)]) < 0.35
    lengths = np.array([(len(row["input_ids"]), len(row["labels"])) for row in rows])
    assert (lengths == one.lengths).all() and lengths.max() <= 21
    batches = list(sampler)
    assert len(batches) == len(sampler)
    assert all(len(batch) * lengths[batch].max(0).sum() <= 300 for batch in batches)
