"""An engine takes sentences and returns scored hypotheses. It knows nothing of layout, figures or files."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .abilities import Abilities
from .detection import Detector

# For beam search, where neither the call nor the model says otherwise. It stops once as many translations have ended
# as there are beams, as CTranslate2's always does. That favours short ones, and the penalty makes up for it.
# They are not in the saved generation config, which could then not be set to one beam.
BEAM_DEFAULTS = {"early_stopping": True, "length_penalty": 1.4}
Ids = list[int]
Scored = list[tuple[Ids, float]]  # a source's hypotheses


def length_limit(source_tokens: Any) -> Any:
    """The most tokens in a translation, its end included. It stops a model that repeats itself."""
    return 3 * source_tokens + 10


def language_tag(language: str) -> str:
    return f"<{language}>"


class Request(NamedTuple):
    text: str
    source: str | None
    target: str
    without_repeats: bool = False  # no three tokens may come again, unless some do in the text


class Hypothesis(NamedTuple):
    text: str
    score: float  # the mean log-probability of its tokens


class Engine(ABC):
    """
    Attributes:
        generation: The model's own settings for the search, by the names of a generation config.
        detector: Of the model's languages, if it has stored one.
        calibration: See `confidence.py`.
    """

    abilities: Abilities
    generation: Mapping[str, Any]
    detector: Detector | None = None
    calibration: Mapping[str, Sequence[float]] | None = None

    @abstractmethod
    def fits(self, sentence: str) -> bool:
        """Whether it is short enough to be translated whole."""

    @abstractmethod
    def translate(self, requests: Sequence[Request], count: int = 1, **search: Any) -> list[list[Hypothesis]]:
        """For each, up to `count` hypotheses, with the search's best first. `search` overrides `generation`."""

    @abstractmethod
    def score(self, requests: Sequence[Request], translations: Sequence[str]) -> list[float]:
        """The score that each translation would have, as a hypothesis."""


class TaggedEngine(Engine):
    """For our own models, whose source starts with the target's tag. A subclass works on token ids alone."""

    def __init__(self, config: Mapping[str, Any], languages: Sequence[str], detector: Detector | None) -> None:
        self.abilities = Abilities.of(config, languages)
        self.max_source_tokens = config["max_source_tokens"]
        self.calibration = config.get("confidence")
        self.detector = detector if detector and set(detector.languages) == set(languages) else None

    @abstractmethod
    def encode(self, texts: list[str]) -> list[Ids]:
        """With the end of sentence, and no tag."""

    @abstractmethod
    def spell(self, rows: list[Ids]) -> list[str]: ...

    @abstractmethod
    def tag_id(self, language: str) -> int: ...

    @abstractmethod
    def search(self, sources: list[Ids], count: int, **settings: Any) -> list[Scored]: ...

    @abstractmethod
    def score_ids(self, sources: list[Ids], targets: list[Ids]) -> list[float]: ...

    def fits(self, sentence: str) -> bool:
        if sentence.isascii() and len(sentence) + 2 < self.max_source_tokens:
            return True  # no character of it can be more than one token
        return len(self.encode([sentence])[0]) < self.max_source_tokens

    def sources(self, requests: Sequence[Request]) -> list[Ids]:
        tags = {target: self.tag_id(target) for target in {request.target for request in requests}}
        encoded = self.encode([request.text for request in requests])
        return [[tags[request.target], *ids] for request, ids in zip(requests, encoded, strict=True)]

    def search_for(self, requests: Sequence[Request], count: int, **search: Any) -> list[Scored]:
        sources, found = self.sources(requests), dict[int, Scored]()
        barred = [
            request.without_repeats and len(set(zip(ids, ids[1:], ids[2:], strict=False))) == len(ids) - 2
            for request, ids in zip(requests, sources, strict=True)
        ]
        for bar in set(barred):
            group = [index for index in range(len(sources)) if barred[index] == bar]
            settings = ({"no_repeat_ngram_size": 3} if bar else {}) | search
            found.update(zip(group, self.search([sources[index] for index in group], count, **settings), strict=True))
        return [found[index] for index in range(len(sources))]

    def translate(self, requests: Sequence[Request], count: int = 1, **search: Any) -> list[list[Hypothesis]]:
        found = self.search_for(requests, count, **search)
        texts = iter(self.spell([ids for row in found for ids, _ in row]))
        return [[Hypothesis(" ".join(next(texts).split()), score) for _, score in row] for row in found]

    def score(self, requests: Sequence[Request], translations: Sequence[str]) -> list[float]:
        return self.score_ids(self.sources(requests), self.encode(list(translations))) if requests else []
