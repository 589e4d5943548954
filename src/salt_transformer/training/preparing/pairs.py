"""A multi-way corpus as a data set of tokenised pairs."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import chain
from math import ceil
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import torch

from ...data.directions import Direction
from ...data.mapping import memory_map
from ...data.table import CHUNK, Table
from ...model.tokenization_salt import SaltTokenizer

Encoded = tuple[bytes, list[int]]  # the token ids of some cells, end to end, and how many each cell has


class PairDataset(torch.utils.data.Dataset):
    """Every usable pair of `directions`. Each sentence is tokenised and stored once, however many pairs it is in.

    Attributes:
        lengths: (pairs, 2), the tokens in each source and target.
        incomplete: The pairs that were skipped because one side is empty.
        too_long: Those skipped because one side has more than `max_tokens`.
    """

    def __init__(
        self, table: Table, directions: Sequence[Direction], tokenizer: SaltTokenizer, max_tokens: int
    ) -> None:
        self.directions = list(directions)
        self.tags = [tokenizer.tag_id(direction.target) for direction in directions]
        self.sentences = {language: TokenRows.of(tokenizer, column) for language, column in table.items()}
        sizes = {language: column.lengths for language, column in self.sentences.items()}

        pairs, lengths = [], []
        self.incomplete = self.too_long = 0
        for index, direction in enumerate(directions):
            source, target = sizes[direction.source], sizes[direction.target]
            has_source, has_target = source > 1, target > 1  # an empty cell is only `</s>`
            whole = has_source & has_target
            rows = np.flatnonzero(whole & (np.maximum(source, target) <= max_tokens))
            self.incomplete += int((has_source ^ has_target).sum())
            self.too_long += int(whole.sum()) - len(rows)
            pairs.append(np.stack([np.full_like(rows, index), rows], axis=1, dtype=np.int32))
            lengths.append(np.stack([source[rows] + 1, target[rows]], axis=1))
        self.pairs = np.concatenate(pairs)
        self.lengths = np.concatenate(lengths)

    def thin_non_english(self, share: float, seed: int) -> None:
        """Keep only `share` of each direction that has no English side. Each direction draws its own rows."""
        random, kept = np.random.default_rng(seed), np.ones(len(self), bool)
        for index, direction in enumerate(self.directions):
            if "eng" not in direction:
                places = random.permutation(np.flatnonzero(self.pairs[:, 0] == index))
                kept[places[ceil(share * len(places)) :]] = False
        self.pairs, self.lengths = self.pairs[kept], self.lengths[kept]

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
