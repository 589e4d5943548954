"""The one way that a text goes, whoever asks and whichever engine answers:

text -> sentences, with what must not change set aside -> their language -> engine -> best hypothesis -> put back
"""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

from .capitals import best_readings
from .choosing import Choice, can_choose, translate_and_choose
from .cutting import Cut, looks_like_a_name
from .engine import Engine, Request
from .errors import UsageError
from .finishing import finish_all
from .segmentation import readable, segment
from .sentence import Sentence
from .wrapped_lines import join_wrapped_lines, looks_wrapped

NAME_CONFIDENCE = 0.4  # it may be a word that the model never saw
CHUNK = 2048  # sentences that the engine gets at a time
_UNREADABLE = "Not translated: the model does not know its letters."
_SURROGATE = re.compile("[\ud800-\udfff]")
Progress = Callable[[int, int], None]  # is told how many sentences are done, and of how many


@dataclass
class Translation:
    """
    Attributes:
        src_lang: The language that it was given or found to be in, if any.
        confidence: From 0 to 1. That of several sentences is the lowest.
        notes: What a person should know of it.
    """

    text: str
    src_lang: str | None = None
    confidence: float = 1.0
    notes: list[str] = field(default_factory=list)


@dataclass
class _Unit:
    """A sentence on its way."""

    text: str
    target: str
    document: int
    result: Translation


class Passage:
    """A text, as the layout to keep and the sentences to translate."""

    def __init__(self, parts: list[str | _Unit]) -> None:
        self.parts = parts
        self.units = [part for part in parts if isinstance(part, _Unit)]

    @property
    def sentences(self) -> list[Translation]:
        return [unit.result for unit in self.units]

    def pairs(self) -> list[tuple[str, Translation]]:
        """Each sentence as it came, with its result."""
        return [(unit.text, unit.result) for unit in self.units]

    def whole(self) -> Translation:
        letters = Counter[str | None]()
        for unit in self.units:  # mixed text counts as the language that was translated
            letters[unit.result.src_lang] += len(unit.text) * (unit.result.src_lang != unit.target)
        return Translation(
            "".join(part if isinstance(part, str) else part.result.text for part in self.parts),
            max(letters, key=letters.__getitem__, default=None),
            min((sentence.confidence for sentence in self.sentences), default=1.0),
            list(dict.fromkeys(note for sentence in self.sentences for note in sentence.notes)),
        )


def check_texts(texts: Sequence[str]) -> None:
    if not all(isinstance(text, str) for text in texts):
        raise UsageError("Give a string or a list of strings.")
    if any(map(_SURROGATE.search, texts)):
        raise UsageError("A text holds half of a character (a lone surrogate). Check how it was decoded.")


def with_whole_lines(texts: Sequence[str], join_lines: bool) -> list[str]:
    """Join the lines that end in mid-sentence, or else warn if there seem to be some."""
    check_texts(texts)
    if not join_lines and any(map(looks_wrapped, texts)):
        warnings.warn(
            "Lines seem to end in the middle of sentences, as in text copied from a PDF, and each line is "
            "translated alone. To join them, give --join-lines (in Python, join_lines=True).",
            stacklevel=1,
        )
    return list(map(join_wrapped_lines, texts) if join_lines else texts)


class Aids(Protocol):
    """What people have settled, which comes before the model."""

    def recall(self, text: str, source: str | None, target: str) -> Translation | None: ...

    def terms(self, words: Sequence[str], source: str | None, target: str) -> list[tuple[tuple[int, int], str]]:
        """Stretches of `words`, each with its required translation."""


