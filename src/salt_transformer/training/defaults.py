"""Fill in the fields that a recipe leaves out, to suit the corpus, the device and the budget.

The steps between the sizes are rules of thumb around the settings that docs/results.md measures.
"""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

import torch

from ..hardware import has_native_bf16
from .objectives.objective import Objective
from .recipe import Recipe, validate

T = TypeVar("T")

DEFAULT_MINUTES = 15.0
# Effort is counted in minutes of two CPU cores in float32. One of those is about this much work:
STEPS_A_MINUTE, CHARACTERS_A_MINUTE = 150, 800_000

_FIELDS = ("d_model", "ffn_dim", "encoder_layers", "decoder_layers")
_SIZE_BY_EFFORT = {
    12: (128, 512, 2, 1),
    40: (128, 512, 3, 2),
    120: (192, 512, 3, 2),
    240: (256, 768, 3, 2),
    math.inf: (256, 1024, 4, 3),
}
_VOCABULARY_BY_CHARACTERS = {30_000: 1000, 100_000: 2000, 1_000_000: 4000, 4_000_000: 8000, math.inf: 12_000}
_DROPOUT_BY_EPOCHS = {30: 0.0, 60: 0.1, math.inf: 0.2}  # on a CPU, it slows a step by a third
MEMORISING_MINUTES = 1.5  # a model that has a language to learn does not memorise it sooner
REPEATED_EPOCHS = 3  # from about here on, a model starts to recite its targets
TOKEN_DROPOUT = 0.2
MEMORY_EPOCHS = 0.45  # weight decay shrinks a weight by a factor of e in this many epochs,
MEMORY_SHARE = 1 / 12  # or in this share of a longer run, which would else forget as fast as it learns,
MOST_WEIGHT_DECAY = 0.5  # unless that takes more than this
CHARACTERS_A_BATCH_TOKEN = 1.5  # of target text. About half of a batch is source.
_RATES = ("learning_rate", "muon_learning_rate")
_RATES_BY_WIDTH = {129: (0.01, 0.02), 193: (0.007, 0.014), math.inf: (0.004, 0.01)}
_FINE_TUNING = {"learning_rate": 0.002, "muon_learning_rate": 0.001, "warmup_steps": 20, "dropout": 0.0}
# A step's size does not depend on the weights', and a long run's decay leaves them small. So fine-tuning's rates
# are at most these shares of the size of the base's embeddings.
_SHARES_OF_BASE, _SHARES_WITH_A_NEW_LANGUAGE = (0.0085, 0.007), (0.035, 0.024)
REHEARSAL = 0.5
_ROUNDS_BY_EFFORT = {120: 1, math.inf: 3}  # of back-translation
FASTER = {"shortlist": 1000, "balance": 0.7}  # for any translator
ALIGNED = {"head_start": True, "attention_guide": 1.0}  # for one that has a language to learn
_NEW_LANGUAGE = _FINE_TUNING | {"muon_learning_rate": 0.007, "token_dropout": TOKEN_DROPOUT, "rehearsal": 0.25}


def choose_recipe(
    settings: dict[str, Any],
    objective: Objective,
    device: torch.device,
    base_languages: Sequence[str] = (),
    base_size: float = math.inf,
) -> Recipe:
    """`settings`, which the user chose, over our choices. None depends on the number of processes.

    Args:
        base_languages: Those of the translator that is being fine-tuned, if there is one.
        base_size: The root mean square of its embeddings.
    """
    if "steps" in settings:
        effort = settings["steps"] / STEPS_A_MINUTE
    else:
        settings = {"minutes": DEFAULT_MINUTES, **settings}
        effort = settings["minutes"] * _speed(device, settings.get("precision", "auto"))
    characters = sum(len(cell) for column in objective.table.values() for cell in column)
    epoch = objective.epoch_characters(validate(settings, "the recipe").non_english_share)
    epochs = effort * CHARACTERS_A_MINUTE / epoch
    useful_effort = effort * min(1, 20 / epochs)  # a larger model only memorises a small corpus sooner

    chosen: dict[str, Any] = {
        **dict(zip(_FIELDS, _look_up(_SIZE_BY_EFFORT, useful_effort), strict=True)),
        "vocab_size": _look_up(_VOCABULARY_BY_CHARACTERS, characters),
        "dropout": _look_up(_DROPOUT_BY_EPOCHS, epochs),
        "batch_tokens": _batch_tokens(epoch, device, fine_tuning=bool(base_languages)),
    }
    if "minutes" in settings and objective.new_languages(base_languages):
        chosen["scoring_minutes"] = MEMORISING_MINUTES
    chosen |= {"back_translations": _look_up(_ROUNDS_BY_EFFORT, effort)} if objective.texts else {}
    chosen["d_model"] += -chosen["d_model"] % math.lcm(2, settings.get("attention_heads", 1))
    chosen |= objective.own_defaults(validate(chosen | settings, "the recipe"), epochs, base_languages)
    if base_languages:
        shares = _SHARES_WITH_A_NEW_LANGUAGE if objective.new_languages(base_languages) else _SHARES_OF_BASE
        for name, share in zip(_RATES, shares, strict=True):
            chosen[name] = min(chosen[name], float(f"{share * base_size:.1g}"))
    if "token_dropout" in chosen and not base_languages:  # a translator that repeats its corpus
        chosen["weight_decay"] = _weight_decay(validate(chosen | settings, "the recipe"), epoch, epochs)
    return validate(chosen | settings, "the recipe")


def fine_tuning_defaults(so_far: Recipe, objective: Objective, base_languages: Sequence[str]) -> dict[str, Any]:
    if not base_languages:
        return {}
    if not objective.new_languages(base_languages):
        return {"rehearsal": REHEARSAL} | _FINE_TUNING
    return _NEW_LANGUAGE | {"learning_rate": _look_up(_RATES_BY_WIDTH, so_far.d_model)[0]}


def translator_defaults(so_far: Recipe, epochs: float) -> dict[str, Any]:
    """For one that is trained from scratch."""
    chosen = dict(zip(_RATES, _look_up(_RATES_BY_WIDTH, so_far.d_model), strict=True))
    if epochs >= REPEATED_EPOCHS:
        chosen["token_dropout"] = TOKEN_DROPOUT
    return chosen


def _batch_tokens(epoch_characters: int, device: torch.device, fine_tuning: bool) -> int:
    """A tiny corpus is learnt sooner in small batches, but a trained model forgets more in them."""
    tiny, large = 3000 if fine_tuning else 1500, 12_000 if device.type == "cuda" else 5000
    return _look_up({400_000: tiny, 2_500_000: 3000, math.inf: large}, epoch_characters)


def _weight_decay(recipe: Recipe, epoch_characters: int, epochs: float) -> float:
    """Each step shrinks the weights by rate times decay, so an epoch of more steps needs less of it."""
    memory = max(MEMORY_EPOCHS, MEMORY_SHARE * epochs)
    steps = memory * epoch_characters / (CHARACTERS_A_BATCH_TOKEN * recipe.batch_tokens)
    return round(min(MOST_WEIGHT_DECAY, 1 / (recipe.muon_learning_rate * steps)), 3)


def _speed(device: torch.device, precision: str) -> float:
    """Roughly how many times faster than two cores."""
    if device.type == "cpu":
        return math.sqrt(torch.get_num_threads() / 2) * (2 if precision == "auto" and has_native_bf16(device) else 1)
    return 20 if device.type == "cuda" else 3


def _look_up(steps: dict[float, T], amount: float) -> T:
    return next(value for limit, value in steps.items() if amount < limit)
