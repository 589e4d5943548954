"""`pretrain`: guess the words that are hidden in a sentence or a pair."""

import logging
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from ...data.directions import available_directions, choose_directions, target_characters
from ...data.table import Table
from ...evaluation.masked import commonest_token_accuracy, guess_hidden_tokens
from ...model.configuration_salt import SaltConfig
from ...model.errors import UsageError
from ...model.modeling_salt import SaltForMaskedLM
from ...model.tokenization_salt import SaltTokenizer
from ..defaults import fine_tuning_defaults
from ..preparing.masking import MaskedTextDataset, Masker
from ..preparing.pairs import TokenRows
from ..processes import Processes
from ..recipe import Recipe
from .objective import Objective, Scores, sample

logger = logging.getLogger(__name__)

DEV_MASK_RATE = 0.15  # whatever the recipe's, so that runs can be compared
DEV_SENTENCES_A_PAIR = 5  # guessing hidden tokens costs far less than translating


class MaskedLM(Objective):
    command, model_class, metric, need_pairs = "pretrain", SaltForMaskedLM, "accuracy", False
    head, product, remedy_for_forgetting = "fill-mask", "masked language model", "run `train --init` next"

    def __init__(self, train: Table, dev: Table, wanted: str | Sequence[str], origins: Any = None) -> None:
        self.table = {language: column for language, column in train.items() if any(map(str.strip, column))}
        if not self.table:
            raise UsageError("Once dev and test are set aside, no text is left to train on. Add more.")
        has_pairs = available_directions(self.table) or not isinstance(wanted, str)
        self.directions = choose_directions(self.table, wanted) if has_pairs else []
        self.dev = [[cell for cell in dev[language] if cell.strip()] for language in self.table]

    def epoch_characters(self, non_english_share: float) -> int:
        alone = sum(len(cell) for column in self.table.values() for cell in column)
        paired = target_characters(self.table, self.directions)
        return max(1, (alone + paired) // 3)  # no decoder runs, and few tokens reach the output layer

    def own_defaults(self, so_far: Recipe, epochs: float, base_languages: Sequence[str]) -> dict[str, Any]:
        return {"augment_share": 0.0} | fine_tuning_defaults(so_far, self, base_languages)

    def prepare(self, tokenizer: SaltTokenizer, recipe: Recipe, workers: int = 0) -> None:
        masker = Masker(tokenizer, recipe.mask_rate)
        self.examples = examples = MaskedTextDataset(
            self.table, self.directions, tokenizer, masker, recipe.max_tokens, recipe.seed
        )
        if not len(examples):
            raise UsageError(f"Every sentence is longer than {recipe.max_tokens} tokens. Put one in each line.")

        share = max(1, recipe.dev_pairs * DEV_SENTENCES_A_PAIR // len(self.dev))
        sentences = TokenRows.of(tokenizer, [text for texts in sample(self.dev, share) for text in texts])
        masker, random = Masker(tokenizer, DEV_MASK_RATE), np.random.default_rng(0)
        self.questions = []  # a sentence, where it is hidden, and which of those places count
        for ids in (ids for ids in sentences if 1 < len(ids) <= recipe.max_tokens):
            hidden = masker.choose(ids, random)
            self.questions.append((ids, hidden, hidden & [masker.has_letters[token] for token in ids]))
        if not any(counted.any() for *_, counted in self.questions):
            raise UsageError("The dev split has too few words, so training can't be scored. Add more text.")
        self.counts = {
            "sentences": examples.sentences,
            "pairs": len(examples) - examples.sentences,
            "too_long_sentences": examples.too_long,
            "dev_sentences": len(self.questions),
        }

    def describe(self, config: SaltConfig) -> None:
        config.stale_directions = config.directions  # the encoder moves, and the frozen decoder does not follow
        config.trained_heads = list(dict.fromkeys([*(config.trained_heads or []), "fill-mask"]))

    def report(self, from_scratch: bool) -> None:
        sentences, pairs, dev = (f"{self.counts[name]:,}" for name in ("sentences", "pairs", "dev_sentences"))
        logger.info("Data: %s sentences and %s pairs, in %s.", sentences, pairs, ", ".join(self.table))
        logger.info("Dev scores are on %s sentences.", dev)

    def score(self, model: Any, tokenizer: SaltTokenizer, processes: Processes) -> Scores:
        """The share of hidden tokens that are guessed, in percent. Punctuation and digits are left out."""
        masked = [np.where(hidden, tokenizer.mask_token_id, ids) for ids, hidden, _ in self.questions]
        guesses = processes.map(lambda rows: guess_hidden_tokens(model, rows), masked)
        truth = np.concatenate([ids[counted] for ids, _, counted in self.questions])
        guessed = np.concatenate([row[counted] for row, (*_, counted) in zip(guesses, self.questions, strict=True)])
        return {
            "accuracy": 100 * fmean(guessed == truth),
            "commonest_token_accuracy": commonest_token_accuracy(truth),
            "tokens": len(truth),
        }

    @staticmethod
    def describe_scores(scores: Scores) -> str:
        return f"accuracy {scores['accuracy']:.1f}% (commonest token {scores['commonest_token_accuracy']:.1f}%)"

    @staticmethod
    def example(best: Scores) -> str:
        return 'fill = pipeline("fill-mask", model=name)\nprint(fill("[MASK] is your name?"))'

    @staticmethod
    def figures(best: Scores) -> Iterator[tuple[str | None, str, float]]:
        yield None, "accuracy", best["accuracy"]

    @staticmethod
    def explain_scores(record: dict[str, Any]) -> list[str]:
        best = record["best"]
        return [
            f"It guesses {best['accuracy']:.1f}% of {best['tokens']:,} hidden tokens in a sample of dev, where always "
            f"guessing the commonest gives {best['commonest_token_accuracy']:.1f}%. Whole words were hidden, and "
            "punctuation and digits are not counted.",
        ]

    @staticmethod
    def limits(config: SaltConfig) -> list[str]:
        advice = "It does not translate. `salt-transformer train --init` starts a translator from it."
        return [] if config.directions else [advice]
