"""Keep the sentences that judge a model apart from those that train it."""

import hashlib
import json
import unicodedata

import regex
from datasets import DatasetDict

from .columns import Table

DEV_SHARE = 0.05
DEV_MOST = 500
_NOT_WORDS = regex.compile(r"[^\p{L}\p{M}\p{N}]|[ꞌʼ]")


def sentence_key(text: str) -> str:
    """The same for two sentences that differ only in case, spacing or punctuation."""
    return _NOT_WORDS.sub("", unicodedata.normalize("NFKC", text).casefold())


def hold_out_dev(table: Table) -> tuple[Table, Table]:
    """Split into train and dev by a hash of each row's text, so that the order of the rows does not matter."""
    hashes = []
    for row in zip(*table.values(), strict=True):
        keys = sorted(filter(None, map(sentence_key, row)))
        digest = hashlib.sha256("\n".join(keys).encode()).digest()
        hashes.append(int.from_bytes(digest[:8], "big") / 2**64 if len(keys) > 1 else 1.0)  # dev needs a pair
    lowest = sorted(set(hashes) - {1.0})[:DEV_MOST]
    chosen = {value for value in lowest if value < DEV_SHARE} or set(lowest[:1])

    def part(dev: bool) -> Table:
        return {
            language: [cell for cell, value in zip(column, hashes, strict=True) if (value in chosen) == dev]
            for language, column in table.items()
        }

    return part(dev=False), part(dev=True)


def drop_overlap(corpus: DatasetDict) -> tuple[DatasetDict, int]:
    """Remove the training rows that share a sentence, in any language, with dev or test. Also returns how many."""
    leaks: set[int] = set()
    for language, column in corpus["train"].to_dict().items():
        held_out = {sentence_key(cell) for split in corpus if split != "train" for cell in corpus[split][language][:]}
        held_out.discard("")
        leaks.update(row for row, cell in enumerate(column) if sentence_key(cell) in held_out)
    kept = corpus["train"].select([row for row in range(len(corpus["train"])) if row not in leaks])
    return DatasetDict({**corpus, "train": kept}), len(leaks)


def corpus_hash(corpus: DatasetDict) -> str:
    """SHA-256 of the text of every split, whatever format it was read from."""
    digest = hashlib.sha256()
    for split in sorted(corpus):
        digest.update(json.dumps([split, corpus[split].to_dict()], sort_keys=True).encode())
    return digest.hexdigest()
