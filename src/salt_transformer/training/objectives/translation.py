"""`train`: predict each token of a translation from the source and from the tokens before it."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby, islice
from math import ceil
from typing import Any

import numpy as np
import torch
from sacrebleu import corpus_chrf

from ...data.directions import Direction, Pairs, choose_directions, sentence_pairs, target_characters
from ...data.table import Table, cell_sizes
from ...engines.bulk_engine import BulkEngine
from ...engines.loading import load_engine
from ...evaluation.scores import score_translations
from ...model.configuration_salt import SaltConfig
from ...model.engine import Engine, Request
from ...model.errors import UsageError
from ...model.flow import Flow
from ...model.modeling_salt import SaltForConditionalGeneration
from ...model.tokenization_salt import SaltTokenizer
from ...model.torch_engine import TorchEngine
from ..calibration import fit_confidence
from ..defaults import ALIGNED, FASTER, fine_tuning_defaults, translator_defaults
from ..preparing.augmentation import Augmenter
from ..preparing.masking import Masker, PairsWithMasking
from ..preparing.meanings import Meanings
from ..preparing.pairs import PairDataset, with_pairs
from ..preparing.rehearsal import (
    BESIDE_A_NEW_LANGUAGE,
    FIRMNESS,
    HELD_OUT,
    hold_other_tokens,
    make_pairs,
    with_soft_targets,
)
from ..preparing.shortlist import Shortlist
from ..preparing.varied_pairs import VariedPairs
from ..processes import Processes
from ..recipe import Recipe
from ..weights.base_model import Base
from ..weights.head_start import give_head_start, start_new_tokens
from .objective import Batch, Objective, Scores, sample

logger = logging.getLogger(__name__)

GUIDED_STEPS = 1000  # after these, the guide fades: the model soon aligns better than it does
FEW_PAIRS = 10_000  # each direction counted
_METRICS = {"bleu": "BLEU", "chrf": "chrF"}


class Translation(Objective):
    command, model_class, metric, need_pairs = "train", SaltForConditionalGeneration, "chrf", True
    head, product = "translation", "translator"
    remedy_for_forgetting = "leave `rehearsal` on in the recipe, or add their data with another --data"

    def __init__(self, train: Table, dev: Table, wanted: str | Sequence[str], origins: Any = None) -> None:
        self.origins = origins
        self.augmenter: Augmenter | None = None
        self.directions = choose_directions(train, wanted)
        self.table = {name: column for name, column in train.items() if any(name in d for d in self.directions)}
        self.all_dev = {way: pairs for way in self.directions if (pairs := sentence_pairs(dev, way))}
        if not self.all_dev:
            names = ", ".join(map(str, self.directions))
            raise UsageError(f"The dev split has no pair for {names}, so training can't be scored. Add some to it.")

    def epoch_characters(self, non_english_share: float) -> int:
        english = target_characters(self.table, [direction for direction in self.directions if "eng" in direction])
        others = target_characters(self.table, [direction for direction in self.directions if "eng" not in direction])
        return english + ceil(non_english_share * others)

    def own_defaults(self, so_far: Recipe, epochs: float, base_languages: Sequence[str]) -> dict[str, Any]:
        chosen = fine_tuning_defaults(so_far, self, base_languages) or translator_defaults(so_far, epochs)
        return chosen | FASTER | (ALIGNED if self.new_languages(base_languages) else {})

    def rehearse(self, base: Base, recipe: Recipe) -> Pairs:
        filled = {language: cell_sizes(column) > 0 for language, column in self.table.items()}
        counts = {d: int((filled[d.source] & filled[d.target]).sum()) for d in self.directions}
        return make_pairs(load_engine(base.source, "cpu"), base.tokenizer.get_vocab(), self.table, counts, recipe)

    def prepare(self, tokenizer: SaltTokenizer, recipe: Recipe, workers: int = 0) -> None:
        self.recipe, self.mask_id = recipe, tokenizer.mask_token_id
        rehearsed = {direction: rows[HELD_OUT:] for direction, rows in (self.rehearsed or {}).items()}
        made = rehearsed, self.back_translated, self.first_taught
        pairs = PairDataset(self.table, self.directions, tokenizer, recipe.max_tokens, self.origins, *made, workers)
        self.examples = self.pairs = pairs
        if not pairs.distinct:
            raise UsageError(f"Every pair is longer than {recipe.max_tokens} tokens. Put one sentence in each row.")
        self.meanings = cache(partial(Meanings, pairs, len(tokenizer), recipe.d_model, recipe.seed, workers))
        if recipe.shortlist:
            self.of_whole_batch = Shortlist(pairs.token_counts(len(tokenizer)), recipe.shortlist)
        pairs.weigh(recipe)
        self.passes, self.kinds = pairs.passes, pairs.pairs[:, 1] >= pairs.first_rehearsed if rehearsed else None
        if not pairs.distinct:
            raise UsageError("The recipe's source_weights leave no pair to train on. Raise them.")
        if recipe.augment_share:
            if self.augmenter is None:  # back-translation would only blur its lexicons, so one serves every stage
                self.augmenter = Augmenter(with_pairs(self.table, [*rehearsed.items()]), pairs.directions, workers)
            self.examples = VariedPairs(pairs, self.augmenter, tokenizer, recipe, workers)
        if recipe.masked_lm_share:
            masker = Masker(tokenizer, recipe.mask_rate)
            self.examples = PairsWithMasking(self.examples, masker, recipe.masked_lm_share, recipe.seed)
        share = max(1, recipe.dev_pairs // len(self.directions))
        self.dev = dict(zip(self.all_dev, sample(list(self.all_dev.values()), share), strict=True))
        self.counts = {
            "pairs": pairs.distinct,
            "incomplete_pairs": pairs.incomplete,
            "too_long_pairs": pairs.too_long,
            "dev_pairs": sum(map(len, self.dev.values())),
        }
        if self.back_translated:
            self.counts["back_translated_pairs"] = sum(map(len, self.back_translated.values()))

    def pair_counts(self) -> dict[str, int]:
        return dict(zip(map(str, self.pairs.directions), self.pairs.counts(), strict=True))

    def describe(self, config: SaltConfig) -> None:
        taught = [name for name, count in self.pair_counts().items() if count]
        # Of the pairs as given. A model drops much of a sentence whose length it has only rarely seen.
        longest = max(32, int(np.quantile(self.pairs.lengths[:, 0], 0.99)))
        config.max_source_tokens = max(longest, config.max_source_tokens) if config.directions else longest
        config.stale_directions = [name for name in config.directions or [] if name not in taught] or None
        config.directions = list(dict.fromkeys([*(config.directions or []), *taught]))
        own = set(map(str, self.directions))  # going through English would pass by what these pairs teach
        config.through_english = [name for name in config.through_english or [] if name not in own] or None
        config.trained_heads = ["translation", *["fill-mask"] * bool(self.recipe.masked_lm_share)]

    def report(self, from_scratch: bool) -> None:
        pairs = f"{self.counts['pairs']:,}"
        logger.info("Data: %s pairs, in %s.", pairs, ", ".join(self.table))
        counts = self.pair_counts()
        logger.info("Pairs in an epoch: %s.", "; ".join(f"{d} {counts[str(d)]:,}" for d in self.directions))
        if self.rehearsed:
            made = f"{sum(map(len, self.rehearsed.values())):,}"
            logger.info("Rehearsing %s pairs that the base model made, in %d directions.", made, len(self.rehearsed))
        logger.info("Dev scores are greedy, on %s pairs.", f"{self.counts['dev_pairs']:,}")
        if from_scratch and self.counts["pairs"] < FEW_PAIRS and self.first_taught is None:
            logger.warning("%s pairs are too few to learn a language from. Try --init bundled.", pairs)

    def start(self, model: Any, tokenizer: SaltTokenizer, first_new: int) -> None:
        if self.recipe.head_start and first_new:
            start_new_tokens(model.lm_head.weight, first_new, self.meanings())
        elif self.recipe.head_start:
            give_head_start(model, tokenizer, self.meanings())

    def restrain(self, model: Any) -> None:
        if self.base and self.rehearsed:
            uses = self.pairs.uses(self.new_languages(self.base.languages) or self.table, model.config.vocab_size)
            hold_other_tokens(model.lm_head.weight, uses, len(self.base.tokenizer))

    def inputs(self, model: Any, batch: Batch, step: int, rate: float) -> Batch:
        if self.recipe.token_dropout:  # the decoder can't then recite a target, and has to read the source
            shown = model.prepare_decoder_input_ids_from_labels(batch["labels"])
            hidden = torch.rand(shown.shape, device=shown.device) < self.recipe.token_dropout
            hidden[:, 0] = False  # the start token
            batch = batch | {"decoder_input_ids": shown.masked_fill(hidden, self.mask_id)}
        if self.base and self.rehearsed:
            firmness = BESIDE_A_NEW_LANGUAGE if self.new_languages(self.base.languages) else FIRMNESS
            batch = with_soft_targets(batch, self.base.model, len(self.base.tokenizer), firmness)
        if weight := self.recipe.attention_guide * rate * min(1, GUIDED_STEPS / (step + 1)):
            guide = self.meanings().attention_guide(batch["input_ids"], batch["attention_mask"], batch["labels"])
            batch = batch | {"attention_guide": weight * guide}
        masked = {name.removeprefix("masked_"): batch[name] for name in batch if name.startswith("masked_")}
        own = {name: value for name, value in batch.items() if not name.startswith("masked_")}
        return own | {"masked_text": masked or None}

    def score(self, model: Any, tokenizer: SaltTokenizer, processes: Processes) -> Scores:
        """Greedy, and otherwise as `evaluate` does."""
        engine = (BulkEngine if model.device.type == "cuda" else TorchEngine)(model, tokenizer)
        engine.abilities = replace(engine.abilities, unlisted=True, stale=())  # each goes directly, with no warning
        flow = Flow(engine, num_beams=1)

        def translate(requests: Sequence[tuple[Direction, str]]) -> list[str]:
            passages = []
            for source, group in groupby(requests, key=lambda request: request[0].source):
                directions, texts = zip(*group, strict=True)
                passages += flow.translate(texts, [direction.target for direction in directions], source)
            return [passage.whole().text for passage in passages]

        requests = [(direction, source) for direction, pairs in self.dev.items() for source, _ in pairs]
        scores = score_translations(processes.map(translate, requests), self.dev)
        return {**scores["mean"], "directions": scores["directions"]}

    def finish(self, model: Any, tokenizer: SaltTokenizer) -> dict[str, Any]:
        engine = TorchEngine(model, tokenizer)
        model.config.confidence = fit_confidence(engine, self.dev)
        return {"kept": self._kept(engine)} if self.rehearsed else {}

    def _kept(self, engine: Engine) -> dict[str, float]:
        """For each rehearsed direction, chrF against the base model's translations of held-out sentences."""
        held = {d: rows[:HELD_OUT] for d, rows in (self.rehearsed or {}).items() if rows}
        requests = [Request(source, *d) for d, rows in held.items() for source, _ in rows]
        found = (row[0].text for row in engine.translate(requests, num_beams=1))
        return {
            str(d): corpus_chrf(list(islice(found, len(rows))), [[target for _, target in rows]]).score
            for d, rows in held.items()
        }

    @staticmethod
    def describe_scores(scores: Scores) -> str:
        return f"BLEU {scores['bleu']:.1f}, chrF {scores['chrf']:.1f}"

    @staticmethod
    def example(best: Scores) -> str:
        source, target = next(iter(best["directions"])).split("-")
        text = "What is your name?" if source == "eng" else f"Put a sentence in {source} here."
        return f'translate = pipeline("translation", model=name)\nprint(translate("{text}", tgt_lang="{target}"))'

    @staticmethod
    def figures(best: Scores) -> Iterator[tuple[str | None, str, float]]:
        return ((name, metric, row[metric]) for name, row in best["directions"].items() for metric in _METRICS)

    @staticmethod
    def explain_scores(record: dict[str, Any]) -> list[str]:
        before = record.get("before")
        rows = [["Direction", *_METRICS.values(), "Sentences", *(["chrF before"] if before else [])]]
        rows.append(["---"] * len(rows[0]))
        for name, scores in record["best"]["directions"].items():
            rows.append([name, *(f"{scores[metric]:.1f}" for metric in _METRICS), str(scores["sentences"])])
            if before:
                rows[-1].append(f"{before[name]['chrf']:.1f}" if name in before else "-")
        return [
            "Greedy, by sacrebleu, on the sample of dev that also chose these weights. "
            "Expect a little less on new text.",
            "\n".join(f"| {' | '.join(row)} |" for row in rows),
        ]

    @staticmethod
    def limits(config: SaltConfig) -> list[str]:
        return ["It may change names and numbers. Medical and legal text needs a person's check."]
