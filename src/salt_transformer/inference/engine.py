"""Translate with a CTranslate2 export."""

import warnings
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import torch

from ..model.configuration_salt import SaltConfig
from ..model.errors import UsageError
from ..model.tokenization_salt import SaltTokenizer
from ..model.translator import BEAM_DEFAULTS, Decoded, Translator, length_limit
from .extras import require

BATCH_SIZE = 16
# The settings of a generation config that CTranslate2 has too, by its names.
_SETTINGS = {
    "num_beams": "beam_size",
    "length_penalty": "length_penalty",
    "repetition_penalty": "repetition_penalty",
    "no_repeat_ngram_size": "no_repeat_ngram_size",
}


class CTranslate2Engine(Translator):
    """Called like the pipeline.

    Args:
        record: What `export` stored of the model's config and generation config.
    """

    def __init__(self, folder: str, record: dict[str, Any], device: str | None) -> None:
        require("ctranslate2", "export")
        self._config = SaltConfig(**record["config"])
        self.generation = {"num_beams": 1, **BEAM_DEFAULTS, **record["generation"]}
        self.tokenizer = SaltTokenizer.from_pretrained(folder)
        self.tokens = self.tokenizer.convert_ids_to_tokens(range(len(self.tokenizer)))
        self.ids = {token: index for index, token in enumerate(self.tokens)}
        if device == "mps":
            raise UsageError("An export can't run on mps. Give --device cpu.")
        if device != "cpu" and torch.cuda.is_available():
            try:
                self.engine = _load(folder, device or "cuda")
                self.engine.translate_batch([self.tokens[:1]], max_decoding_length=1)  # CUDA's libraries load only now
                return
            except (RuntimeError, ValueError) as error:
                if device:
                    raise UsageError(f"CTranslate2 can't use {device} ({error}). Give --device cpu.") from error
                warnings.warn(f"CTranslate2 can't use the GPU ({error}), so it runs on the CPU.", stacklevel=1)
        try:
            self.engine = _load(folder, "cpu")
        except (RuntimeError, ValueError) as error:
            raise UsageError(f"Could not load model.bin in {folder} ({error}). Copy or export it again.") from error

    @property
    def config(self) -> SaltConfig:
        return self._config

    def decode(self, sources: list[list[int]], **generation: Any) -> Iterator[Decoded]:
        settings = {
            _SETTINGS[name]: value for name, value in (self.generation | generation).items() if name in _SETTINGS
        }
        suppressed = [[token] for token in self.tokenizer.all_special_tokens if token != self.tokenizer.eos_token]
        # Its length limit is for a whole batch, so a batch has sources of one length. The slowest start first.
        order = sorted(range(len(sources)), key=lambda index: (-len(sources[index]), sources[index][0]))
        pending = []
        for length, group in groupby(order, key=lambda index: len(sources[index])):
            indices = list(group)
            results = self.engine.translate_batch(
                [[self.tokens[token] for token in sources[index]] for index in indices],
                max_batch_size=BATCH_SIZE,
                asynchronous=True,
                max_input_length=0,
                max_decoding_length=length_limit(length) - 1,
                suppress_sequences=suppressed,
                **settings,
            )
            pending.append((indices, results))
        for indices, results in pending:
            best = (result.result().hypotheses[0] for result in results)
            yield indices, [[self.ids[token] for token in tokens if token in self.ids] for tokens in best]


def _load(folder: str, device: str) -> Any:
    kind, _, index = device.partition(":")
    threads = torch.get_num_threads()
    # The matrices are too small to share among cores, so each core takes a batch of its own.
    options = {"inter_threads": threads if kind == "cpu" else 1, "intra_threads": 1, "max_queued_batches": -1}
    try:
        return require("ctranslate2", "export").Translator(folder, kind, device_index=int(index or 0), **options)
    finally:
        torch.set_num_threads(threads)  # the two share OpenMP, which CTranslate2 has just set to one thread
