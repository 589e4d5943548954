"""`SaltTrainer`, set up from a recipe."""

from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from transformers import PrinterCallback, Seq2SeqTrainingArguments

from ...hardware import training_precision
from ...model.modeling_salt import SaltPreTrainedModel
from ...model.tokenization_salt import SaltTokenizer
from ..objectives.objective import Objective
from ..workers import worker_count
from ..writing.checkpoints import Checkpoints
from .batching import pad_rows
from .progress import Progress
from .schedule import NEVER, Schedule
from .trainer import SaltTrainer


class Diverged(Exception):
    """The loss or the weights are no longer numbers."""


class RecipeTrainer(SaltTrainer):
    """Teaches an `Objective`, by a `Schedule`."""

    def __init__(
        self,
        model: SaltPreTrainedModel,
        tokenizer: SaltTokenizer,
        objective: Objective,
        schedule: Schedule,
        checkpoints: Checkpoints,
        device: torch.device,
    ) -> None:
        recipe = schedule.recipe
        model.directions_are_listed = True
        self.precision = training_precision(device) if recipe.precision == "auto" else recipe.precision
        if device.type == "cpu":
            model.set_attn_implementation("eager")  # the fused kernel is no faster on a CPU, and far slower in bf16
        arguments = Seq2SeqTrainingArguments(
            output_dir=str(checkpoints.path),
            use_cpu=device.type == "cpu",
            bf16=self.precision == "bf16",
            fp16=self.precision == "fp16",
            seed=recipe.seed,
            max_steps=NEVER,
            learning_rate=recipe.learning_rate,
            adam_beta2=0.98,
            weight_decay=recipe.weight_decay,
            label_smoothing_factor=recipe.label_smoothing,
            logging_steps=NEVER,
            logging_nan_inf_filter=False,
            save_steps=NEVER,
            metric_for_best_model=objective.metric,
            greater_is_better=True,
            use_cache=True,  # Trainer copies this into the saved config
            remove_unused_columns=False,
            dataloader_num_workers=worker_count(device),
            ddp_find_unused_parameters=False,
            disable_tqdm=True,
            report_to=[],
        )
        arguments.mixed_precision = self.precision.replace("float32", "no")  # whatever the launcher's config says
        arguments._n_gpu = min(arguments.n_gpu, 1)  # with several GPUs in one process, Trainer would use DataParallel
        super().__init__(
            model=model,
            args=arguments,
            data_collator=pad_rows,
            train_dataset=objective.examples,
            processing_class=tokenizer,
            callbacks=[schedule, *[Progress(schedule, objective.describe_scores)] * schedule.processes.is_main],
            batch_tokens=recipe.batch_tokens,
            muon_learning_rate=recipe.muon_learning_rate,
        )
        self.remove_callback(PrinterCallback)
        objective.restrain(self.model)
        self.schedule = schedule
        self.objective = objective
        self.of_whole_batch, self.kinds = objective.of_whole_batch, objective.kinds
        self.checkpoints = checkpoints

    def compute_loss(self, model: torch.nn.Module, inputs: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        # Dropout then depends on the step alone, so no random state has to be saved for a resumed run to repeat.
        seeds = np.random.SeedSequence([self.args.seed, self.state.global_step, self.args.process_index])
        torch.manual_seed(int(seeds.generate_state(1)[0]))
        step = self.state.global_step
        inputs = self.objective.inputs(self.model, inputs, step, self.schedule.rate(step))
        return super().compute_loss(model, inputs, *args, **kwargs)

    def _save_rng_state(self, *args: Any) -> None:
        pass

    def _load_rng_state(self, *args: Any) -> None:
        pass

    def _load_scaler(self, checkpoint: str | None) -> None:
        if self.accelerator.scaler is not None:  # a run that began in fp16 may carry on in another precision
            super()._load_scaler(checkpoint)

    def _save_optimizer_and_scheduler(self, output_dir: str) -> None:
        self.state.best_model_checkpoint = None  # it names the draft, which will move. We go by `best_global_step`.
        super()._save_optimizer_and_scheduler(output_dir)

    def _get_output_dir(self, trial: Any) -> str:
        return str(self.checkpoints.draft)

    def _save_checkpoint(self, *args: Any, **kwargs: Any) -> None:
        self._check_weights()
        step, best = self.state.global_step, self.state.best_global_step
        adding = self.checkpoints.adding(step, best, before_decay=step == self.schedule.keep_step)
        with adding if self.schedule.processes.is_main else nullcontext():
            self.accelerator.wait_for_everyone()  # no process touches the draft before it is made, or after it moves
            super()._save_checkpoint(*args, **kwargs)
            self.accelerator.wait_for_everyone()

    def create_scheduler(self, num_training_steps: int, optimizer: Any = None) -> torch.optim.lr_scheduler.LRScheduler:
        def rate(step: int) -> float:  # not a method, or the scheduler would save the schedule's attributes as its own
            return self.schedule.rate(self.schedule.first_step + step)

        self.lr_scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer or self.create_optimizer(), rate)
        return self.lr_scheduler

    def training_step(self, *args: Any, **kwargs: Any) -> torch.Tensor:
        loss = super().training_step(*args, **kwargs)
        if not self.accelerator.reduce(loss).isfinite():
            raise Diverged
        return loss

    def _check_weights(self) -> None:
        if not all(parameter.isfinite().all() for parameter in self.model.parameters()):
            raise Diverged

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        self._check_weights()
        scores = self.objective.score(self.model.eval(), self.processing_class, self.schedule.processes)
        self.log({"dev": scores})
        metrics = {f"eval_{self.objective.metric}": scores[self.objective.metric]}
        self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics
