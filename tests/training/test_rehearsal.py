"""Fine-tuning goes on practising what the base model knew."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
import torch
import yaml
from safetensors.torch import load_file
from transformers import AutoModel, AutoTokenizer

from salt_transformer import BUNDLED_MODEL, Translator, load_corpus, train
from salt_transformer.data.directions import Direction
from salt_transformer.training.loop.batching import TokenBatchSampler
from salt_transformer.training.loop.schedule import Schedule
from salt_transformer.training.preparing.pairs import PairDataset
from salt_transformer.training.preparing.rehearsal import PLENTY, make_pairs, with_soft_targets
from salt_transformer.training.recipe import Recipe

INTO, BACK, OLD = Direction("eng", "lug"), Direction("lug", "eng"), Direction("eng", "ach")


@pytest.mark.parametrize(("own", "made"), [(10, 400), (400, 10)])
def test_made_pairs_get_their_share_and_go_one_way(tokenizer, own, made):
    table = {"eng": ["ba"] * own, "lug": ["de"] * own}
    rehearsed = {INTO: [("fi", "go")] * made, BACK: [("go", "ku")] * made}
    pairs = PairDataset(table, [INTO, BACK], tokenizer, 50, rehearsed=rehearsed)
    pairs.weigh(Recipe(rehearsal=0.25))
    texts = [tuple(tokenizer.batch_decode(list(row.values())[:2], skip_special_tokens=True)) for row in pairs]
    assert set(texts) == {("ba", "de"), ("de", "ba"), ("fi", "go"), ("go", "ku")}
    assert sum("go" in pair for pair in texts) / len(texts) == pytest.approx(0.25, abs=0.01)
    assert (pairs.distinct, pairs.incomplete) == (2 * own, 0)
    assert texts.count(("ba", "de")) == pytest.approx(own * pairs.passes, abs=1)


def test_every_batch_has_its_share_of_short_rehearsed_pairs():
    kinds = np.arange(900) < 300
    lengths = np.random.default_rng(0).integers(3, 10, (900, 2)) + 20 * ~kinds[:, None]
    batches = list(TokenBatchSampler(lengths, 3000, 0, kinds))
    assert sorted(index for batch in batches for index in batch) == list(range(900))
    assert all(abs(kinds[batch].sum() - len(batch) / 3) <= 2 for batch in batches)


def test_only_a_model_that_differs_from_the_base_is_moved_by_rehearsing(make_model, batch):
    base, model = make_model().eval(), make_model().eval()
    model.load_state_dict(base.state_dict())
    inputs = with_soft_targets(batch | {"rehearsed": torch.ones(len(batch["labels"]), 1)}, base, base.config.vocab_size)

    def pull():
        [gradient] = torch.autograd.grad(model(**inputs, loss_only=True).loss, model.lm_head.weight)
        return gradient.abs().max()

    assert pull() < 1e-4
    model.lm_head.weight.data *= 1.5
    assert pull() > 1e-2


def test_the_pairs_are_in_their_languages_and_skip_a_direction_with_plenty(translator):
    made = make_pairs(translator.engine, translator.engine.ids, {}, {INTO: PLENTY, BACK: 10}, Recipe(steps=5))
    assert set(map(str, made)) == set(translator.engine.abilities.directions) - {str(INTO)}
    found = [translator.detect(pair) == list(direction) for direction in (OLD, BACK) for pair in made[direction]]
    assert sum(found) > 0.8 * len(found)


def test_the_users_sentences_are_rehearsed_only_where_they_have_no_translation(translator):
    table = {"eng": ["The rain fell.", "", "We planted beans."], "lug": ["Enkuba yatonnya."] * 3}
    made = make_pairs(translator.engine, translator.engine.ids, table, {INTO: 2, BACK: 2}, Recipe(steps=1))
    own = {d: {source for source, _ in rows} & set(table["eng"]) for d, rows in made.items()}
    assert own[Direction("eng", "ach")] == {"The rain fell.", "We planted beans."} and not own[INTO]


def test_the_pairs_are_the_same_whatever_the_hash_seed():
    program = """
from salt_transformer import Translator
from salt_transformer.training.preparing.rehearsal import make_pairs
from salt_transformer.training.recipe import Recipe

engine = Translator().engine
engine.translate = lambda requests, **_: [[request] for request in requests]
table = {language: [f"{language} {n}" for n in range(50)] for language in ("eng", "lug", "ach", "nyn")}
print(ascii(make_pairs(engine, engine.ids, table, {}, Recipe(steps=1))))
"""
    runs = [
        subprocess.Popen(
            [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed}, stdout=subprocess.PIPE
        )
        for seed in "12"
    ]
    first, second = (run.communicate()[0] for run in runs)
    assert b"lug 1" in first and first == second


def test_a_stopped_run_rehearses_the_same_pairs_and_leaves_nothing_stale(
    command, write_jsonl, tmp_path, monkeypatch, recwarn
):
    rows = [{"eng": f"The farmer has {n} goats.", "lug": f"Omulimi alina embuzi {n}, zxq."} for n in range(60)]
    data, recipe = write_jsonl(rows), tmp_path / "recipe.yaml"
    recipe.write_text(yaml.safe_dump({"steps": 3, "batch_tokens": 200, "precision": "float32", "augment_share": 0}))
    _, out, err = command("train", "--init", "bundled", "--data", data, "--recipe", recipe, "--output", tmp_path / "a")
    assert "72 rehearsed directions" in out and "forgotten" not in err
    assert min(json.loads((tmp_path / "a" / "training_run.json").read_text())["kept"].values()) > 40
    before, after = (
        AutoModel.from_pretrained(path).get_input_embeddings().weight for path in (BUNDLED_MODEL, tmp_path / "a")
    )
    used = AutoTokenizer.from_pretrained(BUNDLED_MODEL)(text_target=[text for row in rows for text in row.values()])
    moved = set((before != after).any(1).nonzero().flatten().tolist())
    assert moved and moved <= {token for ids in used["input_ids"] for token in ids}
    Translator(tmp_path / "a").translate("Rain fell.", "ach")
    assert not [warning for warning in recwarn if "forgotten" in str(warning.message)]
    assert len(load_corpus(tmp_path / "a" / "private" / "rehearsal.jsonl")["train"].column_names) == 9

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Schedule, "on_step_begin", lambda self, *args, **kwargs: self.stop.set())
        train(data, tmp_path / "b", init="bundled", recipe=recipe)
    monkeypatch.delattr("salt_transformer.training.objectives.translation.make_pairs")
    train(data, tmp_path / "b", init="bundled", recipe=recipe)
    torch.testing.assert_close(*(load_file(tmp_path / run / "model.safetensors") for run in "ab"), atol=0, rtol=0)
