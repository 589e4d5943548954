"""`--monolingual`: the model so far translates real text, and then learns to write that text from its translation.

The made side is only ever a source, so the model is taught to write only what people wrote.
"""

import logging
import time
from collections.abc import Iterator
from math import ceil
from pathlib import Path

import torch

from ..data.directions import Direction, Pairs, sentence_pairs
from ..engines.bulk_engine import BulkEngine
from ..engines.loading import load_engine
from ..engines.networks import load_model
from ..model.engine import Engine
from ..model.modeling_salt import SaltForConditionalGeneration
from ..progress import progress_bar
from .loop.schedule import Schedule
from .objectives.objective import Objective
from .preparing.contradictions import uncontradicted
from .preparing.monolingual import Texts, shares, translate_share
from .writing.folder import RunFolder
from .writing.made_pairs import read_pairs, write_pairs

logger = logging.getLogger(__name__)

TIME_SHARE = 0.15  # of a budget in minutes, over all the rounds
TOKENS_A_SENTENCE = 120  # a budget in steps translates a sentence for this many tokens that it trains on


def back_translate(
    objective: Objective,
    ways: list[Direction],
    model: str | Path,
    device: torch.device,
    schedule: Schedule,
    folder: RunFolder,
) -> Pairs:
    """The pairs of the schedule's latest round: as stored, or else made by `model`."""
    processes, path = schedule.processes, folder.private / f"back-translated-{schedule.turned['step']}.jsonl"
    if (stored := processes.on_main(lambda: read_pairs(path))) is not None:
        return stored
    logger.info("Back-translating.")
    made: Pairs = {}
    work = _work(objective.texts, ways, model, processes.own(device), schedule)
    while done := processes.on_main(lambda: next(work, None)):  # a share at a time, or the others' wait times out
        (real, other), pairs = done
        made.setdefault(Direction(other, real), []).extend(pair[::-1] for pair in pairs)
    made = {way: uncontradicted(pairs, sentence_pairs(objective.table, way)) for way, pairs in made.items()}
    made = {way: pairs for way, pairs in made.items() if pairs}
    processes.on_main(lambda: write_pairs(path, made))
    logger.info("Kept %s back-translated pairs, in %s.", f"{sum(map(len, made.values())):,}", path)
    return made


def _work(
    texts: Texts, ways: list[Direction], model: str | Path, device: torch.device, schedule: Schedule
) -> Iterator[tuple[Direction, list[tuple[str, str]]]]:
    recipe, engine = schedule.recipe, _engine(model, device)
    deadline = time.monotonic() + 60 * TIME_SHARE * recipe.budget / recipe.back_translations
    most = recipe.steps and ceil(recipe.steps * recipe.batch_tokens / TOKENS_A_SENTENCE / recipe.back_translations)
    work = shares(engine, texts, ways, f"{recipe.seed} {schedule.turned['step']}", most)
    for number, (way, sentences) in enumerate(progress_bar("Translating", "batch", work)):
        if recipe.minutes and time.monotonic() > deadline and number >= len(ways):
            break
        yield way, translate_share(engine, way, sentences, recipe.round_trip)


def _engine(model: str | Path, device: torch.device) -> Engine:
    if device.type != "cuda":
        return load_engine(model, "cpu")
    network, tokenizer = load_model(model, SaltForConditionalGeneration)
    return BulkEngine(network.to(device), tokenizer)
