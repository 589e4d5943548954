"""Keep the sentences that judge a model apart from those that train it."""

import hashlib
import json
import unicodedata
from collections.abc import Sequence

import regex
from datasets import DatasetDict

from .columns import Record

DEV_SHARE = 0.05
DEV_MOST = 500
_NOT_WORDS = regex.compile(r"[^\p{L}\p{M}\p{N}]|[ꞌʼ]")


def sentence_key(text: str) -> str:
    """The same for two sentences that differ only in case, spacing or punctuation."""
    return _NOT_WORDS.sub("", unicodedata.normalize("NFKC", text).casefold())


def hold_out_dev(rows: Sequence[Record], headers: Sequence[str]) -> tuple[list[Record], list[Record]]:
    """Split into train and dev by a hash of each row's text, so that the order of the rows does not matter."""
    hashes = []
    for _, cells in rows:
        texts = (text for header in headers if isinstance(text := cells.get(header), str))
        keys = sorted(filter(None, map(sentence_key, texts)))
        digest = hashlib.sha256("\n".join(keys).encode()).digest()
        usable = len(keys) >= min(2, len(headers))  # dev needs a pair, if the source has pairs
        hashes.append(int.from_bytes(digest[:8], "big") / 2**64 if usable else 1.0)
    lowest = sorted(set(hashes) - {1.0})[:DEV_MOST]
    chosen = {value for value in lowest if value < DEV_SHARE} or set(lowest[:1])
    train = [row for row, value in zip(rows, hashes, strict=True) if value not in chosen]
    return train, [row for row, value in zip(rows, hashes, strict=True) if value in chosen]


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
