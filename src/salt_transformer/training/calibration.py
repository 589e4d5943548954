"""Fit the curves that give a translation its confidence."""

from math import ceil

from sacrebleu import sentence_chrf

from ..data.directions import Pairs
from ..model.choosing import can_score_back, with_score_back
from ..model.confidence import calibrate
from ..model.engine import Engine, Request


def fit_confidence(engine: Engine, dev: Pairs, most: int = 300) -> dict[str, list[float]]:
    """On about `most` pairs, taken evenly from the directions."""
    pairs = [
        (Request(source, *direction), reference)
        for direction, rows in dev.items()
        for source, reference in rows[: ceil(most / len(dev))]
        if engine.fits(source)
    ]
    found = [row[0] for row in engine.translate([request for request, _ in pairs], num_beams=1)]
    chrfs = [sentence_chrf(best.text, [pair[1]]).score for best, pair in zip(found, pairs, strict=True)]
    back = [index for index, (request, _) in enumerate(pairs) if can_score_back(engine, request)]
    totals = with_score_back(engine, [pairs[index][0] for index in back], [found[index] for index in back])
    return {
        "forward": calibrate([best.score for best in found], chrfs, "forward"),
        "both": calibrate(totals, [chrfs[index] for index in back], "both"),
    }
