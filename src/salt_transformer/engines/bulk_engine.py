"""Greedy translation on a GPU, thousands of sentences at a time, for training's own use.

`generate()` keeps a whole batch going until its longest row ends, and torch's engine then scores each row again.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ..hardware import has_native_bf16
from ..model.engine import Hypothesis, Ids, Request, length_limit
from ..model.torch_engine import TorchEngine, source_batch

TOKENS_A_GIGABYTE, LOGITS_A_GIGABYTE = 4000, 2**24  # in a batch, for the GPU's memory
CHARACTERS_A_TOKEN = 3
THINNING_STEPS = 4  # the rows that have ended leave the batch this often


class BulkEngine(TorchEngine):
    """It follows no settings of the search. Digits are barred where the source has none."""

    def fits(self, sentence: str, stretch: float = 1) -> bool:
        """Tokenising sentences one by one would take longer than translating them."""
        return len(sentence) < CHARACTERS_A_TOKEN * self.max_source_tokens or super().fits(sentence, stretch)

    def translate(self, requests: Sequence[Request], count: int = 1, **search: Any) -> list[list[Hypothesis]]:
        sources, device = self.sources(requests), self.model.device
        gigabytes = torch.cuda.get_device_properties(device).total_memory / 2**30 if device.type == "cuda" else 1
        order, found = sorted(range(len(sources)), key=lambda index: -len(sources[index])), dict[int, Hypothesis]()
        while len(found) < len(order):
            size = min(TOKENS_A_GIGABYTE / len(sources[order[len(found)]]), LOGITS_A_GIGABYTE / len(self.tokenizer))
            batch = order[len(found) : len(found) + max(1, int(size * gigabytes))]
            with torch.no_grad(), torch.autocast(device.type, torch.bfloat16, enabled=has_native_bf16(device)):
                rows, scores = self._greedy([sources[index] for index in batch])
            texts = self.tokenizer.backend_tokenizer.decode_batch(rows, skip_special_tokens=True)
            found.update(zip(batch, map(Hypothesis, (" ".join(text.split()) for text in texts), scores), strict=True))
        return [[found[index]] for index in range(len(order))]

    def _greedy(self, sources: list[Ids]) -> tuple[list[Ids], list[float]]:
        model, eos, device = self.model, self.tokenizer.eos_token_id, self.model.device
        batch = source_batch(model, sources)
        ids, is_real = batch["input_ids"], batch["attention_mask"].bool()
        barred = [token for token in self.tokenizer.all_special_ids if token != eos]
        special, digits = (torch.tensor(tokens, dtype=torch.long, device=device) for tokens in (barred, self.digits))
        digit_bar = torch.where(torch.isin(ids, digits).any(1, keepdim=True), 0, -torch.inf)
        limits = length_limit(is_real.sum(1))
        written, totals = ids.new_full((len(ids), int(limits.max())), eos), torch.zeros(len(ids), device=device)
        encoded, cache = model.model.encoder(ids, is_real).last_hidden_state, None
        rows = torch.arange(len(ids), device=device)
        last = torch.full_like(rows, model.config.decoder_start_token_id)
        for step in range(written.size(1)):
            inputs = {"attention_mask": is_real, "encoder_outputs": (encoded,), "decoder_input_ids": last[:, None]}
            outputs = model(**inputs, cache=cache, use_cache=True)
            cache, scores = outputs.cache, outputs.logits[:, 0].log_softmax(-1)
            scores[:, special] = -torch.inf
            scores[:, digits] += digit_bar[rows]
            if not step:
                scores[:, eos] = -torch.inf
            is_open: Tensor = last != eos
            last = torch.where(is_open & (step + 1 < limits[rows]), scores.argmax(-1), eos)
            written[rows, step] = last
            totals[rows] += scores.gather(1, last[:, None])[:, 0] * is_open
            if (step + 1) % THINNING_STEPS == 0:
                if not len(kept := (last != eos).nonzero()[:, 0]):
                    break
                rows, last, encoded, is_real = rows[kept], last[kept], encoded[kept], is_real[kept]
                cache.batch_select_indices(kept)
        lengths = (written != eos).sum(1)
        translations = [
            row[:length].tolist() for row, length in zip(written.cpu().numpy(), lengths.tolist(), strict=True)
        ]
        return translations, (totals / (lengths + 1)).tolist()
