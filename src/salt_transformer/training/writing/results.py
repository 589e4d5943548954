"""What a run leaves in its folder when it ends, well or badly."""

from typing import Any

from transformers import TrainerState

from ...model.configuration_salt import SaltConfig
from ...model.tokenization_salt import SaltTokenizer
from ..loop.schedule import Schedule
from ..objectives.objective import Objective
from . import report
from .card import write_card
from .checkpoints import writing_to
from .folder import RunFolder
from .plot import plot_run


def results_of(state: TrainerState, schedule: Schedule) -> dict[str, Any]:
    scorings = [{"step": entry["step"], **entry["dev"]} for entry in state.log_history if "dev" in entry]
    return {
        "steps": state.global_step,
        "epochs": state.epoch,
        "minutes": schedule.seconds() / 60,
        "stopped_early": schedule.cool_down is not None,
        "best": next(scores for scores in scorings if scores["step"] == state.best_global_step),
        "history": [{name: value for name, value in scores.items() if name != "directions"} for scores in scorings],
        "losses": {str(entry["step"]): round(entry["loss"], 3) for entry in state.log_history if "loss" in entry},
    }


def finish(
    folder: RunFolder, objective: Objective, tokenizer: SaltTokenizer, results: dict[str, Any]
) -> dict[str, Any]:
    config = _save_model(folder, objective, tokenizer, results["best"]["step"])
    with writing_to(folder.path):
        write_card(folder.path, objective, folder.record | results, config, tokenizer.languages)
    folder.finish(**results)
    plot_run(folder.record, objective.metric, folder.path)
    report.ending(folder.record, config, objective)
    return folder.record


def keep_last_good(folder: RunFolder, objective: Objective, tokenizer: SaltTokenizer) -> str:
    if (state := folder.checkpoints.last_state()) is None:
        return "No model had been saved yet."
    _save_model(folder, objective, tokenizer, step := state.best_global_step or state.global_step)
    return f"{folder.path} holds the last good model, of step {step}."


def _save_model(folder: RunFolder, objective: Objective, tokenizer: SaltTokenizer, step: int) -> SaltConfig:
    if folder.checkpoints[step].is_dir():  # else the run was extended, and has not bettered the model that is here
        with folder.replacing_model() as draft:
            objective.model_class.from_pretrained(folder.checkpoints[step]).save_pretrained(draft)
            tokenizer.save_pretrained(draft)
    return SaltConfig.from_pretrained(folder.path)
