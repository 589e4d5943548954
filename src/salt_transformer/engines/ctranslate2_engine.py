"""The fast engine. It imports neither torch nor transformers."""

from collections.abc import Mapping
from typing import Any

from ..model.engine import BEAM_DEFAULTS, Ids, Scored, TaggedEngine, language_tag, length_limit
from .conversion import convert
from .ctranslate2_process import cores
from .folders import ModelFolder

BATCH_SIZE, FEWEST_IN_A_BATCH = 16, 4
# The settings of a generation config that CTranslate2 has too, by its names.
_SETTINGS = {
    "num_beams": "beam_size",
    "length_penalty": "length_penalty",
    "repetition_penalty": "repetition_penalty",
    "no_repeat_ngram_size": "no_repeat_ngram_size",
}
# Those that change no translation, or that both engines set for themselves.
_IDLE = {"_from_model_config", "transformers_version", "use_cache", "cache_implementation", "max_length"}
_IDLE |= {"bos_token_id", "pad_token_id", "decoder_start_token_id", "temperature", "top_k", "top_p"}
_AS_IT_DOES = {"early_stopping": True, "eos_token_id": 2, "num_return_sequences": 1, "num_beam_groups": 1}


def unfollowed(generation: Mapping[str, Any]) -> list[str]:
    """The settings that only torch follows."""
    return [
        name
        for name, value in generation.items()
        if name not in (*_SETTINGS, *_IDLE)
        and not name.startswith(("output_", "return_"))
        and (value not in (None, _AS_IT_DOES[name]) if name in _AS_IT_DOES else value)
    ]


def _most(source: list[str]) -> int:
    return length_limit(len(source)) - 1


class CTranslate2Engine(TaggedEngine):
    """
    Args:
        runner: From `new_runner`.
    """

    def __init__(self, folder: ModelFolder, runner: Any) -> None:
        self.tokenizer = folder.tokenizer()
        self.ids = self.tokenizer.get_vocab()
        with folder.explained():
            super().__init__(folder.config, folder.languages, self.ids, folder.detector())
        self.folder, self.runner, self.generation, self.wording = folder, runner, folder.generation, folder.wording()
        self.tokens = {index: token for token, index in self.ids.items()}
        special = (token.content for token in self.tokenizer.get_added_tokens_decoder().values() if token.special)
        self.suppressed = [[token] for token in special if token != "</s>"]

    def load(self, device: str) -> None:
        """A model folder runs in int8 on a CPU. An export runs as it was written."""
        files = None if self.folder.is_export else convert(self.folder, self.tokenizer, int8=device == "cpu")
        self.runner.load(str(self.folder.path), files, device)

    def encode(self, texts: list[str]) -> list[Ids]:
        if len(texts) == 1:  # a batch would wake other threads
            return [self.tokenizer.encode(texts[0]).ids]
        return [encoding.ids for encoding in self.tokenizer.encode_batch_fast(texts)]

    def spell(self, rows: list[Ids]) -> list[str]:
        return self.tokenizer.decode_batch(rows)

    def tag_id(self, language: str) -> int:
        return self.ids[language_tag(language)]

    def search(self, sources: list[Ids], count: int, barred: Ids, **settings: Any) -> list[Scored]:
        given = {name: value for name, value in {**self.generation, **settings}.items() if value is not None}
        given = {"num_beams": 1, **BEAM_DEFAULTS, **given}
        options = {theirs: given[ours] for ours, theirs in _SETTINGS.items() if ours in given}
        options |= {
            "num_hypotheses": count,
            "suppress_sequences": self.suppressed + [[self.tokens[at]] for at in barred],
        }
        order = sorted(range(len(sources)), key=lambda index: (-len(sources[index]), sources[index][0]))
        rows = self._as_tokens([sources[index] for index in order])
        size = min(BATCH_SIZE * 4 // min(4, given["num_beams"]), max(FEWEST_IN_A_BATCH, -(-len(rows) // cores())))
        batches = [rows[start : start + size] for start in range(0, len(rows), size)]
        results = self.runner.translate([(batch, _most(batch[0])) for batch in batches], **options)
        # Its length limit is for a whole batch. The rare sentence that runs past its own is searched again, alone.
        over = [at for at, (texts, _) in enumerate(results) if max(map(len, texts)) > _most(rows[at])]
        again = self.runner.translate([([rows[at]], _most(rows[at])) for at in over], **options) if over else []
        for at, result in zip(over, again, strict=True):
            results[at] = result
        found, power = {}, given["length_penalty"] - 1  # its score is the sum over the length to the penalty's power
        for index, (hypotheses, scores) in zip(order, results, strict=True):
            found[index] = [
                ([self.ids[token] for token in tokens if token in self.ids], score * max(1, len(tokens)) ** power)
                for tokens, score in zip(hypotheses, scores, strict=True)
            ]
        return [found[index] for index in range(len(sources))]

    def score_ids(self, sources: list[Ids], targets: list[Ids]) -> list[list[float]]:
        without_ends = self._as_tokens([ids[:-1] for ids in targets])  # it adds its own
        size = min(BATCH_SIZE, max(FEWEST_IN_A_BATCH, -(-len(sources) // cores())))
        return self.runner.score(self._as_tokens(sources), without_ends, max_batch_size=size)

    def _as_tokens(self, rows: list[Ids]) -> list[list[str]]:
        return [[self.tokens[index] for index in ids] for ids in rows]
