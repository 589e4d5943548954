"""`pipeline("translation")`: texts in, texts out, in the same layout."""

from collections.abc import Iterable, Iterator
from typing import Any

import torch
from torch import Tensor
from transformers import LogitsProcessor, LogitsProcessorList, Pipeline

from .configuration_salt import SaltConfig
from .errors import UsageError
from .translator import BEAM_DEFAULTS, TEXT_OPTIONS, Decoded, Translator, length_limit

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


class SaltTranslationPipeline(Translator, Pipeline):
    """Translates sentence by sentence, with `generate()`. Threads may share one pipeline."""

    _load_processor = _load_image_processor = _load_feature_extractor = False
    _load_tokenizer = True

    def __call__(self, inputs: str | Iterable[str], **kwargs: Any) -> list[dict[str, str]]:
        """Returns one `{"translation_text": ...}` for each text, in order.

        Args:
            tgt_lang: The language to translate into, or a list with one for each text.
            src_lang: Optional. If it is given, a pair that the model was not trained on goes through a third language,
                or is refused.
            join_lines: Remove the line ends inside sentences, which text copied from a PDF has.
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
        languages: dict[str, Any] = {name: kwargs.pop(name) for name in TEXT_OPTIONS if name in kwargs}
        generation = {**kwargs.pop("generate_kwargs", {}), **kwargs}
        if generation.get("num_return_sequences", 1) != 1:
            raise UsageError("The pipeline gives one translation for each text. For several, call model.generate().")
        return languages, generation, {}

    @property
    def config(self) -> SaltConfig:
        return self.model.trained_config()

    def decode(self, sources: list[list[int]], batch_size: int = BATCH_SIZE, **generation: Any) -> Iterator[Decoded]:
        # Sentences of one length and one target finish at about the same step.
        order = sorted(range(len(sources)), key=lambda index: (sources[index][0], len(sources[index])))
        for start in range(0, len(order), batch_size):
            batch = order[start : start + batch_size]
            yield batch, self._generate([sources[index] for index in batch], **generation).tolist()

    def _generate(self, ids: list[list[int]], logits_processor: Iterable[Any] = (), **generation: Any) -> Tensor:
        batch = self.tokenizer.pad({"input_ids": ids}, return_tensors="pt", verbose=False).to(self.device)
        limits = length_limit(batch["attention_mask"].sum(1))
        eos = self.tokenizer.eos_token_id
        defaults = {
            "max_length": int(limits.max()) + 1,
            "min_length": 2,  # the start token and one more
            "suppress_tokens": [token for token in self.tokenizer.all_special_ids if token != eos],
        }
        saved = self.model.generation_config
        if (generation.get("num_beams") or saved.num_beams or 1) > 1:
            defaults |= {name: value for name, value in BEAM_DEFAULTS.items() if getattr(saved, name) is None}
        if generation.get("max_new_tokens") is not None:
            defaults["max_length"] = generation.pop("max_new_tokens") + 1
        return self.model.generate(
            **batch,
            **{**defaults, **generation, "return_dict_in_generate": False},
            logits_processor=LogitsProcessorList([*logits_processor, LengthLimit(limits, eos)]),
        )
