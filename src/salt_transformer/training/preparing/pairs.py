"""A multi-way corpus as a data set of tokenised pairs."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import chain
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import torch

from ...data.directions import Direction
from ...data.mapping import memory_map
from ...data.table import CHUNK, Table
from ...model.tokenization_salt import SaltTokenizer
from ..recipe import Recipe

LEAST_BOOST = 1.1  # directions of about one size are left as they are
MOST_BOOST = 20  # a direction counts as at most this many times smaller than the largest, or it would be memorised
Row = dict[str, Any]
Encoded = tuple[bytes, list[int]]  # the token ids of some cells, end to end, and how many each cell has


class PairDataset(torch.utils.data.Dataset):
    """Every usable pair of `directions`. Each sentence is tokenised and stored once, however many pairs it is in.

    Args:
        origins: For each row, the number of the source that it came from.

    Attributes:
        distinct: How many pairs there are, however often `weigh` has each repeated.
        lengths: (pairs, 2), the tokens in each source and target.
        incomplete: The pairs that were skipped because one side is empty, in a source that has both languages.
        too_long: Those skipped because one side has more than `max_tokens`.
    """

    def __init__(
        self,
        table: Table,
        directions: Sequence[Direction],
        tokenizer: SaltTokenizer,
        max_tokens: int,
        origins: np.ndarray | None = None,
    ) -> None:
        self.directions = list(directions)
        self.tags = [tokenizer.tag_id(direction.target) for direction in directions]
        self.sentences = {language: TokenRows.of(tokenizer, column) for language, column in table.items()}
        sizes = {language: column.lengths for language, column in self.sentences.items()}

        self.origins = np.zeros(len(next(iter(sizes.values()))), int) if origins is None else origins
        pairs, lengths = [], []
        self.incomplete = self.too_long = 0
        for index, direction in enumerate(directions):
            source, target = sizes[direction.source], sizes[direction.target]
            has_source, has_target = source > 1, target > 1  # an empty cell is only `</s>`
            whole = has_source & has_target
            rows = np.flatnonzero(whole & (np.maximum(source, target) <= max_tokens))
            self.incomplete += int((has_source ^ has_target)[np.isin(self.origins, self.origins[whole])].sum())
            self.too_long += int(whole.sum()) - len(rows)
            pairs.append(np.stack([np.full_like(rows, index), rows], axis=1, dtype=np.int32))
            lengths.append(np.stack([source[rows] + 1, target[rows]], axis=1))
        self.pairs = np.concatenate(pairs)
        self.lengths = np.concatenate(lengths)
        self.distinct = len(self)

    def counts(self) -> list[int]:
        """The pairs of each direction."""
        return np.bincount(self.pairs[:, 0], minlength=len(self.directions)).tolist()

    def token_counts(self, size: int) -> torch.Tensor:
        """(languages, vocabulary). The end of an empty cell does not count."""
        counts = np.stack([np.bincount(rows.ids, minlength=size) for rows in self.sentences.values()])
        for row, column in zip(counts, self.sentences.values(), strict=True):
            row[column.ids[-1]] -= np.count_nonzero(column.lengths == 1)
        return torch.from_numpy(counts).float()

    def weigh(self, recipe: Recipe) -> None:
        """Repeat or thin the pairs, so that each comes as often in an epoch as the recipe has it weigh."""
        weights = np.ones(len(self))
        if recipe.source_weights:
            weights = np.array(recipe.source_weights, float)[self.origins[self.pairs[:, 1]]]
        totals = np.bincount(self.pairs[:, 0], weights, len(self.directions))
        random, times = np.random.default_rng(recipe.seed), np.zeros(len(self), int)
        for index, direction in enumerate(self.directions):
            boost = min(MOST_BOOST, totals.max() / max(totals[index], 1e-9)) ** recipe.balance
            share = (boost if boost >= LEAST_BOOST else 1) * (1 if "eng" in direction else recipe.non_english_share)
            places = random.permutation(np.flatnonzero(self.pairs[:, 0] == index))
            times[places] = np.diff(np.ceil((share * weights[places]).cumsum().round(6)), prepend=0)
        self.distinct = int(np.count_nonzero(times))
        self.pairs, self.lengths = self.pairs.repeat(times, axis=0), self.lengths.repeat(times, axis=0)

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, index: int) -> dict[str, list[int]]:
        direction, row = self.pairs[index]
        source, target = self.directions[direction]
        return {
            "input_ids": [self.tags[direction], *self.sentences[source][row].tolist()],
            "labels": self.sentences[target][row].tolist(),
        }


def encode(tokenizer: SaltTokenizer, cells: list[str]) -> Encoded:
    rows = tokenizer.encode_plainly(cells)
    return np.fromiter(chain.from_iterable(rows), np.int32).tobytes(), list(map(len, rows))


class TokenRows(Sequence[np.ndarray]):
    """The token ids of each cell of a column, end to end in one memory-mapped array."""

    def __init__(self, chunks: Iterable[Encoded]) -> None:
        lengths = array("i")
        with TemporaryFile() as file:
            for ids, sizes in chunks:
                lengths.extend(sizes)
                file.write(ids)
            self.ids = np.frombuffer(memory_map(file), np.int32)
        self.lengths = np.array(lengths, np.int32)
        self.starts = self.lengths.cumsum() - self.lengths

    @classmethod
    def of(cls, tokenizer: SaltTokenizer, column: Sequence[str]) -> "TokenRows":
        return cls(encode(tokenizer, list(column[start : start + CHUNK])) for start in range(0, len(column), CHUNK))

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, row: Any) -> Any:
        return self.ids[self.starts[row] : self.starts[row] + self.lengths[row]]
