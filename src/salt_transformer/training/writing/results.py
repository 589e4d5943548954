"""What a run leaves in its folder when it ends, well or badly."""

from collections.abc import Callable
from typing import Any, NamedTuple

from transformers import TrainerState

from ...model.configuration_salt import SaltConfig
from ...model.tokenization_salt import SaltTokenizer
from ..loop.schedule import Schedule
from ..objectives.objective import Objective, Scores
from . import report
from .card import write_card
from .checkpoints import writing_to
from .folder import RunFolder
from .plot import plot_run


class Rival(NamedTuple):
    """Weights that no checkpoint holds."""

    model: Any
    scores: Scores


class Results:
    """
    Args:
        untouched: Gives the model that was fine-tuned, as it was. It is step 0, and wins if no later step is as good.
    """

    def __init__(
        self, folder: RunFolder, objective: Objective, tokenizer: SaltTokenizer, untouched: Callable[[], Any]
    ) -> None:
        self.folder, self.objective, self.tokenizer, self.untouched = folder, objective, tokenizer, untouched

    def finish(
        self, state: TrainerState, schedule: Schedule, machine: dict[str, Any], rival: Rival | None
    ) -> dict[str, Any]:
        folder, scorings, metric = self.folder, self._scorings(state), self.objective.metric
        best, model = scorings[self._best_step(state)], None
        if rival and rival.scores[metric] > best[metric]:
            model, best = rival
        results = machine | {
            "steps": state.global_step,
            "epochs": state.epoch,
            "minutes": schedule.seconds() / 60,
            "stopped_early": schedule.cool_down is not None,
            "best": best,
            "history": [{name: row[name] for name in row if name != "directions"} for row in scorings.values()],
            "losses": {str(entry["step"]): round(entry["loss"], 3) for entry in state.log_history if "loss" in entry},
        }
        results |= {"turned": schedule.turned} if schedule.turned else {}
        results |= self._save_model(best["step"], model)
        with writing_to(folder.path):
            write_card(folder.path, self.objective, folder.record | results)
        folder.finish(**results)
        plot_run(folder.record, metric, folder.path)
        report.ending(folder.record, SaltConfig.from_pretrained(folder.path), self.objective)
        return folder.record

    def keep_last_good(self) -> str:
        if (state := self.folder.last_state()) is None:
            return "No model had been saved yet."
        self._save_model(step := self._best_step(state))
        return f"{self.folder.path} holds the last good model, of step {step}."

    def _scorings(self, state: TrainerState) -> dict[int, Scores]:
        scorings = {entry["step"]: entry["dev"] for entry in state.log_history if "dev" in entry}
        scorings |= {0: start} if (start := self.folder.record.get("start")) else {}
        return {step: {"step": step, **scorings[step]} for step in sorted(scorings)}

    def _best_step(self, state: TrainerState) -> int:
        step = state.global_step if state.best_global_step is None else state.best_global_step
        scores = {at: row[self.objective.metric] for at, row in self._scorings(state).items()}
        return 0 if 0 in scores and scores[0] > scores.get(step, -1) else step

    def _save_model(self, step: int, model: Any = None) -> dict[str, Any]:
        checkpoint, facts = self.folder.checkpoints[step], {}
        if step == 0 or checkpoint.is_dir():  # else the run was extended, and has not bettered the model that is here
            if model is None:
                model = self.objective.model_class.from_pretrained(checkpoint) if step else self.untouched()
            if step:
                facts = self.objective.finish(model, self.tokenizer)
            with self.folder.replacing_model() as draft:
                model.save_pretrained(draft)
                self.tokenizer.save_pretrained(draft)
        return facts
