"""A multi-way corpus as a data set of tokenised pairs."""

from array import array
from collections.abc import Iterable, Sequence
from copy import copy
from itertools import chain
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import torch

from ...data.directions import Direction, Pairs
from ...data.mapping import memory_map
from ...data.table import CHUNK, Table, stacked
from ...model.tokenization_salt import SaltTokenizer
from ..recipe import Recipe
from ..workers import in_workers
from .rehearsal import weight

LEAST_BOOST = 1.1  # directions of about one size are left as they are
MOST_BOOST = 20  # a direction counts as at most this many times smaller than the largest, or it would be memorised
PHRASE_TOKENS = 12  # at most, in both sides together, with the tag and the two ends
CHUNKS_A_WORKER = 30  # fewer are done sooner than a process starts
Row = dict[str, Any]
Encoded = tuple[bytes, list[int]]  # the token ids of some cells, end to end, and how many each cell has


class PairDataset(torch.utils.data.Dataset):
    """Every usable pair of `directions`. Each sentence is tokenised and stored once, however many pairs it is in.

    Args:
        origins: For each row, the number of the source that it came from.
        rehearsed, back_translated: Further pairs, each for its own direction alone.
        first_taught: The number of the first source that a teacher made, if one did.
        workers: Processes that tokenise.

    Attributes:
        table, directions: As given, and then those of `rehearsed`.
        distinct: How many pairs the given table has, however often `weigh` has each repeated.
        passes: How often `weigh` has them all repeated, to keep their share beside the rehearsed ones.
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
        rehearsed: Pairs | None = None,
        back_translated: Pairs | None = None,
        first_taught: int | None = None,
        workers: int = 0,
    ) -> None:
        self.own_rows, self.rehearsed, self.passes = len(next(iter(table.values()))), rehearsed or {}, 1.0
        self.directions = list(dict.fromkeys([*directions, *self.rehearsed]))
        further = [*(back_translated or {}).items(), *self.rehearsed.items()]
        table = with_pairs(table, further)
        made_for = np.array([self.directions.index(direction) for direction, _ in further], int)
        made_for = made_for.repeat([len(rows) for _, rows in further])
        self.first_rehearsed = self.own_rows + sum(map(len, (back_translated or {}).values()))  # a row
        self.table, self.tags = table, [tokenizer.tag_id(direction.target) for direction in self.directions]
        self.sentences = {language: TokenRows.of(tokenizer, column, workers) for language, column in table.items()}
        sizes = {language: column.lengths for language, column in self.sentences.items()}

        self.origins = np.zeros(self.own_rows, int) if origins is None else origins
        self.is_made = np.r_[self.origins >= (np.inf if first_taught is None else first_taught), made_for >= 0]
        self.marked, self.mark = range(self.own_rows, self.first_rehearsed), tokenizer.bos_token_id
        pairs, lengths = [], []
        self.incomplete = self.too_long = 0
        for index, direction in enumerate(self.directions):
            source, target = sizes[direction.source], sizes[direction.target]
            has_source, has_target = source > 1, target > 1  # an empty cell is only `</s>`
            fits = has_source & has_target & (np.maximum(source, target) <= max_tokens)
            rows = np.flatnonzero(fits & np.r_[np.full(self.own_rows, direction in directions), made_for == index])
            if direction in directions:
                whole, half = (has_source & has_target)[: self.own_rows], (has_source ^ has_target)[: self.own_rows]
                self.incomplete += int(half[np.isin(self.origins, self.origins[whole])].sum())
                self.too_long += int(whole.sum() - fits[: self.own_rows].sum())
            pairs.append(np.stack([np.full_like(rows, index), rows], axis=1, dtype=np.int32))
            lengths.append(np.stack([source[rows] + self.opening_lengths(rows), target[rows]], axis=1))
        self.pairs = self.each_pair = np.concatenate(pairs)
        self.lengths = self.each_length = np.concatenate(lengths)
        self.weights, self.seed = np.ones(len(self.pairs)), 0
        self.distinct = int(np.count_nonzero(self.pairs[:, 1] < self.own_rows))

    def counts(self) -> list[int]:
        """The pairs of each direction."""
        return np.bincount(self.pairs[:, 0], minlength=len(self.directions)).tolist()

    def token_counts(self, size: int) -> torch.Tensor:
        """(languages, vocabulary). The end of an empty cell does not count."""
        counts = np.stack([np.bincount(rows.ids, minlength=size) for rows in self.sentences.values()])
        for row, column in zip(counts, self.sentences.values(), strict=True):
            row[column.ids[-1]] -= np.count_nonzero(column.lengths == 1)
        return torch.from_numpy(counts).float()

    def uses(self, languages: Iterable[str], size: int) -> torch.Tensor:
        """Of each token, in those languages of the table as given."""
        columns = (self.sentences[language] for language in languages)
        ids = np.concatenate([column.ids[: column.lengths[: self.own_rows].sum()] for column in columns])
        return torch.from_numpy(np.bincount(ids, minlength=size))

    def weigh(self, recipe: Recipe) -> None:
        """Repeat or thin the pairs, so that each comes as often in an epoch as the recipe has it weigh."""
        directions, rows = self.each_pair.T
        own, real = rows < self.first_rehearsed, ~self.is_made[rows]
        weights = own.astype(float)
        if recipe.source_weights:
            weights[real] = np.array(recipe.source_weights, float)[self.origins[rows[real]]]
        shares = np.array([1 if "eng" in way else recipe.non_english_share for way in self.directions])[directions]
        if given := (weights * shares)[real].sum():  # people's pairs are repeated, if a model's would pass their share
            wanted = shares[own & ~real].sum() * (1 - recipe.made_share) / recipe.made_share
            weights[real] *= np.clip(wanted / given, 1, MOST_BOOST)
        totals = np.bincount(directions, weights, len(self.directions))
        boosts = np.minimum(MOST_BOOST, totals.max() / np.maximum(totals, 1e-9)) ** recipe.balance
        weights *= np.where(boosts >= LEAST_BOOST, boosts, 1)[directions] * shares
        weights[real & (self.each_length.sum(axis=1) <= PHRASE_TOKENS)] *= recipe.phrase_weight
        if weights.any() and not own.all():  # whichever kind falls short of its share is repeated
            share = recipe.rehearsal * weight(self.rehearsed) / weight(self.directions)
            repeats = weights.sum() * share / (1 - share) / np.count_nonzero(~own)
            self.passes = max(1, 1 / repeats)
            weights = self.passes * np.where(own, weights, repeats)
        self.weights, self.seed = weights, recipe.seed
        self.distinct = int(np.count_nonzero(weights[rows < self.own_rows]))
        first = self.in_epoch(0)
        self.pairs, self.lengths = first.pairs, first.lengths

    def in_epoch(self, epoch: int) -> "PairDataset":
        """A copy with that epoch's pairs. The fraction of a weight is a chance, so no pair is left out for good.

        Each place has the same direction in every epoch, and is rehearsed in all or in none.
        """
        random, times = np.random.default_rng([self.seed, epoch, 2]), np.zeros(len(self.weights), int)
        groups = 2 * self.each_pair[:, 0] + (self.each_pair[:, 1] >= self.first_rehearsed)
        for places in np.split(np.arange(len(times)), np.flatnonzero(np.diff(groups)) + 1):
            total = np.ceil(self.weights[places].sum().round(6))
            random.shuffle(places)
            reached = np.ceil(self.weights[places].cumsum().round(6)).clip(max=total)
            reached[-1:] = total  # whatever the order did to the rounding
            times[places] = np.diff(reached, prepend=0)
        drawn = copy(self)
        drawn.pairs, drawn.lengths = self.each_pair.repeat(times, axis=0), self.each_length.repeat(times, axis=0)
        return drawn

    def set_epoch(self, epoch: int) -> None:
        """`lengths` changes in place, for the batch sampler to see."""
        drawn = self.in_epoch(epoch)
        self.pairs, self.lengths[:] = drawn.pairs, drawn.lengths

    def opening_lengths(self, rows: np.ndarray) -> np.ndarray:
        return 1 + ((rows >= self.marked.start) & (rows < self.marked.stop))

    def opening(self, index: int) -> list[int]:
        """A back-translated source has a mark after its tag, so that the model learns to trust only real ones."""
        direction, row = self.pairs[index].tolist()
        return [self.tags[direction], *[self.mark] * (row in self.marked)]

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, index: int) -> dict[str, list[int]]:
        direction, row = self.pairs[index]
        source, target = self.directions[direction]
        return {
            "input_ids": [*self.opening(index), *self.sentences[source][row].tolist()],
            "labels": self.sentences[target][row].tolist(),
            **({"rehearsed": [int(row >= self.first_rehearsed)]} if self.rehearsed else {}),
        }


def with_pairs(table: Table, further: Sequence[tuple[Direction, Sequence[tuple[str, str]]]]) -> Table:
    """`table`, and then a row for each further pair."""
    parts = [{way.source: [row[0] for row in rows], way.target: [row[1] for row in rows]} for way, rows in further]
    return stacked([table, *parts]) if parts else table


def encode(tokenizer: SaltTokenizer, cells: list[str]) -> Encoded:
    distinct = list(dict.fromkeys(cells))  # most of a column may be empty
    rows = list(map(dict(zip(distinct, tokenizer.encode_plainly(distinct), strict=True)).__getitem__, cells))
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
    def of(cls, tokenizer: SaltTokenizer, column: Sequence[str], workers: int = 0) -> "TokenRows":
        starts = range(0, len(column), CHUNK)
        workers = min(workers, len(starts) // CHUNKS_A_WORKER)
        return cls(in_workers(lambda start: encode(tokenizer, list(column[start : start + CHUNK])), starts, workers))

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, row: Any) -> Any:
        return self.ids[self.starts[row] : self.starts[row] + self.lengths[row]]
