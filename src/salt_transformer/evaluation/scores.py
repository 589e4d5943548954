"""Translate the pairs of each direction, and score them."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from ..data.directions import Direction
from ..model.translator import Translator
from .metric import TranslationMetric

PairsByDirection = Mapping[Direction, Sequence[tuple[str, str]]]


def score(translator: Translator, pairs: PairsByDirection, **options: Any) -> dict[str, Any]:
    """Score what a user would get: the pipeline's output, against the references as they were typed."""
    sources = [source for direction in pairs for source, _ in pairs[direction]]
    targets = [direction.target for direction in pairs for _ in pairs[direction]]
    results = translator(sources, tgt_lang=targets, **options)
    return score_translations([result["translation_text"] for result in results], pairs)


def score_translations(translations: Sequence[str], pairs: PairsByDirection) -> dict[str, Any]:
    """`translations` has one for each pair, direction after direction."""
    outputs = iter(translations)
    directions = {}
    with TemporaryDirectory() as cache:  # a metric makes its folder even when it works in memory
        metric = TranslationMetric(keep_in_memory=True, cache_dir=cache)
        for direction, rows in pairs.items():
            predictions = [next(outputs) for _ in rows]
            result = metric.compute(predictions=predictions, references=[target for _, target in rows])
            directions[str(direction)] = {"bleu": result["bleu"], "chrf": result["chrf"], "sentences": len(rows)}
    mean = {name: fmean(scores[name] for scores in directions.values()) for name in ("bleu", "chrf")}
    return {"directions": directions, "mean": mean, "signatures": result["signatures"]}
