import numpy as np
import pytest

from salt_transformer.training.preparing.masking import MaskedTextDataset, Masker

TEXT = "We planted beans, and clinical rainfall fell."


@pytest.fixture
def ids(tokenizer):
    return np.array(tokenizer(TEXT).input_ids)


def test_words_are_hidden_whole_at_the_rate_and_the_end_never_is(tokenizer):
    words = ["rain", "beanie", "the", "plant", "fell"] * 8
    pieces = [tokenizer(word, add_special_tokens=False).input_ids for word in words]
    assert 1 < max(map(len, pieces)) <= 4
    ids, ends = np.array(tokenizer(" ".join(words)).input_ids), np.cumsum([len(word) for word in pieces])
    masker, random, shares = Masker(tokenizer, 0.3), np.random.default_rng(0), []
    for _ in range(200):
        *by_word, end = np.split(masker.choose(ids, random), ends)
        assert all(word.all() or not word.any() for word in by_word) and not end.any()
        shares.append(np.mean([word.all() for word in by_word]))
    assert np.mean(shares) == pytest.approx(0.3, abs=0.02)


def test_something_is_always_hidden(tokenizer, ids):
    masker, random = Masker(tokenizer, 1e-9), np.random.default_rng(0)
    assert all(masker.choose(ids, random).any() for _ in range(50))


def test_labels_restore_the_text_and_four_in_five_are_masks(tokenizer, ids):
    masker, random = Masker(tokenizer, 0.5), np.random.default_rng(0)
    rows = [masker.example(ids, random) for _ in range(500)]
    shown, labels = (np.stack([row[name] for row in rows]) for name in ("input_ids", "labels"))
    assert (np.where(labels == -100, shown, labels) == ids).all()
    assert (shown[labels != -100] == tokenizer.mask_token_id).mean() == pytest.approx(0.8, abs=0.03)
    assert (shown == labels)[labels != -100].mean() == pytest.approx(0.1, abs=0.03)


def test_a_pair_is_hidden_on_both_sides_and_differently_in_each_epoch(tokenizer):
    table = {"eng": [TEXT, "The rain fell."], "lug": ["Oli otya?", ""]}
    dataset = MaskedTextDataset(table, [("eng", "lug")], tokenizer, Masker(tokenizer, 0.3), max_tokens=99, seed=0)
    assert (dataset.sentences, len(dataset)) == (3, 4)

    texts, patterns, both_sides = set(), set(), False
    for epoch in range(20):
        dataset.set_epoch(epoch)
        row = dataset[3]
        np.testing.assert_equal(dataset[3], row)
        hidden = row["labels"] != -100
        whole = np.where(hidden, row["labels"], row["input_ids"]).tolist()
        middle = whole.index(tokenizer.eos_token_id)
        texts.add(tokenizer.decode(whole[:middle]))
        patterns.add(tuple(hidden))
        both_sides |= hidden[:middle].any() and hidden[middle:].any()
    assert texts == {TEXT, "Oli otya?"} and len(patterns) > 10 and both_sides
