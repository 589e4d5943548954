"""Is one system better than another, or only luckier in its sentences?"""

import logging
from collections.abc import Sequence
from typing import Any

from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

from ..model.errors import UsageError
from .metric import bleu_for
from .scores import PairsByDirection, Translations, references_of

logger = logging.getLogger(__name__)

SAMPLES = 1000
MOST_SENTENCES = 40_000  # the samples take 80 KB for each
FEW_SENTENCES = 100


def check_size(pairs: PairsByDirection) -> None:
    if (total := sum(map(len, pairs.values()))) > MOST_SENTENCES:
        raise UsageError(
            f"--against compares at most {MOST_SENTENCES:,} sentences, and there are {total:,}. "
            "Choose fewer with --split, --from and --to."
        )
    if few := [str(direction) for direction, rows in pairs.items() if len(rows) < FEW_SENTENCES]:
        logger.warning(
            "With under %d sentences, intervals and p-values mean little: %s.", FEW_SENTENCES, ", ".join(few)
        )


def compare(ours: Translations, theirs: Translations, pairs: PairsByDirection) -> dict[str, Any]:
    """sacrebleu's paired bootstrap, for each direction and for all their sentences together."""
    bleus = {direction: bleu_for(direction.target) for direction in pairs}
    sides = (ours, theirs, references_of(pairs))
    directions = {str(direction): _test(bleus[direction], *(side[direction] for side in sides)) for direction in pairs}
    # Each target has its own tokenizer, so the pool is split into words beforehand. chrF takes no notice of spaces.
    words = ([bleus[d].tokenizer(line) for d in pairs for line in side[d]] for side in sides)
    pooled = _test(BLEU(force=True, tokenize="none"), *words)
    return {"directions": directions, "pooled": pooled, "samples": SAMPLES}


def _test(bleu: BLEU, ours: Sequence[str], theirs: Sequence[str], references: Sequence[str]) -> dict[str, Any]:
    metrics = {"bleu": bleu, "chrf": CHRF()}
    test = PairedTest([("other", theirs), ("model", ours)], metrics, [references], test_type="bs", n_samples=SAMPLES)
    by_metric: list[Any] = [results for name, results in test()[1].items() if name != "System"]
    return {
        name: {
            "model": {"score": model.score, "margin": float(model.ci)},
            "other": {"score": other.score, "margin": float(other.ci)},
            "p": 1.0 if model.score == other.score else model.p_value,  # sacrebleu would call a tie significant
        }
        for name, (other, model) in zip(metrics, by_metric, strict=True)
    }
