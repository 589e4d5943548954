"""Show a run as it goes, on standard error."""

import sys
from collections.abc import Callable
from typing import Any

from tqdm.auto import tqdm
from transformers import TrainerCallback, TrainerControl, TrainerState

from .schedule import Schedule


class Progress(TrainerCallback):
    """A bar that measures the budget, where Trainer's own measures steps, and a line for each dev score."""

    def __init__(self, schedule: Schedule, describe_scores: Callable[[Any], str]) -> None:
        self.schedule = schedule
        self.describe_scores = describe_scores
        self.loss = float("nan")

    def on_train_begin(self, args: Any, state: TrainerState, control: TrainerControl, **kwargs: Any) -> None:
        self.bar = tqdm(
            total=1.0,
            initial=self.schedule.progress(state.global_step),
            bar_format="Training {percentage:3.0f}%|{bar}| {remaining} left{postfix}",
            mininterval=0.5 if sys.stderr.isatty() else 30,  # a log file needs few lines
            maxinterval=60,
            miniters=0,
            smoothing=0,
            leave=False,
        )

    def on_step_end(self, args: Any, state: TrainerState, control: TrainerControl, **kwargs: Any) -> None:
        self.bar.set_postfix_str(f"step {state.global_step}, epoch {state.epoch:.1f}", refresh=False)
        self.bar.update(max(0.0, min(self.schedule.progress(state.global_step), 0.999) - self.bar.n))

    def on_log(self, args: Any, state: TrainerState, control: TrainerControl, **kwargs: Any) -> None:
        logs = kwargs["logs"]
        self.loss = logs.get("loss", self.loss)
        if "dev" in logs:
            self.bar.write(
                f"{self.schedule.seconds() / 60:5.1f} min  step {state.global_step:>6}  epoch {state.epoch:5.1f}  "
                f"loss {self.loss:.2f}  dev {self.describe_scores(logs['dev'])}",
                file=sys.stderr,
            )

    def on_train_end(self, args: Any, state: TrainerState, control: TrainerControl, **kwargs: Any) -> None:
        self.bar.close()
