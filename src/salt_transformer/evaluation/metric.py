"""BLEU and chrF as an `evaluate` metric. `evaluate.load("sacrebleu")` needs the Hub; this one works offline."""

from typing import Any

import datasets
import evaluate
from sacrebleu.metrics import BLEU, CHRF


class TranslationMetric(evaluate.Metric):
    """sacrebleu's corpus BLEU and chrF with its defaults: cased, and one reference for each prediction."""

    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description="BLEU and chrF, by sacrebleu.",
            citation="",
            features=datasets.Features({"predictions": text, "references": text}),
        )

    def _compute(self, predictions: list[str], references: list[str]) -> dict[str, Any]:
        metrics = {"bleu": BLEU(force=True), "chrf": CHRF()}
        scores = {name: m.corpus_score(list(predictions), [list(references)]).score for name, m in metrics.items()}
        return {**scores, "signatures": {name: str(metric.get_signature()) for name, metric in metrics.items()}}
