"""What a run needs to know of the thing that it teaches."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ...data.directions import Direction, Pairs
from ...data.table import Table
from ...model.configuration_salt import SaltConfig
from ...model.tokenization_salt import SaltTokenizer
from ..processes import Processes
from ..recipe import Recipe

Batch = dict[str, Any]
Scores = dict[str, Any]


class Objective(ABC):
    """The methods are in the order that a run calls them.

    Args:
        wanted: The recipe's `directions`.
        origins: For each row of `train`, the number of the source that it came from.

    Attributes:
        head: What it teaches, as the config's `trained_heads` and the Hub's tasks name it.
        product: What it makes, in words.
        metric: The dev score that chooses the best weights.
        remedy_for_forgetting: What keeps the directions that the run leaves out.
        base, rehearsed: The model that is fine-tuned, and what `rehearse` made of it.
        texts, back_translated: Text in one language that is to be back-translated, and the latest pairs made of it.
        first_taught: The number of the first source that a teacher made.
        examples: The training set, once `prepare` has run.
        passes: Over the corpus, in an epoch of `examples`.
        of_whole_batch, kinds: See `ShareOfBatch` and `TokenBatchSampler`.
        counts: Of the data, for the record of the run.
    """

    command: str
    head: str
    product: str
    model_class: Any
    metric: str
    need_pairs: bool
    remedy_for_forgetting: str
    table: Table
    directions: list[Direction]
    base: Any = None
    rehearsed: Pairs | None = None
    texts: Mapping[str, Sequence[str]] = {}
    back_translated: Pairs | None = None
    first_taught: int | None = None
    examples: Any
    passes = 1.0
    kinds: np.ndarray | None = None
    counts: dict[str, int]
    of_whole_batch: Callable[[list[Batch]], Batch] | None = None

    @abstractmethod
    def __init__(self, train: Table, dev: Table, wanted: str | Sequence[str], origins: Any = None) -> None: ...

    @abstractmethod
    def epoch_characters(self, non_english_share: float) -> int:
        """The work of one epoch, in characters of target text that cost as much."""

    def new_languages(self, base_languages: Sequence[str]) -> list[str]:
        return [language for language in self.table if language not in base_languages]

    @abstractmethod
    def own_defaults(self, so_far: Recipe, epochs: float, base_languages: Sequence[str]) -> dict[str, Any]:
        """Fields of the recipe that it chooses for itself."""

    def rehearse(self, base: Any, recipe: Recipe) -> Pairs:
        """Examples that keep what a base model knows."""
        return {}

    @abstractmethod
    def prepare(self, tokenizer: SaltTokenizer, recipe: Recipe, workers: int = 0) -> None: ...

    @abstractmethod
    def describe(self, config: SaltConfig) -> None:
        """Note in a new or inherited config what this training teaches."""

    @abstractmethod
    def report(self, from_scratch: bool) -> None:
        """Tell the user what will be trained on."""

    def start(self, model: Any, tokenizer: SaltTokenizer, first_new: int) -> None:  # noqa: B027 (it may leave them)
        """Improve on the first weights. The tokens from `first_new` on are new, and if that is 0, the model is."""

    def restrain(self, model: Any) -> None:  # noqa: B027 (it may leave them free)
        """Keep training from changing some of the weights."""

    def inputs(self, model: Any, batch: Batch, step: int, rate: float) -> Batch:
        """The arguments of the model's `forward`. `rate` is the share of the full learning rate that this step has."""
        return batch

    @abstractmethod
    def score(self, model: Any, tokenizer: SaltTokenizer, processes: Processes) -> Scores: ...

    def finish(self, model: Any, tokenizer: SaltTokenizer) -> dict[str, Any]:
        """Add to the config of the best weights, before they are saved. Returns more for the record of the run."""
        return {}

    @staticmethod
    @abstractmethod
    def describe_scores(scores: Scores) -> str: ...

    # The rest is for the card.

    @staticmethod
    @abstractmethod
    def example(best: Scores) -> str:
        """Python that uses the model called `name`."""

    @staticmethod
    @abstractmethod
    def figures(best: Scores) -> Iterator[tuple[str | None, str, float]]:
        """The part of the data, the metric and its value."""

    @staticmethod
    @abstractmethod
    def explain_scores(record: dict[str, Any]) -> list[str]: ...

    @staticmethod
    @abstractmethod
    def limits(config: SaltConfig) -> list[str]: ...


def sample(groups: Sequence[Sequence[Any]], size: int) -> list[list[Any]]:
    """The same few of each group each time: all of dev would cost minutes of the budget."""
    random = np.random.default_rng(0)
    return [[group[index] for index in random.permutation(len(group))[:size]] for group in groups]
