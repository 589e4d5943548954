"""What differs between `train` and `pretrain`: the model, its examples, and how dev is scored."""

import warnings
from collections.abc import Sequence
from math import ceil
from statistics import fmean
from typing import Any

import numpy as np

from ..data.directions import Direction, available_directions, choose_directions, sentence_pairs, target_characters
from ..data.table import Table
from ..evaluation.masked import commonest_token_accuracy, guess_hidden_tokens
from ..evaluation.scores import score_translations
from ..model.configuration_salt import SaltConfig
from ..model.errors import UsageError
from ..model.modeling_salt import SaltForConditionalGeneration, SaltForMaskedLM
from ..model.pipeline_salt import SaltTranslationPipeline
from ..model.tokenization_salt import SaltTokenizer
from .masking import MaskedTextDataset, Masker, PairsWithMasking
from .pairs import PairDataset, TokenRows
from .processes import Processes
from .recipe import Recipe
from .varied_pairs import VariedPairs

DEV_MASK_RATE = 0.15  # whatever the recipe's, so that runs can be compared
DEV_SENTENCES_A_PAIR = 5  # guessing hidden tokens costs far less than translating


class Objective:
    """
    Args:
        wanted: The recipe's `directions`.

    Attributes:
        metric: The dev score that chooses the best weights.
        examples: The training set, once `prepare` has run.
        counts: Of the data, for the record of the run.
    """

    command: str
    model_class: Any
    metric: str
    need_pairs: bool
    table: Table
    directions: list[Direction]
    examples: Any
    counts: dict[str, int]

    def __init__(self, train: Table, dev: Table, wanted: str | Sequence[str]) -> None:
        raise NotImplementedError

    def epoch_characters(self, non_english_share: float) -> int:
        """The work of one epoch, in characters of target text that cost as much."""
        raise NotImplementedError

    def prepare(self, tokenizer: SaltTokenizer, recipe: Recipe, workers: int = 0) -> None:
        raise NotImplementedError

    def describe(self, config: SaltConfig) -> None:
        """Note in a new or inherited config what this training teaches."""
        raise NotImplementedError

    def score(self, model: Any, tokenizer: SaltTokenizer, processes: Processes) -> dict[str, Any]:
        raise NotImplementedError


class Translation(Objective):
    command, model_class, metric, need_pairs = "train", SaltForConditionalGeneration, "chrf", True

    def __init__(self, train: Table, dev: Table, wanted: str | Sequence[str]) -> None:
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

    def prepare(self, tokenizer: SaltTokenizer, recipe: Recipe, workers: int = 0) -> None:
        self.examples = self.pairs = pairs = PairDataset(self.table, self.directions, tokenizer, recipe.max_tokens)
        if not len(pairs):
            raise UsageError(f"Every pair is longer than {recipe.max_tokens} tokens. Put one sentence in each row.")
        pairs.thin_non_english(recipe.non_english_share, recipe.seed)
        if recipe.augment_share:
            self.examples = VariedPairs(pairs, self.table, tokenizer, recipe, workers)
        if recipe.masked_lm_share:
            masker = Masker(tokenizer, recipe.mask_rate)
            self.examples = PairsWithMasking(self.examples, masker, recipe.masked_lm_share, recipe.seed)
        share = max(1, recipe.dev_pairs // len(self.directions))
        self.dev = dict(zip(self.dev, _sample(list(self.dev.values()), share), strict=True))
        self.counts = {
            "pairs": len(pairs),
            "incomplete_pairs": pairs.incomplete,
            "too_long_pairs": pairs.too_long,
            "dev_pairs": sum(map(len, self.dev.values())),
        }

    def pair_counts(self) -> dict[str, int]:
        counts = np.bincount(self.pairs.pairs[:, 0], minlength=len(self.directions))
        return dict(zip(map(str, self.directions), counts.tolist(), strict=True))

    def describe(self, config: SaltConfig) -> None:
        taught = [name for name, count in self.pair_counts().items() if count]
        # Of the pairs as given. A model drops much of a sentence whose length it has only rarely seen.
        longest = max(32, int(np.quantile(self.pairs.lengths[:, 0], 0.99)))
        config.max_source_tokens = max(longest, config.max_source_tokens) if config.directions else longest
        config.stale_directions = [name for name in config.directions or [] if name not in taught] or None
        config.directions = list(dict.fromkeys([*(config.directions or []), *taught]))
        config.trained_heads = ["translation", *["fill-mask"] * isinstance(self.examples, PairsWithMasking)]

    def score(self, model: Any, tokenizer: SaltTokenizer, processes: Processes) -> dict[str, Any]:
        """Greedy, and through the pipeline, as `evaluate` does. A base model is scored on the targets that it has."""
        translator = SaltTranslationPipeline(model=model, tokenizer=tokenizer, device=model.device)
        known = [name.split("-")[1] for name in model.config.directions or []] or tokenizer.languages
        dev = {direction: pairs for direction, pairs in self.dev.items() if direction.target in known}
        if not dev:
            return {"directions": {}}

        def translate(requests: Sequence[tuple[str, str]]) -> list[str]:
            results = translator([text for text, _ in requests], tgt_lang=[to for _, to in requests], num_beams=1)
            return [result["translation_text"] for result in results]

        requests = [(source, direction.target) for direction, pairs in dev.items() for source, _ in pairs]
        with warnings.catch_warnings():  # with no source language, every stale direction into a target is warned of
            warnings.filterwarnings("ignore", "This model was last trained without")
            scores = score_translations(processes.map(translate, requests), dev)
        return {**scores["mean"], "directions": scores["directions"]}


class MaskedLM(Objective):
    command, model_class, metric, need_pairs = "pretrain", SaltForMaskedLM, "accuracy", False

    def __init__(self, train: Table, dev: Table, wanted: str | Sequence[str]) -> None:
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

    def prepare(self, tokenizer: SaltTokenizer, recipe: Recipe, workers: int = 0) -> None:
        masker = Masker(tokenizer, recipe.mask_rate)
        self.examples = examples = MaskedTextDataset(
            self.table, self.directions, tokenizer, masker, recipe.max_tokens, recipe.seed
        )
        if not len(examples):
            raise UsageError(f"Every sentence is longer than {recipe.max_tokens} tokens. Put one in each line.")

        share = max(1, recipe.dev_pairs * DEV_SENTENCES_A_PAIR // len(self.dev))
        sentences = TokenRows.of(tokenizer, [text for sample in _sample(self.dev, share) for text in sample])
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

    def score(self, model: Any, tokenizer: SaltTokenizer, processes: Processes) -> dict[str, Any]:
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


def _sample(groups: Sequence[Sequence[Any]], size: int) -> list[list[Any]]:
    """The same few of each group each time: all of dev would cost minutes of the budget."""
    random = np.random.default_rng(0)
    return [[group[index] for index in random.permutation(len(group))[:size]] for group in groups]
