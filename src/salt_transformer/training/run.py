"""A run, from data to a model folder."""

import logging
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import gettempdir
from typing import Any

import numpy as np
import torch
from datasets import DatasetDict

from ..data.corpus import merge
from ..data.languages import parse_languages
from ..data.parts import Languages, Source, read_sources
from ..data.splits import corpus_hash, drop_overlap
from ..data.table import as_table
from ..engines.networks import load_model
from ..hardware import choose_device
from ..model.errors import UsageError
from .defaults import choose_recipe
from .loop.schedule import Schedule
from .objectives.objective import Objective
from .preparing.monolingual import Texts, read_texts, texts_hash, ways_back, without
from .processes import Processes
from .recipe import read_settings
from .stages import Training
from .teaching import taught_parts, teach
from .weights.base_model import Base
from .workers import worker_count
from .writing import hub
from .writing.card import describe_sources, terms_of
from .writing.checkpoints import writing_to
from .writing.folder import RunFolder, locked

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    """The arguments of `train` and `pretrain`."""

    data: list[Source]
    output: str | Path
    recipe: str | Path | None
    minutes: float | None
    seed: int | None
    init: str | Path | None
    languages: Languages | None
    device: str | None
    push_to_hub: str | None
    public: bool
    monolingual: Sequence[Source] = ()
    teacher: str | Path | None = None


def run(kind: type[Objective], options: Options) -> dict[str, Any]:
    """Check all that can be checked, train unless the folder holds this run finished, and upload."""
    started = time.monotonic()
    if options.push_to_hub == "":
        raise UsageError("--push-to-hub is empty. Give a repository, such as owner/name.")
    if options.public and not options.push_to_hub:
        raise UsageError("--public is for an upload. Give --push-to-hub REPO with it, or leave it out.")
    if options.teacher is not None and not options.monolingual:
        raise UsageError("--teacher needs text to translate. Give it as --monolingual, such as news.eng.txt.")
    if options.teacher is not None and not options.data and not options.languages:
        raise UsageError("With no --data, say which languages to learn, such as --languages eng,lug.")
    settings = read_settings(options.recipe, options.minutes, options.seed)
    device = choose_device(options.device)
    if device.index:
        raise UsageError(f"Training uses the first visible GPU. Set CUDA_VISIBLE_DEVICES={device.index} instead.")
    processes = Processes.join(device)
    path = processes.on_main(lambda: RunFolder(options.output)).path  # a folder that is refused gets no lock file
    with ExitStack() as stack:
        processes.on_main(lambda: stack.enter_context(locked(path)))
        return _run_locked(kind, options, settings, device, processes, started)


def _run_locked(
    kind: type[Objective],
    options: Options,
    settings: dict[str, Any],
    device: torch.device,
    processes: Processes,
    started: float,
) -> dict[str, Any]:
    folder = processes.on_main(lambda: RunFolder(options.output))
    base = None if options.init is None else Base(options.init, kind.model_class).for_run(folder)
    settings = base.settle_sizes(settings) if base else settings
    logger.info("Reading the data.")
    if len(weights := settings.get("source_weights", options.data)) != len(options.data):
        raise UsageError(f"The recipe has {len(weights)} source_weights, and needs one for each --data.")
    texts, origins, teaching_seconds = read_texts(options.monolingual, worker_count(device)), list[int](), 0.0
    only_taught = options.teacher is not None and not options.data
    parts = [] if only_taught else read_sources(options.data, options.languages, kind.need_pairs)
    if options.teacher is not None:
        languages = [language for part in parts for language in part.columns.values()]
        languages = list(dict.fromkeys(languages or parse_languages(_one_list(options.languages))))
        lesson = str(options.teacher), texts, languages, settings, folder, options.device, processes
        pairs, teaching_seconds = teach(*lesson)
        parts += taught_parts(pairs, parts)
    corpus = merge(parts, origins)
    identity = {
        "command": kind.command,
        "corpus_hash": corpus_hash(corpus),
        "init": base.facts if base else None,
        "monolingual_hash": texts_hash(texts),
        "teacher": None if options.teacher is None else describe_sources([options.teacher])[0],
    }
    if identity != processes.on_main(lambda: identity):
        raise UsageError(f"Process {processes.rank} read other data than the first. Give every machine the same files.")
    saved = folder.saved_recipe(settings, identity)

    def prepare_upload() -> str | None:  # the last check, because it creates the repository
        return options.push_to_hub and hub.prepare(options.push_to_hub, options.public)

    if folder.record.get("finished"):
        load_model(folder.path, kind.model_class)  # is it still whole?
    if folder.has_finished(saved):
        logger.info("%s already holds this run, finished.", folder.path)
        repository = processes.on_main(prepare_upload)
    else:
        directions = saved.directions if saved else settings.get("directions", "auto")
        objective, counts = _set_up(kind, corpus, origins, directions)
        if options.teacher is None:
            objective.texts = _to_back_translate(texts, corpus, objective)
        else:
            objective.first_taught = len(options.data)
        base_languages, size = (base.languages, base.embedding_size) if base else ([], 0.0)
        recipe = saved or processes.on_main(lambda: choose_recipe(settings, objective, device, base_languages, size))
        schedule = Schedule(recipe, started, objective.metric, bool(base_languages), processes)
        schedule.earlier_seconds = teaching_seconds
        if texts and options.teacher is None and not recipe.back_translations:
            raise UsageError("The recipe has no back_translations. Raise that, or leave out --monolingual.")
        terms = terms_of(options.data, base.terms if base else {})
        sources = describe_sources([*options.data, *options.monolingual])
        facts = {**identity, "sources": sources, "data": counts, "terms": terms}
        repository = processes.on_main(prepare_upload)
        Training(objective, schedule, base, folder, device, facts).to_the_end()
    if repository and processes.is_main:
        hub.upload(folder.path, repository)
    return folder.record


def _set_up(
    kind: type[Objective], corpus: DatasetDict, origins: list[int], directions: str | list[str]
) -> tuple[Objective, dict[str, int]]:
    with writing_to(Path(gettempdir())):
        corpus, overlapping = drop_overlap(corpus)
    objective = kind(as_table(corpus["train"]), as_table(corpus["dev"]), directions, np.delete(origins, overlapping))
    return objective, {"rows": len(corpus["train"]), "overlapping_rows": len(overlapping)}


def _one_list(languages: Languages | None) -> str:
    return languages if isinstance(languages, str) else ",".join(languages or ())


def _to_back_translate(texts: Texts, corpus: DatasetDict, objective: Objective) -> Texts:
    """Never a sentence of dev or test, which would then be trained on."""
    ways = ways_back(texts, objective.directions)
    for language in texts:
        if all(way.source != language for way in ways):
            raise UsageError(
                f"To back-translate {language}, the run has to learn both to and from it. "
                "Add pairs that have it, give a --teacher, or leave that text out."
            )
    tables = {name: as_table(split) for name, split in corpus.items()}
    texts = without(texts, tables.pop("train"), list(tables.values()), ways)
    for language, sentences in texts.items():
        if not sentences:
            raise UsageError(f"The data already has every sentence of the {language} text. Leave that text out.")
    return texts