class Flow:
    """
    Args:
        name_of: What a note calls a language.
        choose: Whether to choose among the beams' hypotheses, as `choosing.py` does.
        search: Settings for the engine, such as `num_beams`.
    """

    def __init__(self, engine: Engine, name_of: Callable[[str], str] = str, choose: bool = True, **search: Any) -> None:
        self.engine, self.name_of, self.choose, self.search = engine, name_of, choose, search
        self.aids: Aids | None = None

    def translate(
        self,
        texts: Sequence[str],
        tgt_lang: str | Sequence[str],
        src_lang: str | None = None,
        one_document: bool = False,
        progress: Progress | None = None,
    ) -> list[Passage]:
        """
        Args:
            tgt_lang: A code, or one for each text.
            one_document: Whether the texts are parts of one, and so can tell of each other's language.
        """
        check_texts(texts)
        targets = [tgt_lang] * len(texts) if isinstance(tgt_lang, str) else list(tgt_lang)
        if len(targets) != len(texts):
            raise UsageError("tgt_lang must be one language, or a list with one language for each text.")
        for target in {tgt_lang} if isinstance(tgt_lang, str) else set(targets):
            self.engine.abilities.check_direction(src_lang, target)
        passages = [
            self._split(text, src_lang, target, 0 if one_document else number)
            for number, (text, target) in enumerate(zip(texts, targets, strict=True))
        ]
        units = [unit for passage in passages for unit in passage.units]
        units = [unit for unit in units if not self._is_recalled(unit) and not self._is_a_name(unit)]
        self._carry(units if src_lang else self._find_languages(units), progress)
        return passages

    def _split(self, text: str, source: str | None, target: str, document: int = 0) -> Passage:
        return Passage(
            [
                _Unit(piece, target, document, Translation(piece, source)) if has_words else piece
                for piece, has_words in segment(text, self.engine.reading.is_common)
            ]
        )

    def _is_recalled(self, unit: _Unit) -> bool:
        found = self.aids.recall(unit.text, unit.result.src_lang, unit.target) if self.aids else None
        if found:
            unit.result = found
        return found is not None

    def _is_a_name(self, unit: _Unit) -> bool:
        if is_name := looks_like_a_name(self.engine, unit.text):
            unit.result.notes.append("Not translated: it looks like a name.")
            unit.result.confidence = NAME_CONFIDENCE
        return is_name

    def _find_languages(self, units: list[_Unit]) -> list[_Unit]:
        """Returns those that are to be translated. The others get a note."""
        abilities, wanted = self.engine.abilities, []
        possible = {target: abilities.sources_for(target) for target in {unit.target for unit in units}}
        if self.engine.detector is None:
            for unit in units:
                unit.result.src_lang = possible[unit.target][0] if len(possible[unit.target]) == 1 else None
            return units
        found = self.engine.detector.sources(
            [readable(unit.text) for unit in units], [unit.target for unit in units], [unit.document for unit in units]
        )
        for unit, source in zip(units, found, strict=True):
            unit.result.src_lang = source
            if source in possible[unit.target]:
                wanted.append(unit)
            elif source == unit.target:
                unit.result.notes.append(f"Not translated: it is already in {self.name_of(unit.target)}.")
            else:
                language = self.name_of(source) if source else "a language that the model lacks"
                reason = f", which the model can't put into {self.name_of(unit.target)}" if source else ""
                unit.result.notes.append(f"Not translated: it seems to be in {language}{reason}.")
                unit.result.confidence = 0.0
        return wanted

    def _carry(self, units: list[_Unit], progress: Progress | None) -> None:
        """Each goes to the first language of its route. One that is not yet there goes on from that, as a text."""
        vias = list(map(self._first_stop, units))
        for source, via in {(unit.result.src_lang, via) for unit, via in zip(units, vias, strict=True)}:
            self.engine.abilities.warn_if_stale(source, via)
        cuts = [
            Cut(self.engine, unit.text, unit.result.src_lang, via, partial(self._terms_in, unit))
            for unit, via in zip(units, vias, strict=True)
        ]
        sentences = [sentence for cut in cuts for sentence in cut.sentences]
        for sentence in sentences:
            if self.aids:
                words = list(map(sentence.label, sentence.seen.split()))
                sentence.terms = self.aids.terms(words, sentence.source, str(sentence.target))
        results = finish_all(self.engine, self.read(sentences, progress))
        finished, onward = dict(zip(sentences, results, strict=True)), []
        for unit, via, cut in zip(units, vias, cuts, strict=True):
            result, done = unit.result, [finished[sentence] for sentence in cut.sentences]
            result.text = cut.joined({sentence: finished[sentence].text for sentence in cut.sentences})
            result.confidence = min((part.confidence for part in done), default=NAME_CONFIDENCE if cut.names else 0.0)
            result.notes += [note for part in done for note in part.notes] if done or cut.names else [_UNREADABLE]
            result.notes += [f"Not translated: {name} looks like a name." for name in cut.names]
            if via != unit.target:
                onward.append((result, via, self._split(result.text, via, unit.target)))
                if self._terms_in(unit, unit.text):
                    result.notes.append("Check its terms, which the glossary may not have reached.")
        if onward:
            self._carry([unit for *_, passage in onward for unit in passage.units], progress)
        for result, via, passage in onward:
            last = passage.whole()
            result.text, result.confidence = last.text, min(result.confidence, last.confidence)
            result.notes += [f"Translated through {self.name_of(via)}.", *last.notes]

    def _first_stop(self, unit: _Unit) -> str:
        """A glossary's terms can be placed only on the direct way, so a sentence with some takes that if it can."""
        abilities, source = self.engine.abilities, unit.result.src_lang
        via = abilities.route(source, unit.target)[0] if source else unit.target
        could_go_directly = via != unit.target and abilities.knows(str(source), unit.target)
        return unit.target if could_go_directly and self._terms_in(unit, unit.text) else via

    def _terms_in(self, unit: _Unit, text: str) -> list[str]:
        words = text.split()
        terms = self.aids.terms(words, unit.result.src_lang, unit.target) if self.aids else []
        return [" ".join(words[slice(*span)]) for span, _ in terms]

    def read(self, sentences: Sequence[Sentence], progress: Progress | None = None) -> list[tuple[Sentence, Choice]]:
        """Each as the model was given it, with what the model made of it."""
        if self.choose and can_choose(self.engine, **self.search):
            return best_readings(self.engine, sentences, lambda requests: self.ask(requests, progress))
        choices = self.ask([sentence.request() for sentence in sentences], progress)
        return [(sentence, choices[sentence.request()]) for sentence in sentences]

    def ask(self, requests: list[Request], progress: Progress | None) -> dict[Request, Choice]:
        distinct = sorted(dict.fromkeys(requests), key=lambda request: len(request.text))
        choices: dict[Request, Choice] = {}
        size = CHUNK // 8 if progress else CHUNK
        for start in range(0, len(distinct), size):
            chunk = distinct[start : start + size]
            chosen = translate_and_choose(self.engine, chunk, self.choose, **self.search)
            choices.update(zip(chunk, chosen, strict=True))
            if progress:
                progress(len(choices), len(distinct))
        return choices
