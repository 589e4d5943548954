"""A run keeps the pairs that a model made for it, so that it resumes with the same ones on any machine.

Each file is a corpus in JSON Lines, with the source first in each row.
"""

import json
from pathlib import Path

from ...data.directions import Direction, Pairs
from .checkpoints import replace_text, writing_to


def read_pairs(path: Path) -> Pairs | None:
    """`None` if there is no such file, or only a damaged one."""
    pairs: Pairs = {}
    try:
        for row in map(json.loads, path.read_bytes().splitlines()):
            pairs.setdefault(Direction(*row), []).append(tuple(row.values()))
    except (OSError, ValueError, TypeError):
        return None
    return pairs


def write_pairs(path: Path, pairs: Pairs) -> None:
    rows = (dict(zip(direction, pair, strict=True)) for direction in pairs for pair in pairs[direction])
    write_whole(path, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))


def write_whole(path: Path, text: str) -> None:
    with writing_to(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_text(path, text)
