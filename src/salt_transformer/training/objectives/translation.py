"""`train`: predict each token of a translation from the source and from the tokens before it."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from math import ceil
from operator import itemgetter
from typing import Any

import numpy as np
import torch
from sacrebleu import sentence_chrf

from ...data.directions import Direction, choose_directions, sentence_pairs, target_characters
from ...data.table import Table
from ...evaluation.scores import score_translations
from ...model.choosing import can_score_back, with_score_back
from ...model.confidence import calibrate
from ...model.configuration_salt import SaltConfig
from ...model.engine import Request
from ...model.errors import UsageError
from ...model.flow import Flow
from ...model.modeling_salt import SaltForConditionalGeneration
from ...model.tokenization_salt import SaltTokenizer
from ...model.torch_engine import TorchEngine
from ..defaults import ALIGNED, FASTER, fine_tuning_defaults, translator_defaults
from ..preparing.masking import Masker, PairsWithMasking
from ..preparing.meanings import Meanings
from ..preparing.pairs import PairDataset
from ..preparing.shortlist import Shortlist
from ..preparing.varied_pairs import VariedPairs
from ..processes import Processes
from ..recipe import Recipe
from ..weights.head_start import give_head_start, start_new_tokens
from .objective import Batch, Objective, Scores, sample

logger = logging.getLogger(__name__)

CALIBRATION_PAIRS = 300
GUIDED_STEPS = 1000  # after these, the guide fades: the model soon aligns better than it does
FEW_PAIRS = 10_000  # each direction counted
_METRICS = {"bleu": "BLEU", "chrf": "chrF"}


class Translation(Objective):
    command, model_class, metric, need_pairs = "train", SaltForConditionalGeneration, "chrf", True
    head, product = "translation", "translator"
    remedy_for_forgetting = "add their data with another --data (and, for those without English, `directions: all`)"

    def __init__(self, train: Table, dev: Table, wanted: str | Sequence[str], origins: Any = None) -> None:
        self.origins = origins
        self.directions = choose_directions(train, wanted)
        self.table = {name: column for name, column in train.items() if any(name in d for d in self.directions)}
        self.dev = {direction: pairs for direction in self.directions if (pairs := sentence_pairs(dev, direction))}
        if not self.dev:
            names = ", ".join(map(str, self.directions))
            raise UsageError(f"The dev split has no pair for {names}, so training can't be scored. Add some to it.")

    def epoch_characters(self, non_english_share: float) -> int:
        english = target_characters(self.table, [direction for direction in self.directions if "eng" in direction])
        others = target_characters(self.table, [direction for direction in self.directions if "eng" not in direction])
        return english + ceil(non_english_share * others)

    def own_defaults(self, so_far: Recipe, epochs: float, base_languages: Sequence[str]) -> dict[str, Any]:
        chosen = fine_tuning_defaults(list(self.table), base_languages) or translator_defaults(so_far, epochs)
        has_more_to_learn = not set(self.table) <= set(base_languages)
        return chosen | FASTER | (ALIGNED if has_more_to_learn else {})

    def prepare(self, tokenizer: SaltTokenizer, recipe: Recipe, workers: int = 0) -> None:
        self.recipe, self.mask_id = recipe, tokenizer.mask_token_id
        pairs = PairDataset(self.table, self.directions, tokenizer, recipe.max_tokens, self.origins)
        self.examples = self.pairs = pairs
        if not len(pairs):
            raise UsageError(f"Every pair is longer than {recipe.max_tokens} tokens. Put one sentence in each row.")
        if recipe.head_start or recipe.attention_guide:
            self.meanings = Meanings(pairs, len(tokenizer), recipe.d_model, recipe.seed)
        if recipe.shortlist:
            self.of_whole_batch = Shortlist(pairs.token_counts(len(tokenizer)), recipe.shortlist)
        pairs.weigh(recipe)
        if not len(pairs):
            raise UsageError("The recipe's source_weights leave no pair to train on. Raise them.")
        if recipe.augment_share:
            self.examples = VariedPairs(pairs, self.table, tokenizer, recipe, workers)
        if recipe.masked_lm_share:
            masker = Masker(tokenizer, recipe.mask_rate)
            self.examples = PairsWithMasking(self.examples, masker, recipe.masked_lm_share, recipe.seed)
        share = max(1, recipe.dev_pairs // len(self.directions))
        self.dev = dict(zip(self.dev, sample(list(self.dev.values()), share), strict=True))
        self.counts = {
            "pairs": pairs.distinct,
            "incomplete_pairs": pairs.incomplete,
            "too_long_pairs": pairs.too_long,
            "dev_pairs": sum(map(len, self.dev.values())),
        }

    def pair_counts(self) -> dict[str, int]:
        return dict(zip(map(str, self.directions), self.pairs.counts(), strict=True))

    def describe(self, config: SaltConfig) -> None:
        taught = [name for name, count in self.pair_counts().items() if count]
        # Of the pairs as given. A model drops much of a sentence whose length it has only rarely seen.
        longest = max(32, int(np.quantile(self.pairs.lengths[:, 0], 0.99)))
        config.max_source_tokens = max(longest, config.max_source_tokens) if config.directions else longest
        config.stale_directions = [name for name in config.directions or [] if name not in taught] or None
        config.directions = list(dict.fromkeys([*(config.directions or []), *taught]))
        config.trained_heads = ["translation", *["fill-mask"] * bool(self.recipe.masked_lm_share)]

    def report(self, from_scratch: bool) -> None:
        pairs = f"{self.counts['pairs']:,}"
        logger.info("Data: %s pairs, in %s.", pairs, ", ".join(self.table))
        logger.info(
            "Pairs in an epoch: %s.", "; ".join(f"{name} {count:,}" for name, count in self.pair_counts().items())
        )
        logger.info("Dev scores are greedy, on %s pairs.", f"{self.counts['dev_pairs']:,}")
        if from_scratch and self.counts["pairs"] < FEW_PAIRS:
            logger.warning("%s pairs are too few to learn a language from. Try --init bundled.", pairs)

    def start(self, model: Any, tokenizer: SaltTokenizer, first_new: int) -> None:
        if self.recipe.head_start and first_new:
            start_new_tokens(model.lm_head.weight, first_new, self.meanings)
        elif self.recipe.head_start:
            give_head_start(model, tokenizer, self.meanings)

    def inputs(self, model: Any, batch: Batch, step: int, rate: float) -> Batch:
        if weight := self.recipe.attention_guide * rate * min(1, GUIDED_STEPS / (step + 1)):
            guide = self.meanings.attention_guide(batch["input_ids"], batch["attention_mask"], batch["labels"])
            batch = batch | {"attention_guide": weight * guide}
        if self.recipe.token_dropout:  # the decoder can't then recite a target, and has to read the source
            shown = model.prepare_decoder_input_ids_from_labels(batch["labels"])
            hidden = torch.rand(shown.shape, device=shown.device) < self.recipe.token_dropout
            hidden[:, 0] = False  # the start token
            batch = batch | {"decoder_input_ids": shown.masked_fill(hidden, self.mask_id)}
        masked = {name.removeprefix("masked_"): batch[name] for name in batch if name.startswith("masked_")}
        own = {name: value for name, value in batch.items() if not name.startswith("masked_")}
        return own | {"masked_text": masked or None}

    def score(self, model: Any, tokenizer: SaltTokenizer, processes: Processes) -> Scores:
        """Greedy, and otherwise as `evaluate` does."""
        engine = TorchEngine(model, tokenizer)
        engine.abilities = replace(engine.abilities, unlisted=True, stale=())  # each goes directly, with no warning
        flow = Flow(engine, num_beams=1)

        def translate(requests: Sequence[tuple[Direction, str]]) -> list[str]:
            passages = []
            for (source, target), group in groupby(requests, key=itemgetter(0)):
                passages += flow.translate([text for _, text in group], target, source)
            return [passage.whole().text for passage in passages]

        requests = [(direction, source) for direction, pairs in self.dev.items() for source, _ in pairs]
        scores = score_translations(processes.map(translate, requests), self.dev)
        return {**scores["mean"], "directions": scores["directions"]}

    def finish(self, model: Any, tokenizer: SaltTokenizer) -> None:
        """Fit the curves that give a translation its confidence."""
        engine = TorchEngine(model, tokenizer)
        pairs = [
            (Request(source, *direction), reference)
            for direction, rows in self.dev.items()
            for source, reference in rows[: ceil(CALIBRATION_PAIRS / len(self.dev))]
            if engine.fits(source)
        ]
        found = [row[0] for row in engine.translate([request for request, _ in pairs], num_beams=1)]
        chrfs = [sentence_chrf(best.text, [pair[1]]).score for best, pair in zip(found, pairs, strict=True)]
        back = [index for index, (request, _) in enumerate(pairs) if can_score_back(engine, request)]
        totals = with_score_back(engine, [pairs[index][0] for index in back], [found[index] for index in back])
        model.config.confidence = {
            "forward": calibrate([best.score for best in found], chrfs, "forward"),
            "both": calibrate(totals, [chrfs[index] for index in back], "both"),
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
