"""From texts to sentences and back: the handling that every engine shares."""

import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from tqdm.auto import tqdm

from .configuration_salt import SaltConfig
from .errors import UsageError
from .literals import hide_literals, restore_literals
from .segmentation import Piece, is_all_capitals, segment, sentence_case
from .tokenization_salt import SaltTokenizer
from .wrapped_lines import join_wrapped_lines, looks_wrapped

_SURROGATE = re.compile("[\ud800-\udfff]")
TEXT_OPTIONS = ("tgt_lang", "src_lang", "join_lines")
# For beam search, where neither the call nor the model says otherwise. It stops once as many translations have ended
# as there are beams, as CTranslate2's always does. That favours short ones, and the penalty makes up for it.
# They are not in the saved generation config, which could then not be set to one beam.
BEAM_DEFAULTS = {"early_stopping": True, "length_penalty": 1.4}
Request = tuple[str, str]  # a sentence as the model sees it, and the language that it should become
Decoded = tuple[list[int], list[list[int]]]  # which of the sources a batch held, and their translations


def length_limit(source_tokens: Any) -> Any:
    """The most tokens in a translation, its end included. It stops a model that repeats itself."""
    return 3 * source_tokens + 10


def search_settings(sentence: str, ids: list[int]) -> dict[str, int]:
    """A small model is apt to write a number twice. So where there is one, no three tokens may come again, unless the
    sentence repeats itself too."""
    triples = set(zip(ids, ids[1:], ids[2:], strict=False))
    return {"no_repeat_ngram_size": 3} if re.search("[0-9]", sentence) and len(triples) == len(ids) - 2 else {}


