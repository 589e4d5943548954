"""From a prepared run to its model. Each round of back-translation ends one stage, and the next resumes from there."""

import logging
from dataclasses import dataclass
from pathlib import Path
from tempfile import gettempdir
from typing import Any

import torch
from transformers import TrainerState

from ..data.directions import Pairs
from ..data.trained_rows import write_trained
from ..model.errors import UsageError
from ..model.modeling_salt import SaltPreTrainedModel
from ..model.tokenization_salt import SaltTokenizer
from .back_translation import back_translate
from .loop.interrupts import stopping_politely
from .loop.recipe_trainer import Diverged, RecipeTrainer
from .loop.schedule import Schedule
from .objectives.objective import Objective
from .preparing.monolingual import ways_back
from .weights.base_model import Base
from .weights.first_model import starting_model, starting_tokenizer
from .weights.stage_ends import Mean, StageEnds
from .workers import worker_count
from .writing import report
from .writing.card import remember_card
from .writing.checkpoints import writing_to
from .writing.folder import RunFolder
from .writing.made_pairs import read_pairs, write_pairs
from .writing.results import Results, Rival

logger = logging.getLogger(__name__)

REHEARSED = "rehearsal.jsonl"


@dataclass
class Training:
    """
    Args:
        facts: For the record of the run.
    """

    objective: Objective
    schedule: Schedule
    base: Base | None
    folder: RunFolder
    device: torch.device
    facts: dict[str, Any]

    def __post_init__(self) -> None:
        self.recipe, self.processes = self.schedule.recipe, self.schedule.processes
        self.ways = ways_back(self.objective.texts, self.objective.directions)

    def to_the_end(self) -> None:
        objective, schedule, base, folder = self.objective, self.schedule, self.base, self.folder
        if self.ways:
            base_knows = base is not None and set(map(str, self.ways)) <= set(base.model.config.directions or ())
            schedule.stages = self.recipe.back_translations + (not base_knows)
            schedule.turned = {"step": 0, "progress": 0.0} if base_knows else {}
        self.stage_ends = StageEnds(folder.checkpoints, schedule.ends_to_keep)
        if base and base.languages and self.recipe.rehearsal:
            objective.base, objective.rehearsed = base, self.processes.on_main(lambda: self._to_rehearse(base))
        if state := self._resume():
            self.tokenizer = SaltTokenizer.from_pretrained(folder.checkpoints[state.global_step])
            logger.info("Resuming from step %d, after %.1f minutes.", state.global_step, schedule.earlier_seconds / 60)
        else:
            logger.info("Learning the vocabulary.")
            self.tokenizer = self.processes.on_main(lambda: starting_tokenizer(objective, self.recipe, base))
        results = Results(folder, objective, self.tokenizer, self._untouched)

        trainer = self._prepare(state)
        self.processes.on_main(self._write_private)
        machine = {
            "device": trainer.args.device.type,
            "processes": self.processes.count,
            "threads": torch.get_num_threads(),
            "precision": trainer.precision,
        }
        report.beginning(self.facts["data"], objective, trainer.model, machine, from_scratch=base is None)
        while state is None or not schedule.ended:
            state = self._train(trainer, state, results)
            if schedule.paused:
                trainer = self._prepare(state := self._resume())
        rivals = map(self._scored, self.stage_ends.means(state.global_step))
        rival = max(rivals, key=lambda rival: rival.scores[objective.metric], default=None)
        folder.record = self.processes.on_main(lambda: results.finish(state, schedule, machine, rival))

    def _scored(self, mean: Mean) -> Rival:
        step = mean.steps[-1]
        model = self.objective.model_class.from_pretrained(self.folder.checkpoints[step])
        model.load_state_dict(mean.weights, strict=False)  # a tied matrix is stored once
        scores = self.objective.score(model.to(self.processes.own(self.device)).eval(), self.tokenizer, self.processes)
        logger.info("The mean of the last %d stages: %s.", len(mean.steps), self.objective.describe_scores(scores))
        return Rival(model.cpu(), {"step": step, "mean_of": mean.steps, **scores})

    def _resume(self) -> TrainerState | None:
        if state := self.processes.on_main(self._last_state):
            self.schedule.restore(state)
        return state

    def _last_state(self) -> TrainerState | None:
        """A run that has finished once goes on from its model, unless it has a whole checkpoint from since then."""
        folder = self.folder
        if folder.record.get("finished"):
            with writing_to(folder.path):
                remember_card(folder.path, self.objective, folder.record)
        elif (state := folder.last_state()) or "best" not in folder.record:
            return state
        folder.reopen(self.schedule.state_after(folder.record))
        return folder.last_state()

    def _to_rehearse(self, base: Base) -> Pairs:
        if (stored := read_pairs(self.folder.private / REHEARSED)) is not None:
            return stored
        logger.info("Making pairs to rehearse.")
        return self.objective.rehearse(base, self.recipe)

    def _untouched(self, resuming: bool = False) -> SaltPreTrainedModel:
        model = starting_model(self.objective, self.recipe, self.tokenizer, self.base, resuming)
        model.config.terms = self.facts["terms"]
        return model

    def _prepare(self, state: TrainerState | None) -> RecipeTrainer:
        objective, schedule, base, folder, facts = self.objective, self.schedule, self.base, self.folder, self.facts
        if schedule.turned:
            self._record()  # before anything else is written there
            if state and state.global_step == schedule.turned["step"]:
                self.processes.on_main(lambda: self.stage_ends.keep(state.global_step))
            maker: Any = folder.checkpoints[state.global_step] if state else base and base.source
            objective.back_translated = back_translate(objective, self.ways, maker, self.device, schedule, folder)
        logger.info("Preparing the examples.")
        with writing_to(Path(gettempdir())):
            objective.prepare(self.tokenizer, self.recipe, worker_count(self.device))
        facts["data"] |= objective.counts
        schedule.passes = objective.passes

        has_head = base and objective.head in (base.model.config.trained_heads or [])
        unscored = base and has_head and (base.stands_in or "start" not in folder.record)
        model = self._untouched(resuming=state is not None and not unscored)
        objective.describe(model.config)
        if base and unscored:
            logger.info("Scoring the base model.")
            scored = model.to(self.processes.own(self.device)).eval()
            facts["start"] = objective.score(scored, self.tokenizer, self.processes)
            if scores := facts["start"].get("directions"):  # a language that it lacks has no score to compare
                facts["before"] = {name: scores[name] for name in scores if name.split("-")[1] in base.languages}
        self._record()
        return RecipeTrainer(model, self.tokenizer, objective, schedule, folder.checkpoints, self.device)

    def _record(self) -> None:
        self.folder.record = self.processes.on_main(lambda: self.folder.begin(self.recipe, **self.facts))

    def _write_private(self) -> None:
        objective, folder = self.objective, self.folder
        with writing_to(folder.path):
            columns = [*objective.table.values(), *objective.texts.values()]
            write_trained(folder.path, columns, self.base.trained_sentences if self.base else None)
        if objective.rehearsed:
            write_pairs(folder.private / REHEARSED, objective.rehearsed)

    def _train(self, trainer: RecipeTrainer, state: TrainerState | None, results: Results) -> TrainerState:
        try:
            with stopping_politely(self.schedule.stop):
                trainer.train(resume_from_checkpoint=state and str(self.folder.checkpoints[state.global_step]))
        except Diverged:
            kept = self.processes.on_main(results.keep_last_good)
            raise UsageError(
                f"The loss is no longer a number at step {trainer.state.global_step}. {kept} "
                "Lower the recipe's learning rates, and train into a new folder."
            ) from None
        if self.schedule.stopped:
            raise KeyboardInterrupt
        return trainer.state
