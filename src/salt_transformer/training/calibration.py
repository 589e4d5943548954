"""Fit the curves that give a translation its confidence."""

from copy import copy
from math import ceil

from sacrebleu import sentence_chrf

from ..data.directions import Pairs
from ..model.choosing import can_score_back, kind_of_total, with_score_back, with_wording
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
    curves = {"forward": calibrate([best.score for best in found], chrfs, "forward")}
    back = [index for index, (request, _) in enumerate(pairs) if can_score_back(engine, request)]
    bare = copy(engine)  # for a direction that has no wording, and for a folder whose owner has removed that file
    bare.wording = None
    for kind, judge in {"both": bare, "worded": engine}.items():
        if places := [index for index in back if kind_of_total(judge, pairs[index][0]) == kind]:
            worded = [with_wording(judge, pairs[index][0], [found[index]])[0] for index in places]
            totals = with_score_back(judge, [pairs[index][0] for index in places], worded)
            curves[kind] = calibrate(totals, [chrfs[index] for index in places], kind)
    return curves
