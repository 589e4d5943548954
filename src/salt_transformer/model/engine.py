"""An engine takes sentences and returns scored hypotheses. It knows nothing of layout, figures or files."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from itertools import islice
from statistics import fmean
from typing import Any, NamedTuple

from .abilities import Abilities
from .conventions import Conventions
from .detection import Detector
from .reading import Reading
from .wording import Wording

# For beam search, where neither the call nor the model says otherwise. It stops once as many translations have ended
# as there are beams, as CTranslate2's always does. That favours short ones, and the penalty makes up for it.
# They are not in the saved generation config, which could then not be set to one beam.
BEAM_DEFAULTS = {"early_stopping": True, "length_penalty": 1.4}
_DIGIT = re.compile(r"^▁?\d|^<0x3\d>")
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


class Hypothesis(NamedTuple):
    text: str
    score: float  # the mean log-probability of its tokens


class Engine(ABC):
    """
    Attributes:
        generation: The model's own settings for the search, by the names of a generation config.
        detector: Of the model's languages, if it has stored one.
        wording: Of its training pairs, if it has stored that.
        calibration: See `confidence.py`.
    """

    abilities: Abilities
    generation: Mapping[str, Any]
    detector: Detector | None = None
    wording: Wording | None = None
    reading = Reading()
    calibration: Mapping[str, Sequence[float]] | None = None

    @abstractmethod
    def fits(self, sentence: str, stretch: float = 1) -> bool:
        """Whether it is within `stretch` times the length that the model translates well."""

    @abstractmethod
    def translate(self, requests: Sequence[Request], count: int = 1, **search: Any) -> list[list[Hypothesis]]:
        """For each, up to `count` hypotheses, with the search's best first. `search` overrides `generation`."""

    @abstractmethod
    def token_scores(self, requests: Sequence[Request], translations: Sequence[str]) -> list[list[float]]:
        """The log-probability of each token of each translation, and of its end."""

    @abstractmethod
    def token_counts(self, words: list[str]) -> list[int]:
        """Of words of a translation."""

    def score(self, requests: Sequence[Request], translations: Sequence[str]) -> list[float]:
        """The score that each translation would have, as a hypothesis."""
        return list(map(fmean, self.token_scores(requests, translations))) if requests else []

    def word_scores(self, requests: Sequence[Request], translations: Sequence[Sequence[str]]) -> list[list[float]]:
        """The log-probability of each word."""
        if not requests:
            return []
        words = list({word for row in translations for word in row})
        counts = dict(zip(words, self.token_counts(words), strict=True))
        scores = map(iter, self.token_scores(requests, [" ".join(row) for row in translations]))
        return [[sum(islice(rest, counts[w])) for w in row] for rest, row in zip(scores, translations, strict=True)]


class TaggedEngine(Engine):
    """For our own models, whose source starts with the target's tag. A subclass works on token ids alone."""

    def __init__(
        self, config: Mapping[str, Any], languages: Sequence[str], tokens: Mapping[str, int], detector: Detector | None
    ) -> None:
        self.abilities = Abilities.of(config, languages)
        self.max_source_tokens = config["max_source_tokens"]
        self.calibration = config.get("confidence")
        self.detector = detector if detector and set(detector.languages) == set(languages) else None
        self.reading = Reading(tokens, self.detector, Conventions(config.get("conventions")))
        self.digits = [index for token, index in tokens.items() if _DIGIT.search(token)]

    @abstractmethod
    def encode(self, texts: list[str]) -> list[Ids]:
        """With the end of sentence, and no tag."""

    @abstractmethod
    def spell(self, rows: list[Ids]) -> list[str]: ...

    @abstractmethod
    def tag_id(self, language: str) -> int: ...

    @abstractmethod
    def search(self, sources: list[Ids], count: int, barred: Ids, **settings: Any) -> list[Scored]:
        """No token of `barred`, and no special one, is written."""

    @abstractmethod
    def score_ids(self, sources: list[Ids], targets: list[Ids]) -> list[list[float]]: ...

    def fits(self, sentence: str, stretch: float = 1) -> bool:
        if sentence.isascii() and len(sentence) + 2 < self.max_source_tokens:
            return True  # no character of it can be more than one token
        return len(self.encode([sentence])[0]) < stretch * self.max_source_tokens

    def sources(self, requests: Sequence[Request]) -> list[Ids]:
        tags = {target: self.tag_id(target) for target in {request.target for request in requests}}
        encoded = self.encode([request.text for request in requests])
        return [[tags[request.target], *ids] for request, ids in zip(requests, encoded, strict=True)]

    def search_for(self, requests: Sequence[Request], count: int, **search: Any) -> list[Scored]:
        """A small model is apt to invent a number, or to write one twice. So digits are barred if the source has none,
        and otherwise no three tokens may come again, unless some do in the source."""
        sources, found, digits = self.sources(requests), dict[int, Scored](), set(self.digits)
        groups: dict[tuple[bool, bool], list[int]] = {}
        for index, ids in enumerate(sources):
            has_digits = not digits.isdisjoint(ids)
            is_varied = has_digits and len(set(zip(ids, ids[1:], ids[2:], strict=False))) == len(ids) - 2
            groups.setdefault((has_digits, is_varied), []).append(index)
        for (has_digits, is_varied), group in groups.items():
            settings = ({"no_repeat_ngram_size": 3} if is_varied else {}) | search
            barred = [] if has_digits else self.digits
            results = self.search([sources[index] for index in group], count, barred, **settings)
            found.update(zip(group, results, strict=True))
        return [found[index] for index in range(len(sources))]

    def translate(self, requests: Sequence[Request], count: int = 1, **search: Any) -> list[list[Hypothesis]]:
        found = self.search_for(requests, count, **search)
        texts = iter(self.spell([ids for row in found for ids, _ in row]))
        return [[Hypothesis(" ".join(next(texts).split()), score) for _, score in row] for row in found]

    def token_scores(self, requests: Sequence[Request], translations: Sequence[str]) -> list[list[float]]:
        return self.score_ids(self.sources(requests), self.encode(list(translations)))

    def token_counts(self, words: list[str]) -> list[int]:
        return [len(ids) - 1 for ids in self.encode(words)]
