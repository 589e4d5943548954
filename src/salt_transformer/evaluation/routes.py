"""Between two languages other than English: is it better to go directly, or through English?"""

from copy import copy
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from sacrebleu import corpus_chrf

from ..data.directions import Direction
from ..model.engine import Engine
from ..model.flow import Flow
from ..progress import progress_bar
from .scores import PairsByDirection


class Routes(NamedTuple):
    """The chrF of each way."""

    directly: float
    through_english: float


def score_routes(engine: Engine, pairs: PairsByDirection) -> dict[Direction, Routes]:
    """For each direction that the model was trained to take both ways, whichever its config has it take."""
    direct, known = copy(engine), {*engine.abilities.directions}
    direct.abilities = replace(engine.abilities, through_english=())

    @cache  # one translation into English serves every target that has the same rows
    def translate(texts: tuple[str, ...], source: str, target: str) -> tuple[str, ...]:
        return tuple(passage.whole().text for passage in Flow(direct).translate(texts, target, source))

    ways = [way for way in pairs if {str(way), f"{way.source}-eng", f"eng-{way.target}"} <= known]
    scores = {}
    for way in progress_bar("Comparing routes", "direction", ways):
        texts, references = zip(*pairs[way], strict=True)
        found = translate(texts, *way), translate(translate(texts, way.source, "eng"), "eng", way.target)
        scores[way] = Routes(*(corpus_chrf(lines, [references]).score for lines in found))
    return scores
