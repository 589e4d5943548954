"""From texts to sentences and back: the handling that every engine shares."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from tqdm.auto import tqdm

from .configuration_salt import SaltConfig
from .errors import UsageError
from .segmentation import Piece, is_all_capitals, segment, sentence_case
from .tokenization_salt import SaltTokenizer

Request = tuple[str, str]  # a sentence as the model sees it, and the language that it should become
Decoded = tuple[list[int], list[list[int]]]  # which of the sources a batch held, and their translations


def length_limit(source_tokens: Any) -> Any:
    """The most tokens in a translation, its end included. It stops a model that repeats itself."""
    return 3 * source_tokens + 10


class Translator:
    """Splits texts into sentences, has `decode` translate those, and puts them back."""

    tokenizer: SaltTokenizer

    @property
    def config(self) -> SaltConfig:
        raise NotImplementedError

    def __call__(self, inputs: str | Iterable[str], **kwargs: Any) -> list[dict[str, str]]:
        languages = {name: kwargs.pop(name, None) for name in ("tgt_lang", "src_lang")}
        documents = self.preprocess([inputs] if isinstance(inputs, str) else list(inputs), **languages)
        return self.postprocess(self._forward(documents, **kwargs))

    def decode(self, sources: list[list[int]], **generation: Any) -> Iterator[Decoded]:
        """Translate tagged token ids, batch by batch, in any order."""
        raise NotImplementedError

    def check_direction(self, src_lang: str | None, tgt_lang: str) -> None:
        self.tokenizer.check_language(tgt_lang)
        if src_lang is not None:
            self.tokenizer.check_language(src_lang)
        trained = self.config.directions or []
        meant = [d for d in trained if d.endswith(f"-{tgt_lang}") and src_lang in (None, d.split("-")[0])]
        if trained and not meant and not self.config.unlisted_directions:
            asked = f"{src_lang}-{tgt_lang}" if src_lang else f"translation into {tgt_lang}"
            raise UsageError(f"This model was not trained on {asked}. Its directions are: {', '.join(trained)}.")
        if stale := [direction for direction in meant if direction in (self.config.stale_directions or [])]:
            warnings.warn(
                f"This model was last trained without {', '.join(stale)}, and may have forgotten.", stacklevel=1
            )

    def preprocess(
        self, texts: list[str], tgt_lang: str | list[str] | None = None, src_lang: str | None = None
    ) -> dict[str, Any]:
        if not all(isinstance(text, str) for text in texts):
            raise UsageError("The pipeline translates a string or a list of strings.")
        tgt_lang = self.tokenizer.tgt_lang if tgt_lang is None else tgt_lang
        if tgt_lang is None:
            raise UsageError(f"Give tgt_lang, the language to translate into: {', '.join(self.tokenizer.languages)}.")
        if isinstance(tgt_lang, str):
            self.check_direction(src_lang, tgt_lang)
            targets = [tgt_lang] * len(texts)
        else:
            targets = list(tgt_lang)
            if len(targets) != len(texts):
                raise UsageError("tgt_lang must be one language, or a list with one language for each text.")
            for target in dict.fromkeys(targets):
                self.check_direction(src_lang, target)
        return {"documents": [_Document(segment(t, self._fits), to) for t, to in zip(texts, targets, strict=True)]}

    def _fits(self, sentence: str) -> bool:
        if sentence.isascii() and len(sentence) + 2 < self.config.max_source_tokens:
            return True  # no character of it can be more than one token
        [ids] = self.tokenizer.encode_plainly([_as_the_model_sees(sentence)])
        return len(ids) < self.config.max_source_tokens

    def _forward(self, inputs: dict[str, Any], progress: bool = False, **generation: Any) -> dict[str, Any]:
        requests = list(dict.fromkeys(request for document in inputs["documents"] for request in document.requests()))
        tags = {target: self.tokenizer.tag_id(target) for target in {target for _, target in requests}}
        encoded = self.tokenizer.encode_plainly([sentence for sentence, _ in requests])
        sources = [[tags[target], *ids] for (_, target), ids in zip(requests, encoded, strict=True)]
        translations: dict[Request, str] = {}
        with tqdm(total=len(sources), unit="sentence", disable=not progress, delay=2, leave=False) as bar:
            for indices, outputs in self.decode(sources, **generation):
                for index, text in zip(indices, self.tokenizer.decode(outputs, skip_special_tokens=True), strict=True):
                    translations[requests[index]] = " ".join(text.split())
                bar.update(len(indices))
        return {**inputs, "translations": translations}

    def postprocess(self, outputs: dict[str, Any]) -> list[dict[str, str]]:
        return [{"translation_text": document.assemble(outputs["translations"])} for document in outputs["documents"]]


def _as_the_model_sees(sentence: str) -> str:
    return sentence_case(sentence) if is_all_capitals(sentence) else sentence


class _Document:
    """One text in pieces, and its target language."""

    def __init__(self, pieces: list[Piece], target: str) -> None:
        self.pieces = pieces
        self.target = target

    def requests(self) -> Iterator[Request]:
        return ((_as_the_model_sees(piece.text), self.target) for piece in self.pieces if piece.translate)

    def assemble(self, translations: dict[Request, str]) -> str:
        parts = []
        for text, translate in self.pieces:
            if translate:
                result = translations[_as_the_model_sees(text), self.target] or text  # never drop a sentence
                text = result.upper() if is_all_capitals(text) else result
            parts.append(text)
        return "".join(parts)
