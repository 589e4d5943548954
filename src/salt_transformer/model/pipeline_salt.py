"""`pipeline("translation")`: texts in, texts out, in the same layout."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import torch
from torch import Tensor
from tqdm.auto import tqdm
from transformers import LogitsProcessor, LogitsProcessorList, Pipeline

from .errors import UsageError
from .segmentation import Piece, is_all_capitals, segment, sentence_case

Request = tuple[str, str]  # a sentence as the model sees it, and the language that it should become
BATCH_SIZE = 64


class LengthLimit(LogitsProcessor):
    """End each row at its own limit, so that a translation does not depend on the longest sentence in its batch."""

    def __init__(self, limits: Tensor, eos_token_id: int) -> None:
        self.limits = limits
        self.eos_token_id = eos_token_id

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        over = (input_ids.size(1) >= self.limits).repeat_interleave(len(scores) // len(self.limits))  # for each beam
        if not over.any():
            return scores
        only_end = torch.full_like(scores, -torch.inf)
        only_end[:, self.eos_token_id] = scores[:, self.eos_token_id].clamp(min=-1e4)
        return torch.where(over[:, None], only_end, scores)


class SaltTranslationPipeline(Pipeline):
    """Splits texts into sentences, translates those in batches of like length, and puts them back.

    Threads may share one pipeline.
    """

    _load_processor = _load_image_processor = _load_feature_extractor = False
    _load_tokenizer = True

    def __call__(self, inputs: str | Iterable[str], **kwargs: Any) -> list[dict[str, str]]:
        """Returns one `{"translation_text": ...}` for each text, in order.

        Args:
            tgt_lang: The language to translate into, or a list with one for each text.
            src_lang: Optional. If it is given, a pair that the model was not trained on is refused.
            batch_size: Sentences in a batch.
            progress: Show a progress bar on standard error.
            kwargs: Passed to `generate()`, such as `num_beams`.
        """
        texts = [inputs] if isinstance(inputs, str) else list(inputs)
        languages, generation, _ = self._sanitize_parameters(**kwargs)
        generation = {**self._forward_params, **generation}
        generation["batch_size"] = max(1, generation.get("batch_size") or self._batch_size or BATCH_SIZE)
        return self.run_single(texts, {**self._preprocess_params, **languages}, generation, {})

    def _sanitize_parameters(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        languages: dict[str, Any] = {name: kwargs.pop(name) for name in ("src_lang", "tgt_lang") if name in kwargs}
        generation = {**kwargs.pop("generate_kwargs", {}), **kwargs}
        if generation.get("num_return_sequences", 1) != 1:
            raise UsageError("The pipeline gives one translation for each text. For several, call model.generate().")
        return languages, generation, {}

    def check_direction(self, src_lang: str | None, tgt_lang: str) -> None:
        self.tokenizer.check_language(tgt_lang)
        if src_lang is not None:
            self.tokenizer.check_language(src_lang)
        trained = self.model.config.directions or []
        meant = [d for d in trained if d.endswith(f"-{tgt_lang}") and src_lang in (None, d.split("-")[0])]
        if trained and not meant and not self.model.config.unlisted_directions:
            asked = f"{src_lang}-{tgt_lang}" if src_lang else f"translation into {tgt_lang}"
            raise UsageError(f"This model was not trained on {asked}. Its directions are: {', '.join(trained)}.")
        if stale := [direction for direction in meant if direction in (self.model.config.stale_directions or [])]:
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
        limit = self.model.config.max_source_tokens
        return len(self.tokenizer(text_target=_as_the_model_sees(sentence), verbose=False)["input_ids"]) < limit

    def _forward(
        self, inputs: dict[str, Any], batch_size: int, progress: bool = False, **generation: Any
    ) -> dict[str, Any]:
        requests = list(dict.fromkeys(request for document in inputs["documents"] for request in document.requests()))
        translations: dict[Request, str] = {}
        if requests:
            sentences, targets = map(list, zip(*requests, strict=True))
            ids = self.tokenizer(sentences, tgt_lang=targets)["input_ids"]
            # Sentences of one length and one target finish at about the same step.
            order = sorted(range(len(requests)), key=lambda i: (targets[i], len(ids[i])))
            with tqdm(total=len(order), unit="sentence", disable=not progress, delay=2, leave=False) as bar:
                for start in range(0, len(order), batch_size):
                    batch = order[start : start + batch_size]
                    results = self._generate([ids[i] for i in batch], **generation)
                    translations.update(zip((requests[i] for i in batch), results, strict=True))
                    bar.update(len(batch))
        return {**inputs, "translations": translations}

    def _generate(self, ids: list[list[int]], logits_processor: Iterable[Any] = (), **generation: Any) -> list[str]:
        batch = self.tokenizer.pad({"input_ids": ids}, return_tensors="pt", verbose=False).to(self.device)
        limits = 3 * batch["attention_mask"].sum(1) + 10
        eos = self.tokenizer.eos_token_id
        defaults = {
            "max_length": int(limits.max()) + 1,
            "min_length": 2,  # the start token and one more
            "suppress_tokens": [token for token in self.tokenizer.all_special_ids if token != eos],
        }
        if generation.get("max_new_tokens") is not None:
            defaults["max_length"] = generation.pop("max_new_tokens") + 1
        output = self.model.generate(
            **batch,
            **{**defaults, **generation, "return_dict_in_generate": False},
            logits_processor=LogitsProcessorList([*logits_processor, LengthLimit(limits, eos)]),
        )
        return [" ".join(text.split()) for text in self.tokenizer.decode(output, skip_special_tokens=True)]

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
