"""Keep the sentences that judge a model apart from those that train it."""

import hashlib
import json
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

import regex
from datasets import DatasetDict

from .rows import Record
from .table import CHUNK, DatasetWriter, Table, as_table

DEV_SHARE = 0.05
DEV_MOST = 500
_NOT_WORDS = regex.compile(r"[^\p{L}\p{M}\p{N}]|[ꞌʼ]")


def sentence_key(text: str) -> str:
    """The same for two sentences that differ only in case, spacing or punctuation."""
    return _NOT_WORDS.sub("", unicodedata.normalize("NFKC", text).casefold())


def hold_out_dev(rows: Iterable[Record], headers: Sequence[str]) -> set[int]:
    """Which rows become dev. A hash of each row's text decides, so that the order of the rows does not matter."""
    hashes = []
    for _, cells in rows:
        texts = (text for header in headers if isinstance(text := cells.get(header), str))
        keys = sorted(filter(None, map(sentence_key, texts)))
        digest = hashlib.sha256("\n".join(keys).encode()).digest()
        usable = len(keys) >= min(2, len(headers))  # dev needs a pair, if the source has pairs
        hashes.append(int.from_bytes(digest[:8], "big") / 2**64 if usable else 1.0)
    lowest = sorted(set(hashes) - {1.0})[:DEV_MOST]
    chosen = {value for value in lowest if value < DEV_SHARE} or set(lowest[:1])
    return {number for number, value in enumerate(hashes) if value in chosen}


def drop_overlap(corpus: DatasetDict) -> tuple[DatasetDict, list[int]]:
    """Remove the training rows that share a sentence, in any language, with dev or test. Also returns which."""
    train, others = as_table(corpus["train"]), [as_table(corpus[split]) for split in corpus if split != "train"]
    held_out = {name: {sentence_key(cell) for table in others for cell in table[name]} - {""} for name in train}
    kept, dropped = DatasetWriter(list(train)), []
    for number, cells in enumerate(zip(*train.values(), strict=True)):
        row = dict(zip(train, cells, strict=True))
        if any(sentence_key(cell) in held_out[language] for language, cell in row.items()):
            dropped.append(number)
        else:
            kept.add(row)
    return DatasetDict({**corpus, "train": kept.finish()}), dropped


def corpus_hash(corpus: DatasetDict) -> str:
    """SHA-256 of the text of every split, whatever format it was read from."""
    digest = hashlib.sha256()
    for split in sorted(corpus):
        for part in _as_json(split, as_table(corpus[split])):
            digest.update(part.encode())
    return digest.hexdigest()


def _as_json(split: str, table: Table) -> Iterator[str]:
    """`json.dumps([split, table], sort_keys=True)`, a chunk at a time. Saved runs hold its hash, so it must stay."""
    yield f'["{split}", {{'
    for number, (language, column) in enumerate(sorted(table.items())):
        yield f'{", " if number else ""}"{language}": ['
        for start in range(0, len(column), CHUNK):
            yield (", " if start else "") + json.dumps(column[start : start + CHUNK])[1:-1]
        yield "]"
    yield "}]"
