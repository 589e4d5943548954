"""BLEU and chrF as an `evaluate` metric. `evaluate.load("sacrebleu")` needs the Hub; this one works offline."""

import warnings
from typing import Any

import datasets
import evaluate
from sacrebleu.metrics import BLEU, CHRF

from ..data.languages import short_code, without_script

_CHINESE = ("cmn", "yue")  # ISO 639-3 splits up the language that sacrebleu calls zh


def bleu_for(language: str) -> BLEU:
    """With sacrebleu's tokenizer for that target. Chinese, Japanese and Korean have their own."""
    short = short_code(without_script(language))
    try:
        return BLEU(force=True, trg_lang="zh" if language[:3] in _CHINESE else short)
    except RuntimeError:
        advice = f'To count words, run: pip install "sacrebleu[{short}]"'
        warnings.warn(f"BLEU for {language} counts characters. {advice}", stacklevel=1)
        return BLEU(force=True, tokenize="char")


class TranslationMetric(evaluate.Metric):
    """sacrebleu's corpus BLEU and chrF with its defaults: cased, and one reference for each prediction."""

    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description="BLEU and chrF, by sacrebleu.",
            citation="",
            features=datasets.Features({"predictions": text, "references": text}),
        )

    def _compute(self, predictions: list[str], references: list[str], language: str) -> dict[str, Any]:
        metrics = {"bleu": bleu_for(language), "chrf": CHRF()}
        scores = {name: m.corpus_score(list(predictions), [list(references)]).score for name, m in metrics.items()}
        return {**scores, "signatures": {name: str(metric.get_signature()) for name, metric in metrics.items()}}
