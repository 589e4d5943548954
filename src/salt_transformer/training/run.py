"""A run, from data to a model folder."""

import logging
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import gettempdir
from typing import Any

import torch
from datasets import DatasetDict

from ..data.corpus import Languages, Source, load_corpora
from ..data.splits import corpus_hash, drop_overlap
from ..data.table import as_table
from ..hardware import choose_device
from ..loading import load_model
from ..model.errors import UsageError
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
from .writing.card import describe_sources, terms_of
from .writing.checkpoints import writing_to
from .writing.folder import RunFolder, locked
from .writing.results import finish, keep_last_good, results_of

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
    corpus = load_corpora(options.data, options.languages, kind.need_pairs)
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
        objective, counts = _set_up(kind, corpus, saved.directions if saved else settings.get("directions", "auto"))
        base_languages = base.tokenizer.languages if base and base.translates else []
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
    kind: type[Objective], corpus: DatasetDict, directions: str | list[str]
) -> tuple[Objective, dict[str, int]]:
    with writing_to(Path(gettempdir())):
        corpus, overlapping = drop_overlap(corpus)
    objective = kind(as_table(corpus["train"]), as_table(corpus["dev"]), directions)
    return objective, {"rows": len(corpus["train"]), "overlapping_rows": overlapping}


def _train(
    objective: Objective,
    schedule: Schedule,
    base: Base | None,
    folder: RunFolder,
    device: torch.device,
    facts: dict[str, Any],
) -> None:
    recipe, processes = schedule.recipe, schedule.processes
    if folder.record.get("finished"):
        processes.on_main(lambda: folder.reopen(schedule.state_after(folder.record)))
    if state := processes.on_main(folder.checkpoints.last_state):
        schedule.restore(state)
        tokenizer = SaltTokenizer.from_pretrained(folder.checkpoints[state.global_step])
        logger.info("Resuming from step %d, after %.1f minutes.", state.global_step, schedule.earlier_seconds / 60)
    else:
        tokenizer = processes.on_main(lambda: starting_tokenizer(objective, recipe, base))
    with writing_to(Path(gettempdir())):
        objective.prepare(tokenizer, recipe, worker_count(device))
    facts["data"] |= objective.counts
    if base and base.translates and objective.head == "translation" and not state:
        facts["before"] = objective.score(base.model.to(processes.own(device)), base.tokenizer, processes)["directions"]
    processes.on_main(lambda: folder.begin(recipe, **facts))

    model = starting_model(objective, recipe, tokenizer, base)
    model.config.terms = facts["terms"]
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
            kept = processes.on_main(lambda: keep_last_good(folder, objective, tokenizer))
            raise UsageError(
                f"The loss is no longer a number at step {trainer.state.global_step}. {kept} "
                "Lower the recipe's learning rates, and train into a new folder."
            ) from None
        if schedule.stopped:
            raise KeyboardInterrupt
        state = trainer.state
    results = machine | results_of(state, schedule)
    folder.record = processes.on_main(lambda: finish(folder, objective, tokenizer, results))
