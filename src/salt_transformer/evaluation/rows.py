"""Choose the rows to score, so that by default none is one that the model has seen."""

import json
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from datasets import concatenate_datasets

from ..data.corpus import merge
from ..data.parts import Part
from ..data.splits import corpus_hash
from ..data.trained_rows import read_trained, trained_on
from ..model.errors import UsageError

logger = logging.getLogger(__name__)

Rows = dict[str, list[str]]


def choose_rows(parts: Sequence[Part], split: str | None, models: Mapping[str, Path]) -> tuple[Rows, int]:
    """The rows, and how many others were left out as trained on. `models` gives the folder of each that is scored."""
    records = {name: read_trained(folder) for name, folder in models.items()}
    unrecorded = [name for name, record in records.items() if record is None]
    if split is None and any(_is_corpus_of(models[name], parts) for name in unrecorded):
        split = "dev"
    if split is None:
        rows = merge([_unseen_part(part) for part in parts])["dev"].to_dict()
        whole = any("dev" not in part.splits for part in parts)
        logger.info("Scoring %s.", "the rows that were not trained on" if whole else "the dev split")
        for name in unrecorded if whole else ():
            logger.warning(
                "The model %s has no record of the rows that it was trained on, so none is left out for it. "
                "If it was trained on this data, give --split dev.",
                name,
            )
    else:
        rows = _split(parts, split)
    known = [record for record in records.values() if record is not None]
    if not known or not (seen := trained_on(rows, np.concatenate(known))).any():
        return rows, 0
    count = f"{seen.sum():,} of the {len(seen):,} rows"
    if split is not None:
        logger.warning("%s were trained on, so the scores are too high. Without --split, they are left out.", count)
        return rows, 0
    if seen.all():
        raise UsageError("Every row was trained on. Give other data, or --split all to score these all the same.")
    logger.warning("Left out %s, which share a sentence with those that were trained on.", count)
    kept = np.flatnonzero(~seen)
    return {language: [cells[row] for row in kept] for language, cells in rows.items()}, int(seen.sum())


def _unseen_part(part: Part) -> Part:
    """Its dev split, or else all of it but a test split, which is scored only on request or if it is all there is."""
    name = next(name for name in ("dev", "train", "test") if name in part.splits)
    return part._replace(splits={"dev": part.splits[name]})


def _split(parts: Sequence[Part], split: str) -> Rows:
    corpus = merge(parts)
    if split == "all":
        return concatenate_datasets(list(corpus.values())).to_dict()
    if split not in (splits := [name for name, rows in corpus.items() if len(rows)]):
        raise UsageError(f"The data has no '{split}' split. Choose one of: {', '.join([*splits, 'all'])}.")
    logger.info("Scoring the %s split: %s of %s rows.", split, len(corpus[split]), f"{sum(corpus.num_rows.values()):,}")
    return corpus[split].to_dict()


def _is_corpus_of(model: Path, parts: Sequence[Part]) -> bool:
    """A run without its private folder, as on the Hub, still knows its corpus as a whole, and so its dev split."""
    try:
        trained = json.loads((model / "training_run.json").read_bytes())["corpus_hash"]
    except (OSError, ValueError, LookupError, TypeError):
        return False
    return trained == corpus_hash(merge(parts))
