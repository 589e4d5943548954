"""The alignment and what stands on it, on invented languages whose dictionaries are known."""

from collections import defaultdict
from math import exp, sqrt
from random import Random

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from salt_transformer import SaltForConditionalGeneration, SaltTokenizer, train
from salt_transformer.data.directions import Direction
from salt_transformer.model.errors import UsageError
from salt_transformer.training.preparing import alignment
from salt_transformer.training.preparing.pairs import PairDataset
from salt_transformer.training.preparing.shortlist import Shortlist
from salt_transformer.training.recipe import Recipe

WORDS = [a + b + c for a in "bdfg" for b in "aeio" for c in "klm"]
GREEK, CYRILLIC = (str.maketrans("bdfgaeioklm", letters) for letters in ("βδφγαειοκλμ", "бдфгаеиоклм"))
STILL = {"steps": 1, "learning_rate": 1e-9, "muon_learning_rate": 1e-9, "d_model": 128, "vocab_size": 800}


def sentences(count, seed=0):
    random = Random(seed)
    return [" ".join(random.sample(WORDS, random.randint(3, 6))) for _ in range(count)]


def test_the_alignment_is_model_1_both_ways():
    first, second = [[0, 1, 2], [1, 3], [2, 0], []], [[1, 0], [0, 2, 3], [3, 1], [2]]
    forward = backward = defaultdict(lambda: 1.0)
    for _ in range(alignment.ROUNDS):
        count = defaultdict(float)
        for a, b in zip(first, second, strict=True):
            places = [(i, j) for i in range(len(a)) for j in range(len(b))]
            prior = {(i, j): exp(-2 * abs((i + 0.5) / len(a) - (j + 0.5) / len(b))) for i, j in places}
            p, q = ({(i, j): table[a[i], b[j]] * prior[i, j] for i, j in places} for table in (forward, backward))
            for i, j in places:
                totals = sum(p[k, j] for k in range(len(a))) * sum(q[i, k] for k in range(len(b)))
                count[a[i], b[j]] += sqrt(p[i, j] * q[i, j] / totals)
        forward, backward = (
            {link: n / sum(m for other, m in count.items() if other[side] == link[side]) for link, n in count.items()}
            for side in (0, 1)
        )
    links = alignment.align(alignment.Sentences.of(first), alignment.Sentences.of(second))
    assert len(links.times) >= 4
    assert links.times == pytest.approx([count[link] for link in zip(links.first, links.second, strict=True)])


def nearest_is_its_translation(run, script, other):
    tokenizer, model = SaltTokenizer.from_pretrained(run), SaltForConditionalGeneration.from_pretrained(run)
    ids = [tokenizer.convert_tokens_to_ids([f"▁{word.translate(to)}" for word in WORDS]) for to in (script, other)]
    ours, theirs = (F.normalize(model.lm_head.weight[rows], dim=-1) for rows in ids)
    return ((ours @ theirs.T).argmax(1) == torch.arange(len(WORDS))).float().mean()


def test_translations_start_close_with_no_english_and_through_a_third_language(write_jsonl, write_recipe, tmp_path):
    rows = [{"qaa": text, "ell": text.translate(GREEK)} for text in sentences(300)]
    rows += [{"ell": text.translate(GREEK), "rus": text.translate(CYRILLIC)} for text in sentences(200, 1)]
    for head_start in (True, False):
        train(write_jsonl(rows), run := tmp_path / str(head_start), recipe=write_recipe(**STILL, head_start=head_start))
        assert nearest_is_its_translation(run, {}, CYRILLIC) > 0.95 or not head_start
    assert nearest_is_its_translation(run, {}, CYRILLIC) < 0.2
    attention = SaltForConditionalGeneration.from_pretrained(tmp_path / "True").model.decoder.layers[0].encoder_attn
    x = torch.randn(128)
    torch.testing.assert_close(attention.out_proj(attention.v_proj(x)), 0.36 * x, atol=1e-4, rtol=0)


def test_a_new_languages_tokens_start_beside_their_translations(write_jsonl, write_recipe, tmp_path):
    recipe = write_recipe(**STILL)
    train(write_jsonl({"qaa": t, "ell": t.translate(GREEK)} for t in sentences(300)), tmp_path / "base", recipe=recipe)
    data = write_jsonl({"qaa": text, "rus": text.translate(CYRILLIC)} for text in sentences(300))
    train(data, tmp_path / "run", init=tmp_path / "base", recipe=recipe)
    assert nearest_is_its_translation(tmp_path / "run", CYRILLIC, {}) > 0.95


def test_the_shortlist_estimates_the_whole_softmax(make_model, batch):
    model, rows = make_model(), [{name: ids[row].tolist() for name, ids in batch.items()} for row in range(2)]
    whole = model(**batch).loss
    torch.testing.assert_close(model(**batch, loss_only=True, shortlist=torch.ones(50)).loss, whole)
    draw = Shortlist(torch.ones(1, 50), 20)
    lists = [draw([*rows, {"labels": [2] * n}])["shortlist"] for n in range(1, 500)]
    assert all(chances[batch["labels"].clamp(min=0)].eq(1).all() and not chances.all() for chances in lists)
    losses = [model(**batch, loss_only=True, shortlist=chances).loss.item() for chances in lists]
    assert np.mean(losses) == pytest.approx(whole.item(), abs=0.03)


def test_the_guide_adds_the_cross_entropy_of_the_last_layers_attention(make_model, batch):
    model, guide = make_model(), torch.zeros(2, 5, 6)
    guide[0, 1, 3] = 0.5
    plain = model(**batch, output_attentions=True)
    expected = plain.loss - 0.5 * plain.cross_attentions[-1][0, :, 1, 3].mean().log() / 8
    assert model(**batch, loss_only=True, attention_guide=guide).loss.item() == pytest.approx(expected.item(), abs=1e-3)


def test_directions_are_balanced_and_sources_weighed(tokenizer):
    table = {"eng": ["rain"] * 110, "lug": ["otya"] * 99 + [""] * 11, "ach": [""] * 100 + ["Oli"] * 10}
    directions, origins = [Direction("eng", "lug"), Direction("eng", "ach")], np.repeat([0, 1], [100, 10])

    def counts(**fields):
        pairs = PairDataset(table, directions, tokenizer, 20, origins)
        assert pairs.incomplete == 1  # a source that lacks a language has left nothing out
        pairs.weigh(Recipe(**fields))
        return pairs.counts()

    assert counts() == [99, 10]
    assert counts(balance=1) == [99, 99]
    assert counts(source_weights=[1 / 3, 2]) == [33, 20]


def test_phrases_that_people_translated_are_repeated(tokenizer):
    sentence, way = "rain " * 12, Direction("eng", "lug")
    table, made = {"eng": ["a", sentence], "lug": ["o", sentence]}, {way: [("e", "i")]}
    pairs = PairDataset(table, [way], tokenizer, 200, back_translated=made)
    pairs.weigh(Recipe(phrase_weight=4))
    assert np.bincount(pairs.pairs[:, 1]).tolist() == [4, 1, 1]


def test_each_source_needs_its_weight(write_jsonl, write_recipe, reversed_rows, tmp_path):
    with pytest.raises(UsageError, match="one for each --data"):
        train(write_jsonl(reversed_rows(9)), tmp_path / "run", recipe=write_recipe(source_weights=[1, 2]))
