"""From a translation's score to its confidence: the chrF that such a score had on dev, as a share of 100."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

DOUBTFUL = 0.5  # below this, a sentence needs a person's check
# The slope and the offset of a logistic curve: for a hypothesis's own score, for that plus its source's score given it,
# and for those with its wording. They serve a model that has stored none, and steady the fit on a small dev split.
USUAL = {"forward": (1.0, 0.5), "both": (0.7, 1.0), "worded": (0.4, 1.1)}


def confidence(score: float, kind: str, calibration: Mapping[str, Sequence[float]] | None) -> float:
    slope, offset = (calibration or {}).get(kind, USUAL[kind])
    return round(0.5 + 0.5 * math.tanh((slope * score + offset) / 2), 4)


def calibrate(scores: Sequence[float], chrfs: Sequence[float], kind: str) -> list[float]:
    """Logistic regression, by Newton's method."""
    x, y = np.stack([scores, np.ones(len(scores))], axis=1), np.array(chrfs) / 100
    curve = np.zeros(2)
    for _ in range(20):
        p = 0.5 + 0.5 * np.tanh(x @ curve / 2)
        curve -= np.linalg.solve(x.T * (p * (1 - p)) @ x + np.eye(2), x.T @ (p - y) + curve - USUAL[kind])
    return [round(max(float(curve[0]), 0.01), 4), round(float(curve[1]), 4)]  # a likelier one is never less sure
