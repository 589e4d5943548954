"""Translate the pairs of each direction, and score them."""

import string
from collections.abc import Mapping, Sequence
from itertools import islice
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from sacrebleu.metrics import BLEU

from ..data.directions import Direction
from ..progress import progress_bar
from ..translating.translator import Translator
from .metric import TranslationMetric

PairsByDirection = Mapping[Direction, Sequence[tuple[str, str]]]
Translations = Mapping[Direction, Sequence[str]]
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation.replace("'", ""))


def references_of(pairs: PairsByDirection) -> Translations:
    return {direction: [target for _, target in rows] for direction, rows in pairs.items()}


def by_direction(lines: Sequence[str], pairs: PairsByDirection) -> Translations:
    """`lines` has one for each pair, direction after direction."""
    remaining = iter(lines)
    return {direction: list(islice(remaining, len(rows))) for direction, rows in pairs.items()}


def translate_pairs(translator: Translator, pairs: PairsByDirection) -> list[str]:
    """What a user would get, who gave the source's language."""
    lines = []
    for direction, rows in progress_bar("Translating", "direction", pairs.items()):
        passages = translator.passages([source for source, _ in rows], direction.target, direction.source)
        lines += [passage.whole().text for passage in passages]
    return lines


def score_translations(lines: Sequence[str], pairs: PairsByDirection) -> dict[str, Any]:
    """Against the references as they were typed. `lines` is as for `by_direction`."""
    translations, directions = by_direction(lines, pairs), {}
    signatures: dict[str, dict[str, None]] = {"bleu": {}, "chrf": {}}  # targets may differ in their tokenizer
    with TemporaryDirectory() as cache:  # a metric makes its folder even when it works in memory
        metric = TranslationMetric(keep_in_memory=True, cache_dir=cache)
        for direction, references in references_of(pairs).items():
            result = metric.compute(
                predictions=translations[direction], references=references, language=direction.target
            )
            for name, signature in result["signatures"].items():
                signatures[name][signature] = None
            directions[str(direction)] = {"bleu": result["bleu"], "chrf": result["chrf"], "sentences": len(references)}
    mean = {name: fmean(scores[name] for scores in directions.values()) for name in ("bleu", "chrf")}
    return {
        "directions": directions,
        "mean": mean,
        "signatures": {name: " and ".join(used) for name, used in signatures.items()},
    }


def sunbird_bleu(translations: Translations, pairs: PairsByDirection) -> dict[str, Any]:
    """BLEU as Sunbird AI's library computes it: in small letters, with no ASCII punctuation but the apostrophe."""

    def bare(lines: Sequence[str]) -> list[str]:
        return [line.lower().translate(_NO_PUNCTUATION) for line in lines]

    directions = {
        str(direction): BLEU().corpus_score(bare(translations[direction]), [bare(references)]).score
        for direction, references in references_of(pairs).items()
    }
    return {"directions": directions, "mean": fmean(directions.values())}
