from pathlib import Path

import pytest
import torch

from salt_transformer.model.errors import UsageError
from salt_transformer.training.defaults import choose_recipe
from salt_transformer.training.objectives.translation import Translation
from salt_transformer.training.recipe import Recipe, read_settings

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", ["quick", "cpu", "gpu"])
def test_the_shipped_recipes_are_valid(name):
    assert Recipe(**read_settings(ROOT / "training" / f"{name}.yaml", None, None)).budget > 0


def test_the_manual_describes_every_field():
    manual = (ROOT / "docs" / "training.md").read_text(encoding="utf-8")
    assert [field for field in Recipe.model_fields if f"`{field}`" not in manual] == []


def test_options_override_the_file(tmp_path):
    (tmp_path / "r.yaml").write_bytes("steps: 9\r\nseed: 1\r\nlearning_rate: 3e-4\r\n".encode("utf-8-sig"))
    assert read_settings(tmp_path / "r.yaml", 2, 7) == {"minutes": 2, "seed": 7, "learning_rate": 0.0003}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("drop_out: 0.1", "did you mean 'dropout'"),
        ("dropout: 2", "dropout is 2.*less than 1"),
        ("non_english_share: 0", "greater than 0"),
        ("non_english_share: 1.5", "less than or equal to 1"),
        ("steps: yes", "steps is True"),
        ("minutes: .inf", "finite"),
        ("minutes: 1\nsteps: 1", "not both"),
        ("minutes: 1\nminutes: 2", "'minutes' twice"),
        ("d_model: 30", "multiple of attention_heads"),
        ("directions: eng-lug", "a list such as"),
        ("- minutes", "a field in each line"),
        ("minutes: [", "not valid YAML"),
    ],
)
def test_a_bad_recipe_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "r.yaml").write_text(text)
    with pytest.raises(UsageError, match=message):
        read_settings(tmp_path / "r.yaml", None, None)


def choose(rows=24_000, device="cpu", **settings):
    table = {language: ["one two three four five six seven eight nine ten"] * rows for language in ("eng", *"bcdef")}
    return choose_recipe(settings, Translation(table, table, settings.get("directions", "auto")), torch.device(device))


def test_the_default_fits_the_budget_the_device_and_the_corpus():
    assert choose().minutes == 15
    assert choose(minutes=2).d_model < choose(minutes=90).d_model
    assert choose(device="cuda").batch_tokens > choose().batch_tokens
    assert choose(rows=100).dropout > choose().dropout
    assert choose(rows=100).vocab_size < choose().vocab_size


def test_only_a_run_that_repeats_its_corpus_is_regularised():
    once, often, small = choose(steps=1000), choose(steps=30_000), choose(rows=300, steps=1000)
    assert (once.token_dropout, once.weight_decay) == (0, 0)
    assert often.token_dropout == small.token_dropout > 0
    assert 0 < often.weight_decay < small.weight_decay
    halved = choose(steps=30_000, muon_learning_rate=often.muon_learning_rate / 2)
    assert halved.weight_decay == pytest.approx(2 * often.weight_decay, abs=0.002)  # the same shrinking in each step


def test_thinned_directions_make_an_epoch_shorter():
    thinned = choose(steps=12_000, directions="all", non_english_share=0.1)
    whole = choose(steps=30_000, directions="all", muon_learning_rate=thinned.muon_learning_rate)  # as many epochs
    assert thinned.weight_decay / whole.weight_decay == pytest.approx(30 / (10 + 2), rel=0.03)


def test_a_longer_run_on_a_small_corpus_remembers_for_longer():
    short, long = (choose(rows=300, steps=steps, muon_learning_rate=0.02) for steps in (5000, 20_000))
    assert short.weight_decay / long.weight_decay == pytest.approx(4, rel=0.03)


@pytest.mark.parametrize("known", [["eng", "lug"], ["eng", "ach"]])
def test_a_base_with_smaller_weights_is_fine_tuned_more_gently(known):
    table = {"eng": ["Rain fell."] * 100, "lug": ["Enkuba yatonnya."] * 100}
    objective, cpu = Translation(table, table, "auto"), torch.device("cpu")
    small, double, large, huge = (choose_recipe({}, objective, cpu, known, size) for size in (0.05, 0.1, 1, 10))
    assert double.learning_rate / small.learning_rate == pytest.approx(2, rel=0.3)
    assert double.muon_learning_rate / small.muon_learning_rate == pytest.approx(2, rel=0.3)
    assert large == huge
    assert choose_recipe({"learning_rate": 0.01}, objective, cpu, known, 0.05).learning_rate == 0.01


def test_the_default_never_overrides_the_user():
    recipe = choose(rows=100, steps=5, dropout=0.0, d_model=20)
    assert (recipe.minutes, recipe.steps, recipe.dropout, recipe.d_model) == (None, 5, 0.0, 20)


def test_the_fitted_width_suits_the_users_heads(tmp_path):
    (tmp_path / "r.yaml").write_text("attention_heads: 5")
    assert choose(**read_settings(tmp_path / "r.yaml", None, None)).d_model % 10 == 0
