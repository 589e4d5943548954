"""Fit a run to its budget: the learning rate, and when to score, save and stop."""

import logging
import threading
import time
from typing import Any

from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments
from transformers.trainer_callback import ExportableState

from ..processes import ALONE, Processes
from ..recipe import Recipe

logger = logging.getLogger(__name__)

NEVER = 10**9  # steps. The schedule, not Trainer's intervals, says when to score, save and stop.
SCORINGS = 5  # dev is scored after each fifth of the budget,
SCORING_MINUTES = 5  # if an epoch or this long has passed,
SCORING_EPOCHS = 2  # and on a small corpus after this many epochs,
SCORING_STEPS = 100  # but never within this many steps of the last time,
FINE_TUNING_STEPS = 25  # or this many for a translator, which memorises new pairs much sooner
SECOND_STAGE = 0.6  # its share of the learning rate
COOL_DOWN = 1.0  # on stopping early, the learning rate falls to zero over this share of the steps so far


class Schedule(TrainerCallback, ExportableState):
    """Warm up, hold, then decay linearly so that the rate reaches zero as the minutes or steps run out.

    A run in several stages does that in each, since a model translates far better once its rate has fallen.

    Args:
        started: `time.monotonic()` when the command began.
        metric: The dev score that should rise.
    """

    def __init__(
        self,
        recipe: Recipe,
        started: float,
        metric: str = "chrf",
        fine_tuning: bool = False,
        processes: Processes = ALONE,
    ) -> None:
        self.recipe = recipe
        self.started = started
        self.metric = metric
        self.scoring_steps = FINE_TUNING_STEPS if fine_tuning else SCORING_STEPS
        self.processes = processes
        self.passes = 1.0  # over the corpus, in an epoch
        self.stages = 1  # equal parts of the budget. Between two, the run pauses, and gets new pairs.
        # These are saved in checkpoints.
        self.earlier_seconds = 0.0  # spent by the commands that this one resumes
        self.scoring_seconds = 0.0
        self.turned: dict[str, Any] = {}  # the step and the progress at the last such pause
        self.scored_at = {"step": 0, "epoch": 0.0, "progress": 0.0}
        self.scorings_since_best = 0
        self.cool_down: list[int] | None = None  # its first and last step
        self.ended = False
        self.first_step = 0  # of this optimizer: a finished run that is extended gets a new one

        self.stop = threading.Event()  # asks the run to save and stop
        self.stopped = self.paused = False
        self.holding = True  # the learning rate has yet to decay
        self.keep_step: int | None = None  # whose checkpoint outlasts the run
        self.last_saved = self.last_step_ended = self.read_clock()

    def state(self) -> dict[str, Any]:
        names = ("scoring_seconds", "scored_at", "scorings_since_best", "cool_down", "ended", "first_step", "turned")
        saved = {name: getattr(self, name) for name in names}
        return {"earlier_seconds": self.seconds(), "budget": self.recipe.budget, **saved}

    def restore(self, state: TrainerState) -> None:
        saved = dict(state.stateful_callbacks[type(self).__name__])
        budget = saved.pop("budget")
        if self.paused:  # in this command, whose clock runs on
            self.paused, saved["earlier_seconds"] = False, self.earlier_seconds
        for name, value in saved.items():
            setattr(self, name, value)
        self.last_saved = self.read_clock()
        if budget < self.recipe.budget:
            self.ended, self.cool_down, self.scorings_since_best = False, None, 0
            for mark in filter(None, (self.scored_at, self.turned)):
                mark["progress"] *= budget / self.recipe.budget
        self.holding = self._holds_after(state.global_step)

    def state_after(self, record: dict[str, Any]) -> TrainerState:
        """Where the finished run of `record` left off."""
        step, best = record["steps"], record["best"]
        scorings = [best if scores["step"] == best["step"] else scores for scores in record["history"]]
        losses = [{"step": int(at), "loss": loss} for at, loss in record["losses"].items()]
        state = TrainerState(
            **dict.fromkeys(("logging_steps", "save_steps", "eval_steps"), NEVER),
            train_batch_size=TrainingArguments.per_device_train_batch_size,  # unused, but Trainer compares it
            global_step=step,
            epoch=record["epochs"],
            best_metric=best[self.metric],
            best_global_step=best["step"],
            log_history=[*losses, *({"step": scores["step"], "dev": scores} for scores in scorings)],
        )
        state.stateful_callbacks["TrainerControl"] = TrainerControl().state()
        state.stateful_callbacks[type(self).__name__] = {
            "earlier_seconds": record["minutes"] * 60,
            "budget": min(record["minutes"] if self.recipe.minutes else step, self.recipe.budget),
            "scored_at": {"step": step, "epoch": record["epochs"], "progress": 1.0},
            "first_step": step,
            "turned": record.get("turned", {}).copy(),
        }
        return state

    def seconds(self) -> float:
        return self.earlier_seconds + time.monotonic() - self.started

    def read_clock(self) -> float:
        """All processes go by the main one's clock, or they would take different learning rates and last steps."""
        self.now = self.processes.on_main(self.seconds)
        return self.now

    def progress(self, step: int) -> float:
        """From 0 to 1."""
        if self.recipe.minutes is None:
            return step / (self.recipe.steps or 1)
        budget = self.recipe.minutes * 60
        scorings = 1.3 + self.ends_to_keep
        reserve = min(12 + scorings * self.scoring_seconds, budget / 5)  # for Python's start, those, and saving
        return min(1.0, self.now / (budget - reserve))

    def _stage(self, progress: float) -> int:
        return min(self.stages - 1, int(progress * self.stages))

    @property
    def stage(self) -> int:
        """The one that the run is in. It changes only at a pause."""
        return self._stage(self.turned.get("progress", 0))

    @property
    def ends_to_keep(self) -> int:
        """With the last stage's own, they make the later half. Each adds a mean to score."""
        return max(0, self.stages // 2 - 1)

    def _more_to_come(self) -> bool:
        return self.stage < self.stages - 1

    def _left(self, step: int) -> float:
        """The share of this stage."""
        return max(0, self.stage + 1 - self.progress(step) * self.stages)

    def _holds_after(self, step: int) -> bool:
        """Whether the rate is sure to stay up for two more steps. The first one's is saved with the optimizer."""
        return not self.cool_down and (self._more_to_come() or self._left(step + 1) >= self.recipe.decay_share)

    def _peak(self) -> float:
        """This stage's share of the learning rate. It falls evenly: with equal peaks, a run of many stages stalls."""
        if not self.turned.get("step"):
            return 1.0
        return SECOND_STAGE * min(1.0, (self.stages - self.stage) / max(1, self.stages - 1))

    def rate(self, step: int) -> float:
        """The share of the full learning rate for the step after `step`."""
        rate = min(1.0, self._left(step) / self.recipe.decay_share)
        if self.cool_down:
            first, last = self.cool_down
            rate *= (last - step) / (last - first)
        rate *= self._peak()
        began = max(self.first_step, self.turned.get("step", 0))
        return rate * min(1.0, (step - began + 1) / max(self.recipe.warmup_steps, 1))

    def on_train_begin(self, args: Any, state: TrainerState, control: TrainerControl, **kwargs: Any) -> None:
        self.read_clock()  # or the bar takes the time spent preparing for the work of one step

    def on_step_end(self, args: Any, state: TrainerState, control: TrainerControl, **kwargs: Any) -> None:
        step, last = state.global_step, self.scored_at
        self.last_step_ended = self.read_clock()
        self.ended = self.progress(step) >= 1 or (self.cool_down is not None and step >= self.cool_down[1])
        self.stopped = not self.ended and self.processes.on_main(self.stop.is_set)
        if not self.ended and self._stage(self.progress(step)) > self.stage:
            self.paused, self.turned = True, {"step": step, "progress": self.progress(step)}
        control.should_training_stop = self.ended or self.stopped or self.paused
        if self.turned.get("step") == step - 1:  # new pairs, and so a new count of epochs
            last["epoch"] = state.epoch
        if step % 10 ** max(1, len(str(step)) - 2) == 0:  # every 10 steps up to 1,000, then every 100, and so on
            control.should_log = True
        mark_passed = int(self.progress(step) * SCORINGS) > int(last["progress"] * SCORINGS)
        passes = self.passes * (state.epoch - last["epoch"])
        if self.recipe.minutes and passes < 1:  # too soon for it to memorise
            mark_passed &= (self.progress(step) - last["progress"]) * self.recipe.minutes >= SCORING_MINUTES
        epochs_passed = passes >= SCORING_EPOCHS
        is_due = step - last["step"] >= self.scoring_steps and (mark_passed or epochs_passed)
        is_due &= self.last_step_ended - last.get("seconds", 0) >= self.recipe.scoring_minutes * 60
        if self.ended or self.paused or is_due:
            control.should_log = control.should_evaluate = control.should_save = True
        if self.stopped or self.paused or self.last_step_ended - self.last_saved >= self.recipe.checkpoint_minutes * 60:
            control.should_save = True
        if self.holding and not self._holds_after(step):
            self.holding = False
            if self.recipe.keep_before_decay:
                self.keep_step, control.should_save = step, True

    def on_evaluate(self, args: Any, state: TrainerState, control: TrainerControl, **kwargs: Any) -> None:
        step = state.global_step
        self.scoring_seconds = self.read_clock() - self.last_step_ended
        self.scored_at = {"step": step, "epoch": state.epoch, "progress": self.progress(step), "seconds": self.now}
        improved = state.best_metric is None or kwargs["metrics"][f"eval_{self.metric}"] > state.best_metric
        self.scorings_since_best = 0 if improved or self._more_to_come() else self.scorings_since_best + 1
        if self.scorings_since_best >= self.recipe.patience and not self.cool_down and not self.ended:
            self.cool_down = [step, step + max(1, round(step * COOL_DOWN))]
            logger.info(
                "Stopping early: dev has not improved in %d scorings. The learning rate winds down by step %d.",
                self.scorings_since_best,
                self.cool_down[1],
            )

    def on_save(self, args: Any, state: TrainerState, control: TrainerControl, **kwargs: Any) -> None:
        self.last_saved = self.read_clock()
