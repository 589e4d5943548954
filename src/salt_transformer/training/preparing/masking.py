"""The masked-LM objective: hide some words of a sentence or a pair, and ask for them back."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import regex
import torch

from ...data.table import Table
from ...model.loss import IGNORED
from ...model.tokenization_salt import SaltTokenizer
from .pairs import PairDataset, Row, TokenRows
from .varied_pairs import VariedPairs

LONGEST_WORD = 4  # tokens. A longer word is hidden in parts, or a script without spaces would lose whole sentences.
_LETTERS = regex.compile(r"<0x..>|.*[\p{L}\p{M}].*")


class Masker:
    """Hides whole words: a word's last piece is too easy to guess from its first.

    Args:
        rate: The share of words to hide. At least one always is.
    """

    def __init__(self, tokenizer: SaltTokenizer, rate: float) -> None:
        tokens = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
        self.rate = rate
        self.mask_id = tokenizer.mask_token_id
        self.is_text = ~np.isin(np.arange(len(tokens)), tokenizer.all_special_ids)
        self.text_ids = np.flatnonzero(self.is_text)
        self.has_letters = (self.is_text & [bool(_LETTERS.fullmatch(token)) for token in tokens]).tolist()
        self.starts_word = [token.startswith("▁") for token in tokens]

    def choose(self, ids: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """True at each token to hide. A digit or a mark counts as a word."""
        words, word, pieces, in_word = [], -1, 0, False
        for token in ids.tolist():
            if not (in_word and self.has_letters[token] and not self.starts_word[token] and pieces < LONGEST_WORD):
                word, pieces = word + 1, 0
            words.append(word)
            pieces, in_word = pieces + 1, self.has_letters[token]
        draws = np.where(self.is_text[ids], random.random(word + 1)[words], np.inf)
        return draws <= max(self.rate, draws.min())

    def example(self, ids: np.ndarray, random: np.random.Generator) -> Row:
        """As in BERT, a tenth of the chosen tokens become a random one, and a tenth are left as they are."""
        hidden, fate = self.choose(ids, random), random.random(len(ids))
        shown = np.where(fate < 0.8, self.mask_id, np.where(fate < 0.9, random.choice(self.text_ids, len(ids)), ids))
        return {"input_ids": np.where(hidden, shown, ids), "labels": np.where(hidden, ids, IGNORED)}


class _Masked(torch.utils.data.Dataset):
    """What is hidden depends only on the seed, the epoch and the row, whichever process asks and whenever."""

    def __init__(self, masker: Masker, seed: int) -> None:
        self.masker = masker
        self.seed = seed
        self.epoch = 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def random(self, index: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, self.epoch, index])


class MaskedTextDataset(_Masked):
    """Every sentence alone, and every pair of `pairings` as `A </s> B </s>` in either order.

    Attributes:
        lengths: (examples, 2), as for `PairDataset`. There is no target, so the second column is 0.
    """

    def __init__(
        self,
        table: Table,
        pairings: Sequence[Sequence[str]],
        tokenizer: SaltTokenizer,
        masker: Masker,
        max_tokens: int,
        seed: int,
    ) -> None:
        super().__init__(masker, seed)
        self.columns = [TokenRows.of(tokenizer, column) for column in table.values()]
        usable = [(column.lengths > 1) & (column.lengths <= max_tokens) for column in self.columns]
        self.sentences = sum(int(rows.sum()) for rows in usable)
        self.too_long = sum(int((column.lengths > max_tokens).sum()) for column in self.columns)
        names, paired = list(table), {frozenset(pairing) for pairing in pairings}
        self.kinds: list[tuple[int, ...]] = [(column,) for column in range(len(names))]  # the columns of an example
        self.kinds += [(a, b) for a, b in combinations(range(len(names)), 2) if {names[a], names[b]} in paired]
        examples, lengths = [], []
        for index, kind in enumerate(self.kinds):
            rows = np.flatnonzero(np.all([usable[column] for column in kind], axis=0))
            examples.append(np.stack([np.full_like(rows, index), rows], axis=1, dtype=np.int32))
            lengths.append(np.sum([self.columns[column].lengths[rows] for column in kind], axis=0))
        self.examples = np.concatenate(examples)
        self.lengths = np.pad(np.concatenate(lengths)[:, None], ((0, 0), (0, 1)))

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, index: int) -> Row:
        kind, row = self.examples[index]
        random, parts = self.random(index), [self.columns[column][row] for column in self.kinds[kind]]
        return self.masker.example(np.concatenate(parts if random.random() < 0.5 else parts[::-1]), random)


class PairsWithMasking(_Masked):
    """Translation pairs, a `share` of which also carry a masked-LM example: the source, or both sides."""

    def __init__(self, pairs: PairDataset | VariedPairs, masker: Masker, share: float, seed: int) -> None:
        super().__init__(masker, seed)
        self.pairs = pairs
        self.share = share
        self.mark = (pairs.plain if isinstance(pairs, VariedPairs) else pairs).mark
        self.lengths = pairs.lengths

    def set_epoch(self, epoch: int) -> None:
        super().set_epoch(epoch)
        self.pairs.set_epoch(epoch)

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, index: int) -> Row:
        random, pair = self.random(index), self.pairs[index]
        if random.random() >= self.share:
            return pair
        ids = pair["input_ids"][1:] + (pair["labels"] if random.random() < 0.5 else [])  # without the tag
        if ids[0] == self.mark:  # the source is back-translated
            ids = pair["labels"]
        return pair | {f"masked_{name}": value for name, value in self.masker.example(np.array(ids), random).items()}
