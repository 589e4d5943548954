"""Translations as files, with a line for each pair: another system's to read, and ours to write."""

import json
from pathlib import Path
from typing import Any

from ..data.formats.text import read_lines
from ..drafts import filling
from ..model.errors import UsageError
from .scores import PairsByDirection, Translations, by_direction
from .tables import describe_evaluation


def holds_translations(path: Path) -> bool:
    """And not a model."""
    return path.is_file() or (any(path.glob("*-*.txt")) and not (path / "config.json").exists())


def read_translations(path: Path, pairs: PairsByDirection) -> Translations:
    """A folder with a file such as `eng-lug.txt` for each direction, or one file with them all, in order."""
    if path.is_dir():
        return {d: read_translations(path / f"{d}.txt", {d: rows})[d] for d, rows in pairs.items()}
    try:
        lines = [line.strip() for line in read_lines(path, "\n")]
    except OSError as error:
        raise UsageError(f"Could not read {path}: {error.strerror}. Check --against, --from and --to.") from error
    wanted = sum(map(len, pairs.values()))
    if len(lines) < wanted or any(lines[wanted:]):
        raise UsageError(
            f"{path} has {len(lines):,} lines, and there are {wanted:,} sentences to score, in "
            f"{', '.join(map(str, pairs))}. It needs a line for each, and --from and --to choose a direction. "
            "--output writes the sentences to give the other system."
        )
    return by_direction(lines, pairs)


def write_results(folder: Path, translations: Translations, pairs: PairsByDirection, scores: dict[str, Any]) -> None:
    files = {"scores.json": json.dumps(scores, indent=2) + "\n", "scores.md": describe_evaluation(scores)}
    for direction, rows in pairs.items():
        sources, references = zip(*rows, strict=True)
        for suffix, lines in {"": translations[direction], ".source": sources, ".reference": references}.items():
            files[f"{direction}{suffix}.txt"] = "".join(" ".join(line.split()) + "\n" for line in lines)
    with filling(folder) as draft:
        for name, text in files.items():
            (draft / name).write_bytes(text.encode())
