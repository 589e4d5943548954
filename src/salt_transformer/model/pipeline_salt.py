"""`pipeline("translation")`: texts in, texts out, in the same layout."""

import warnings
from collections.abc import Iterable
from typing import Any

from tqdm.auto import tqdm
from transformers import Pipeline

from .errors import UsageError
from .flow import Flow, Passage, with_whole_lines
from .torch_engine import BATCH_SIZE, TorchEngine

_TEXT_OPTIONS = ("tgt_lang", "src_lang", "join_lines")


class SaltTranslationPipeline(Pipeline):
    """Translates sentence by sentence, with `generate()`. Threads may share one pipeline."""

    _load_processor = _load_image_processor = _load_feature_extractor = False
    _load_tokenizer = True

    def __init__(self, model: Any, *args: Any, **kwargs: Any) -> None:
        if model.config.model_type != "salt":
            raise UsageError(
                f"transformers 5 has no translation pipeline for {model.config.model_type} models, and this one is "
                "salt_transformer's. For NLLB, M2M100, Marian or T5, use salt_transformer.Translator(name)."
            )
        super().__init__(model, *args, **kwargs)

    def __call__(self, inputs: str | Iterable[str], **kwargs: Any) -> list[dict[str, str]]:
        """Returns one `{"translation_text": ...}` for each text, in order. A note on one is given as a warning.

        Args:
            tgt_lang: The language to translate into, or a list with one for each text.
            src_lang: The texts' language. By default, it is detected.
            join_lines: Remove the line ends inside sentences, which text copied from a PDF has.
            batch_size: Sentences in a batch.
            progress: Show a progress bar on standard error.
            choose: If false, keep the search's best hypothesis, and not the one that best explains the source.
            kwargs: Passed to `generate()`, such as `num_beams`.
        """
        texts = [inputs] if isinstance(inputs, str) else list(inputs)
        languages, generation, _ = self._sanitize_parameters(**kwargs)
        generation = {**self._forward_params, **generation}
        generation["batch_size"] = max(1, generation.get("batch_size") or self._batch_size or BATCH_SIZE)
        return self.run_single(texts, {**self._preprocess_params, **languages}, generation, {})

    @property
    def engine(self) -> TorchEngine:
        """Made anew for each call, as the model may have been trained in between."""
        return TorchEngine(self.model, self.tokenizer)

    def _sanitize_parameters(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        languages: dict[str, Any] = {name: kwargs.pop(name) for name in _TEXT_OPTIONS if name in kwargs}
        generation = {**kwargs.pop("generate_kwargs", {}), **kwargs}
        if generation.get("num_return_sequences", 1) != 1:
            raise UsageError("The pipeline gives one translation for each text. For several, call model.generate().")
        return languages, generation, {}

    def preprocess(
        self,
        texts: list[str],
        tgt_lang: str | list[str] | None = None,
        src_lang: str | None = None,
        join_lines: bool = False,
    ) -> dict[str, Any]:
        tgt_lang = self.tokenizer.tgt_lang if tgt_lang is None else tgt_lang
        if tgt_lang is None:
            raise UsageError(f"Give tgt_lang, the language to translate into: {', '.join(self.tokenizer.languages)}.")
        return {"texts": with_whole_lines(texts, join_lines), "tgt_lang": tgt_lang, "src_lang": src_lang}

    def _forward(self, inputs: dict[str, Any], progress: bool = False, **search: Any) -> list[Passage]:
        with tqdm(unit="sentence", disable=not progress, delay=2, leave=False) as bar:

            def show(done: int, total: int) -> None:
                bar.total = total
                bar.update(done - bar.n)

            return Flow(self.engine, **search).translate(**inputs, progress=show if progress else None)

    def postprocess(self, passages: list[Passage]) -> list[dict[str, str]]:
        results = [passage.whole() for passage in passages]
        for note in dict.fromkeys(note for result in results for note in result.notes):
            warnings.warn(note, stacklevel=1)
        return [{"translation_text": result.text} for result in results]
