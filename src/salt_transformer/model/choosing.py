"""Of a search's hypotheses, choose the one that best explains the source.

A small model likes a fluent sentence that says less than the source, or something else. From such a sentence, the
source is unlikely. So each hypothesis's score gains that of the source given the hypothesis. Nothing explains a word
as well as a copy of it, so each frequent word that is left untranslated has a cost. Where the model has the
`wording.py` of a direction, that has a say too.
"""

from collections.abc import Sequence
from itertools import compress
from operator import not_
from typing import Any, NamedTuple

from .confidence import confidence
from .engine import Engine, Hypothesis, Request
from .sentence import faults

BACK_WEIGHTS = {"both": 0.6, "worded": 0.45}  # by the kind of total. The links between words do part of that job.
COPY_COST = 0.4
WIDER = 1.5  # unless the beams are given, a search to choose from has this many times the model's own
REACH = 0.1  # a rival's score back is seldom better than the leader's by more than this share


class Choice(NamedTuple):
    text: str
    confidence: float
    others: tuple[str, ...] = ()  # the hypotheses that were passed over


def can_choose(engine: Engine, **search: Any) -> bool:
    """A search that has one beam, that samples, or that is told how to weigh length, keeps its own best."""
    settings = {**engine.generation, **search}
    has_beams = (settings.get("num_beams") or 1) > 1
    return has_beams and not settings.get("do_sample") and settings.get("length_penalty") is None


def translate_and_choose(engine: Engine, requests: Sequence[Request], choose: bool, **search: Any) -> list[Choice]:
    beams, choose = {**engine.generation, **search}.get("num_beams") or 1, choose and can_choose(engine, **search)
    both_ways = [choose and can_score_back(engine, request) for request in requests]
    wide = {"num_beams": round(WIDER * beams), **search}
    with_rivals = iter(engine.translate(list(compress(requests, both_ways)), wide["num_beams"], **wide))
    alone = iter(engine.translate(list(compress(requests, map(not_, both_ways))), beams if choose else 1, **search))
    found = list(map(_soundest, requests, (next(with_rivals if is_wide else alone) for is_wide in both_ways)))
    chosen = [Choice(row[0].text, confidence(row[0].score, "forward", engine.calibration)) for row in found]

    rivals = {at: _weighed(engine, requests[at], _distinct(row)) for at, row in enumerate(found) if both_ways[at]}
    best: dict[int, Hypothesis] = {}
    for turn in (slice(1), slice(1, None)):  # the leader, and then the rivals that could still overtake it
        tried = [
            (index, hypothesis)
            for index, row in rivals.items()
            for hypothesis in row[turn]
            if index not in best or row[0].score - hypothesis.score <= REACH * (row[0].score - best[index].score)
        ]
        totals = with_score_back(engine, [requests[index] for index, _ in tried], [rival for _, rival in tried])
        for (index, hypothesis), total in zip(tried, totals, strict=True):
            if index not in best or total > best[index].score:
                best[index] = Hypothesis(hypothesis.text, total)
    for index, (text, total) in best.items():
        chosen[index] = Choice(text, confidence(total, kind_of_total(engine, requests[index]), engine.calibration))
    others = ([rival.text for rival in _distinct(row)] if len(row) > 1 else [] for row in found)
    return [it._replace(others=(*filter(it.text.__ne__, texts),)) for it, texts in zip(chosen, others, strict=True)]


def can_score_back(engine: Engine, request: Request) -> bool:
    """Only a direction that is known to be trained can judge."""
    abilities, back = engine.abilities, f"{request.target}-{request.source}"
    is_trained = back in abilities.directions or (abilities.needs_source and not abilities.directions)
    return request.source is not None and is_trained


def kind_of_total(engine: Engine, request: Request) -> str:
    """Each kind has its own curve of confidence."""
    return "worded" if engine.wording and engine.wording.knows(str(request.source), request.target) else "both"


def with_wording(engine: Engine, request: Request, hypotheses: list[Hypothesis]) -> list[Hypothesis]:
    if not engine.wording or kind_of_total(engine, request) != "worded":
        return hypotheses
    merits = engine.wording.merits(request.text, [it.text for it in hypotheses], str(request.source), request.target)
    return [Hypothesis(text, score + merit) for (text, score), merit in zip(hypotheses, merits, strict=True)]


def with_score_back(engine: Engine, requests: Sequence[Request], hypotheses: Sequence[Hypothesis]) -> list[float]:
    pairs = list(zip(requests, hypotheses, strict=True))
    backwards = [Request(hypothesis.text, request.target, str(request.source)) for request, hypothesis in pairs]
    scores = engine.score(backwards, [request.text for request in requests])
    return [
        hypothesis.score + BACK_WEIGHTS[kind_of_total(engine, request)] * back
        for (request, hypothesis), back in zip(pairs, scores, strict=True)
    ]


def _weighed(engine: Engine, request: Request, hypotheses: list[Hypothesis]) -> list[Hypothesis]:
    """With all but the score back, and the best first."""
    return _distinct(with_wording(engine, request, _with_costs(engine, request, hypotheses)))


def _with_costs(engine: Engine, request: Request, hypotheses: list[Hypothesis]) -> list[Hypothesis]:
    """Only a word with a token of its own counts. A rarer one is better left for the reader to see than guessed at."""

    def cost(translation: str) -> float:
        words = engine.reading.untranslated(request.text, translation, request.source, request.target)
        return COPY_COST * engine.token_counts(list(words)).count(1) if words else 0

    return [Hypothesis(text, score - cost(text)) for text, score in hypotheses]


def _soundest(request: Request, hypotheses: list[Hypothesis]) -> list[Hypothesis]:
    """One that needs no mending is better than any that does."""
    if len(hypotheses) == 1:
        return hypotheses
    counts = [faults(request.text, hypothesis.text) for hypothesis in hypotheses]
    return [hypothesis for hypothesis, count in zip(hypotheses, counts, strict=True) if count == min(counts)]


def _distinct(hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
    """The likeliest first. Two runs of tokens may spell one text."""
    found: dict[str, Hypothesis] = {}
    for hypothesis in sorted(hypotheses, key=lambda hypothesis: -hypothesis.score):
        found.setdefault(hypothesis.text, hypothesis)
    return list(found.values())
