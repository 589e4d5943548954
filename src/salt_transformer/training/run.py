"""A run, from data to a model folder."""

import logging
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import gettempdir
from typing import Any

import numpy as np
import torch
from datasets import DatasetDict
from transformers import TrainerState

from ..data.corpus import merge
from ..data.parts import Languages, Source, read_sources
from ..data.splits import corpus_hash, drop_overlap
from ..data.table import as_table
from ..data.trained_rows import write_trained
from ..engines.networks import load_model
from ..hardware import choose_device
from ..model.errors import UsageError
from ..model.modeling_salt import SaltPreTrainedModel
from ..model.tokenization_salt import SaltTokenizer
from .defaults import choose_recipe
from .loop.interrupts import stopping_politely
from .loop.recipe_trainer import Diverged, RecipeTrainer
from .loop.schedule import Schedule
from .objectives.objective import Objective
from .processes import Processes
from .recipe import read_settings
from .weights.base_model import Base
from .weights.first_model import starting_model, starting_tokenizer
from .workers import worker_count
from .writing import hub, report
from .writing.card import describe_sources, remember_card, terms_of
from .writing.checkpoints import writing_to
from .writing.folder import RunFolder, locked
from .writing.results import Results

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


def run(kind: type[Objective], options: Options) -> dict[str, Any]:
    """Check all that can be checked, train unless the folder holds this run finished, and upload."""
    started = time.monotonic()
    if options.push_to_hub == "":
        raise UsageError("--push-to-hub is empty. Give a repository, such as owner/name.")
    if options.public and not options.push_to_hub:
        raise UsageError("--public is for an upload. Give --push-to-hub REPO with it, or leave it out.")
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
    base = None if options.init is None else Base(options.init, kind.model_class)
    settings = base.settle_sizes(settings) if base else settings
    logger.info("Reading the data.")
    if len(weights := settings.get("source_weights", options.data)) != len(options.data):
        raise UsageError(f"The recipe has {len(weights)} source_weights, and needs one for each --data.")
    origins: list[int] = []
    corpus = merge(read_sources(options.data, options.languages, kind.need_pairs), origins)
    identity = {"command": kind.command, "corpus_hash": corpus_hash(corpus), "init": base.facts if base else None}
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
        base_languages = base.languages if base else []
        recipe = saved or processes.on_main(lambda: choose_recipe(settings, objective, device, base_languages))
        schedule = Schedule(recipe, started, objective.metric, bool(base_languages), processes)
        terms = terms_of(options.data, base.terms if base else {})
        facts = {**identity, "sources": describe_sources(options.data), "data": counts, "terms": terms}
        repository = processes.on_main(prepare_upload)
        _train(objective, schedule, base, folder, device, facts)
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


def _train(
    objective: Objective,
    schedule: Schedule,
    base: Base | None,
    folder: RunFolder,
    device: torch.device,
    facts: dict[str, Any],
) -> None:
    recipe, processes = schedule.recipe, schedule.processes
    if state := processes.on_main(lambda: _state_to_resume(folder, objective, schedule)):
        schedule.restore(state)
        tokenizer = SaltTokenizer.from_pretrained(folder.checkpoints[state.global_step])
        logger.info("Resuming from step %d, after %.1f minutes.", state.global_step, schedule.earlier_seconds / 60)
    else:
        logger.info("Learning the vocabulary.")
        tokenizer = processes.on_main(lambda: starting_tokenizer(objective, recipe, base))
    logger.info("Preparing the examples.")
    with writing_to(Path(gettempdir())):
        objective.prepare(tokenizer, recipe, worker_count(device))
    facts["data"] |= objective.counts

    def untouched() -> SaltPreTrainedModel:
        model = starting_model(objective, recipe, tokenizer, base)
        model.config.terms = facts["terms"]
        return model

    model = untouched()
    objective.describe(model.config)
    if base and objective.head in (base.model.config.trained_heads or []) and "start" not in folder.record:
        logger.info("Scoring the base model.")
        facts["start"] = objective.score(model.to(processes.own(device)).eval(), tokenizer, processes)
        if directions := facts["start"].get("directions"):  # a language that it lacks has no score to compare
            facts["before"] = {name: directions[name] for name in directions if name.split("-")[1] in base.languages}

    def begin() -> dict[str, Any]:
        folder.begin(recipe, **facts)
        with writing_to(folder.path):
            write_trained(folder.path, objective.table, base.trained_sentences if base else None)
        return folder.record

    folder.record = processes.on_main(begin)
    results = Results(folder, objective, tokenizer, untouched)
    trainer = RecipeTrainer(model, tokenizer, objective, schedule, folder.checkpoints, device)
    machine = {
        "device": trainer.args.device.type,
        "processes": processes.count,
        "threads": torch.get_num_threads(),
        "precision": trainer.precision,
    }
    report.beginning(facts["data"], objective, model, machine, from_scratch=base is None)
    if state is None or not schedule.ended:
        try:
            with stopping_politely(schedule.stop):
                trainer.train(resume_from_checkpoint=state and str(folder.checkpoints[state.global_step]))
        except Diverged:
            kept = processes.on_main(results.keep_last_good)
            raise UsageError(
                f"The loss is no longer a number at step {trainer.state.global_step}. {kept} "
                "Lower the recipe's learning rates, and train into a new folder."
            ) from None
        if schedule.stopped:
            raise KeyboardInterrupt
        state = trainer.state
    folder.record = processes.on_main(lambda: results.finish(state, schedule, machine))


def _state_to_resume(folder: RunFolder, objective: Objective, schedule: Schedule) -> TrainerState | None:
    """A run that has finished once goes on from its model, unless it has a whole checkpoint from since then."""
    if folder.record.get("finished"):
        with writing_to(folder.path):
            remember_card(folder.path, objective, folder.record)
    elif (state := folder.last_state()) or "best" not in folder.record:
        return state
    folder.reopen(schedule.state_after(folder.record))
    return folder.last_state()
