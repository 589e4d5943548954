"""Which sentences a model was trained on, so that it is never scored on them unawares.

The record holds a hash of each. That is enough to confirm a guess at a sentence, so it stays in the private folder.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from .splits import sentence_key
from .table import Table

PRIVATE = "private"  # the folder of a run that is never uploaded
RECORD = f"{PRIVATE}/trained_sentences.npy"


def _hashes(cells: Iterable[str]) -> np.ndarray:
    """0 for a cell with no words."""
    keys = (sentence_key(cell).encode() for cell in cells)
    return np.fromiter((int.from_bytes(hashlib.sha256(key).digest()[:8]) * bool(key) for key in keys), np.uint64)


def read_trained(model: Path) -> np.ndarray | None:
    """`None` if the model has no record, or only a damaged one."""
    try:
        return np.load(model / RECORD)
    except (OSError, ValueError, EOFError):
        return None


def write_trained(run: Path, columns: Iterable[Iterable[str]], inherited: np.ndarray | None) -> None:
    hashes = np.unique(np.concatenate([*map(_hashes, columns), *([] if inherited is None else [inherited])]))
    (run / PRIVATE).mkdir(exist_ok=True)
    np.save(run / RECORD, hashes[hashes > 0])


def trained_on(table: Table, trained: np.ndarray) -> np.ndarray:
    """True for each row that has one of the sentences, in any language."""
    return np.any([np.isin(_hashes(column), trained) for column in table.values()], axis=0)
