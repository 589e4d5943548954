import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from salt_transformer.data.directions import Direction
from salt_transformer.training.loop.batching import TokenBatchSampler
from salt_transformer.training.preparing.pairs import PairDataset
from salt_transformer.training.recipe import Recipe


@given(st.lists(st.tuples(st.integers(1, 30), st.integers(1, 30)), min_size=1), st.integers(1, 200), st.integers(0, 3))
def test_an_epoch_has_every_pair_once_within_the_budget(lengths, budget, epoch):
    lengths = np.array(lengths)
    sampler = TokenBatchSampler(lengths, budget, seed=0)
    sampler.set_epoch(epoch)
    batches = list(sampler)
    assert len(batches) == len(sampler)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(len(batch) == 1 or len(batch) * lengths[batch].max(0).sum() <= budget for batch in batches)


def test_the_order_follows_the_seed_and_the_epoch():
    def batches(seed, epoch):
        sampler = TokenBatchSampler(np.full((100, 2), 5), 100, seed)
        sampler.set_epoch(epoch)
        return list(sampler)

    assert batches(0, 1) == batches(0, 1)
    assert batches(1, 1) != batches(0, 1) != batches(0, 2)


def test_pairs_are_the_tokenizers_and_unusable_ones_are_counted(tokenizer):
    table = {"eng": ["Where is", "the rain", "beans " * 30], "lug": ["Oli", " ", "otya"], "ach": ["a", "", ""]}
    pairs = PairDataset(table, [Direction("eng", "lug"), Direction("ach", "eng")], tokenizer, max_tokens=20)
    expected = [("Where is", "Oli", "lug"), ("a", "Where is", "eng")]
    assert (len(pairs), pairs.incomplete, pairs.too_long) == (2, 3, 1)
    for index, (source, target, language) in enumerate(expected):
        encoded = tokenizer(source, text_target=target, tgt_lang=language, return_attention_mask=False)
        assert pairs[index] == encoded.data
        assert pairs.lengths[index].tolist() == [len(encoded["input_ids"]), len(encoded["labels"])]


def test_thinning_spares_english_and_draws_each_directions_rows_by_the_seed(tokenizer):
    table = {language: [f"rain {row}" for row in range(45)] for language in ("eng", "lug", "ach")}
    directions = [Direction("lug", "ach"), Direction("eng", "lug"), Direction("ach", "lug"), Direction("ach", "eng")]

    def rows(seed):
        pairs = PairDataset(table, directions, tokenizer, max_tokens=20)
        pairs.weigh(Recipe(non_english_share=0.1, seed=seed))
        assert pairs.lengths.tolist() == [list(map(len, pairs[index].values())) for index in range(len(pairs))]
        return [[row for number, row in pairs.pairs.tolist() if number == wanted] for wanted in range(4)]

    assert list(map(len, rows(0))) == [5, 45, 5, 45]
    assert rows(0) == rows(0) != rows(1)
    assert rows(0)[0] != rows(0)[2]


def test_thinning_leaves_no_pair_out_for_good(tokenizer):
    table = {language: ["rain " * (1 + row % 4) for row in range(20)] for language in ("lug", "ach")}
    pairs = PairDataset(table, [Direction("lug", "ach")], tokenizer, max_tokens=40)
    pairs.weigh(Recipe(non_english_share=0.25))
    lengths, seen = pairs.lengths, []
    for epoch in range(200):
        pairs.set_epoch(epoch)
        assert lengths.tolist() == [list(map(len, pairs[index].values())) for index in range(5)]
        seen += pairs.pairs[:, 1].tolist()
    assert np.bincount(seen) / 200 == pytest.approx([0.25] * 20, abs=0.1)
