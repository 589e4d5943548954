"""The engine that runs `generate()`."""

from collections.abc import Iterable, Sequence
from itertools import chain
from statistics import fmean
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from transformers import LogitsProcessor, LogitsProcessorList

from .engine import BEAM_DEFAULTS, Ids, Scored, TaggedEngine, length_limit
from .loss import IGNORED
from .tokenization_salt import SaltTokenizer

BATCH_SIZE = 64
MOST_LOGITS = 2**23  # in memory at a time, while scoring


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


def _padded(rows: Sequence[Ids], device: torch.device) -> Tensor:
    lengths = np.array([len(row) for row in rows])
    ids = np.full((len(rows), lengths.max()), IGNORED, np.int64)
    ids[np.arange(lengths.max()) < lengths[:, None]] = np.fromiter(chain.from_iterable(rows), np.int64)
    return torch.from_numpy(ids).to(device)


def source_batch(model: Any, sources: Sequence[Ids]) -> dict[str, Tensor]:
    ids = _padded(sources, model.device)
    is_real = ids != IGNORED
    return {"input_ids": ids.where(is_real, model.config.pad_token_id), "attention_mask": is_real.long()}


def generate(
    model: Any, sources: list[Ids], eos: int, count: int, logits_processor: Iterable[Any] = (), **settings: Any
) -> list[Ids]:
    """`count` translations of each source in turn, by any encoder-decoder, each with its end and not its start."""
    batch, saved = source_batch(model, sources), model.generation_config
    limits = length_limit(batch["attention_mask"].sum(1))
    defaults: dict[str, Any] = {"max_length": int(limits.max()) + 1, "min_length": 2}  # the start token and one more
    if (settings.get("num_beams") or saved.num_beams or 1) > 1:
        defaults |= {name: value for name, value in BEAM_DEFAULTS.items() if getattr(saved, name) is None}
    if settings.get("max_new_tokens") is not None:
        defaults["max_length"] = settings.pop("max_new_tokens") + 1
    rows = model.generate(
        **batch,
        **{**defaults, **settings, "num_return_sequences": count, "return_dict_in_generate": False},
        logits_processor=LogitsProcessorList([*logits_processor, LengthLimit(limits, eos)]),
    )
    return [row[: row.index(eos) + 1] if eos in row else row for row in rows[:, 1:].tolist()]


@torch.no_grad()
def log_probabilities(model: Any, sources: list[Ids], targets: list[Ids]) -> list[list[float]]:
    """Of each target's tokens, by any encoder-decoder."""
    order = sorted(range(len(targets)), key=lambda index: -len(targets[index]))
    scores: dict[int, list[float]] = {}
    while len(scores) < len(order):
        size = max(1, MOST_LOGITS // (len(targets[order[len(scores)]]) * model.config.vocab_size))
        batch = order[len(scores) : len(scores) + min(size, BATCH_SIZE)]
        labels = _padded([targets[index] for index in batch], model.device)
        shown = F.pad(labels[:, :-1].clamp(min=0), (1, 0), value=model.config.decoder_start_token_id)
        inputs = source_batch(model, [sources[index] for index in batch])
        logits = model(**inputs, decoder_input_ids=shown, use_cache=False).logits
        losses = F.cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), reduction="none").view_as(labels)
        scores |= {index: row[: len(targets[index])] for index, row in zip(batch, (-losses).tolist(), strict=True)}
    return [scores[index] for index in range(len(order))]


class TorchEngine(TaggedEngine):
    def __init__(self, model: Any, tokenizer: SaltTokenizer) -> None:
        super().__init__(vars(model.trained_config()), tokenizer.languages, tokenizer.get_vocab(), tokenizer.detector)
        self.model, self.tokenizer, self.wording = model, tokenizer, tokenizer.wording
        self.generation = vars(model.generation_config)

    def encode(self, texts: list[str]) -> list[Ids]:
        return self.tokenizer.encode_plainly(texts)

    def spell(self, rows: list[Ids]) -> list[str]:
        return self.tokenizer.decode(rows, skip_special_tokens=True) if rows else []

    def tag_id(self, language: str) -> int:
        return self.tokenizer.tag_id(language)

    def search(
        self, sources: list[Ids], count: int, barred: Ids, batch_size: int = BATCH_SIZE, **settings: Any
    ) -> list[Scored]:
        eos, found = self.tokenizer.eos_token_id, dict[int, Scored]()
        special = [token for token in self.tokenizer.all_special_ids if token != eos]
        settings = {"suppress_tokens": special + barred + (self.generation["suppress_tokens"] or []), **settings}
        # Sentences of one length and one target finish at about the same step.
        order = sorted(range(len(sources)), key=lambda index: (sources[index][0], len(sources[index])))
        for start in range(0, len(order), batch_size):
            batch = order[start : start + batch_size]
            rows = generate(self.model, [sources[index] for index in batch], eos, count, **settings)
            scores = self.score_ids([sources[index] for index in batch for _ in range(count)], rows)
            scored = list(zip(rows, map(fmean, scores), strict=True))
            found |= {index: scored[place * count : (place + 1) * count] for place, index in enumerate(batch)}
        return [found[index] for index in range(len(sources))]

    def score_ids(self, sources: list[Ids], targets: list[Ids]) -> list[list[float]]:
        return log_probabilities(self.model, sources, targets)