class Translator:
    """Splits texts into sentences, has `decode` translate those, and puts them back."""

    tokenizer: SaltTokenizer

    @property
    def config(self) -> SaltConfig:
        raise NotImplementedError

    def __call__(self, inputs: str | Iterable[str], **kwargs: Any) -> list[dict[str, str]]:
        options = {name: kwargs.pop(name) for name in TEXT_OPTIONS if name in kwargs}
        documents = self.preprocess([inputs] if isinstance(inputs, str) else list(inputs), **options)
        return self.postprocess(self._forward(documents, **kwargs))

    def decode(self, sources: list[list[int]], **generation: Any) -> Iterator[Decoded]:
        """Translate tagged token ids, batch by batch, in any order."""
        raise NotImplementedError

    def check_direction(self, src_lang: str | None, tgt_lang: str) -> list[str]:
        """The languages to translate into, one after the other: `tgt_lang` alone, or another on the way to it."""
        self.tokenizer.check_language(tgt_lang)
        if src_lang is not None:
            self.tokenizer.check_language(src_lang)
        trained, route = self.config.directions or [], [tgt_lang]
        meant = [d for d in trained if d.endswith(f"-{tgt_lang}") and src_lang in (None, d.split("-")[0])]
        if trained and not meant and not self.config.unlisted_directions:
            ways = {via: [f"{src_lang}-{via}", f"{via}-{tgt_lang}"] for via in ("eng", *self.tokenizer.languages)}
            via = next((via for via in ways if set(ways[via]) <= set(trained)), None)
            if via is None or src_lang == tgt_lang:
                asked = f"{src_lang}-{tgt_lang}" if src_lang else f"translation into {tgt_lang}"
                raise UsageError(f"This model was not trained on {asked}. Its directions are: {', '.join(trained)}.")
            meant, route = ways[via], [via, tgt_lang]
        if stale := [direction for direction in meant if direction in (self.config.stale_directions or [])]:
            warnings.warn(
                f"This model was last trained without {', '.join(stale)}, and may have forgotten.", stacklevel=1
            )
        return route

    def preprocess(
        self,
        texts: list[str],
        tgt_lang: str | list[str] | None = None,
        src_lang: str | None = None,
        join_lines: bool = False,
    ) -> dict[str, Any]:
        if not all(isinstance(text, str) for text in texts):
            raise UsageError("The pipeline translates a string or a list of strings.")
        if any(map(_SURROGATE.search, texts)):
            raise UsageError("A text holds half of a character (a lone surrogate). Check how it was decoded.")
        tgt_lang = self.tokenizer.tgt_lang if tgt_lang is None else tgt_lang
        if tgt_lang is None:
            raise UsageError(f"Give tgt_lang, the language to translate into: {', '.join(self.tokenizer.languages)}.")
        targets = [tgt_lang] * len(texts) if isinstance(tgt_lang, str) else list(tgt_lang)
        if len(targets) != len(texts):
            raise UsageError("tgt_lang must be one language, or a list with one language for each text.")
        routes = {
            to: self.check_direction(src_lang, to) for to in set([tgt_lang] if isinstance(tgt_lang, str) else targets)
        }
        if join_lines:
            texts = list(map(join_wrapped_lines, texts))
        elif any(map(looks_wrapped, texts)):
            warnings.warn(
                "Lines seem to end in the middle of sentences, as in text copied from a PDF, and each line is "
                "translated alone. To join them, give --join-lines (in Python, join_lines=True).",
                stacklevel=1,
            )
        return {"texts": texts, "routes": [routes[target] for target in targets]}

    def fits(self, sentence: str) -> bool:
        seen = Sentence(sentence).seen
        if seen.isascii() and len(seen) + 2 < self.config.max_source_tokens:
            return True  # no character of it can be more than one token
        [ids] = self.tokenizer.encode_plainly([seen])
        return len(ids) < self.config.max_source_tokens

    def _forward(self, inputs: dict[str, Any], **generation: Any) -> dict[str, Any]:
        texts, routes = list(inputs["texts"]), inputs["routes"]
        for leg in range(max(map(len, routes), default=0)):
            documents = {
                index: _Document(segment(texts[index], self.fits), route[leg])
                for index, route in enumerate(routes)
                if leg < len(route)
            }
            requests = dict.fromkeys(request for document in documents.values() for request in document.requests())
            translations = self._translate(list(requests), **generation)
            for index, document in documents.items():
                texts[index] = document.assemble(translations)
        return {"texts": texts}

    def _translate(self, requests: list[Request], progress: bool = False, **generation: Any) -> dict[Request, str]:
        tags = {target: self.tokenizer.tag_id(target) for target in {target for _, target in requests}}
        encoded = self.tokenizer.encode_plainly([sentence for sentence, _ in requests])
        sources = [[tags[target], *ids] for (_, target), ids in zip(requests, encoded, strict=True)]
        searches: dict[tuple, list[int]] = {}
        for index, ((sentence, _), source) in enumerate(zip(requests, sources, strict=True)):
            searches.setdefault(tuple(search_settings(sentence, source).items()), []).append(index)
        translations: dict[Request, str] = {}
        with tqdm(total=len(sources), unit="sentence", disable=not progress, delay=2, leave=False) as bar:
            for settings, group in searches.items():
                for batch, outputs in self.decode([sources[index] for index in group], **dict(settings) | generation):
                    for place, text in zip(
                        batch, self.tokenizer.decode(outputs, skip_special_tokens=True), strict=True
                    ):
                        translations[requests[group[place]]] = " ".join(text.split())
                    bar.update(len(batch))
        return translations

    def postprocess(self, outputs: dict[str, Any]) -> list[dict[str, str]]:
        return [{"translation_text": text} for text in outputs["texts"]]


class Sentence:
    """A sentence as the model sees it, and the way back from its translation."""

    def __init__(self, text: str) -> None:
        self.text = text
        hidden, self.literals = hide_literals(text)
        self.in_capitals = is_all_capitals(hidden)
        self.seen = sentence_case(hidden) if self.in_capitals else hidden

    def finish(self, translation: str) -> str:
        if not translation:
            return self.text  # never drop a sentence
        return restore_literals(translation.upper() if self.in_capitals else translation, self.seen, self.literals)

    def label(self, word: str) -> str:
        """A word of `seen`, or of its translation, as a reader would see it."""
        word = word.upper() if self.in_capitals else word
        return re.sub("[0-9]+", lambda number: self.literals.get(number[0], number[0]), word)


class _Document:
    """One text in pieces, and its target language."""

    def __init__(self, pieces: list[Piece], target: str) -> None:
        self.parts = [Sentence(text) if translate else text for text, translate in pieces]
        self.target = target

    def requests(self) -> Iterator[Request]:
        return ((part.seen, self.target) for part in self.parts if isinstance(part, Sentence))

    def assemble(self, translations: dict[Request, str]) -> str:
        return "".join(
            part if isinstance(part, str) else part.finish(translations[part.seen, self.target]) for part in self.parts
        )
