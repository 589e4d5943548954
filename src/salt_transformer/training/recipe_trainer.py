"""`SaltTrainer`, set up from a recipe."""

import math
from pathlib import Path
from typing import Any

import torch
from transformers import PrinterCallback, Seq2SeqTrainingArguments

from ..evaluation.scores import PairsByDirection, score
from ..hardware import has_native_bf16, keep_freed_memory
from ..model.errors import UsageError
from ..model.modeling_salt import SaltForConditionalGeneration
from ..model.pipeline_salt import SaltTranslationPipeline
from ..model.tokenization_salt import SaltTokenizer
from .pairs import PairDataset
from .progress import Progress
from .schedule import Schedule
from .trainer import SaltTrainer

NEVER = 10**9  # steps. The schedule, not Trainer's intervals, says when to score, save and stop.


class RecipeTrainer(SaltTrainer):
    """Follows a `Schedule`, and scores dev through the pipeline, as `evaluate` does."""

    def __init__(
        self,
        model: SaltForConditionalGeneration,
        tokenizer: SaltTokenizer,
        pairs: PairDataset,
        dev: PairsByDirection,
        schedule: Schedule,
        checkpoints: Path,
        device: torch.device,
    ) -> None:
        recipe = schedule.recipe
        bf16 = recipe.precision == "auto" and has_native_bf16(device)
        if device.type == "cpu":
            keep_freed_memory()
            model.set_attn_implementation("eager")  # the fused kernel is no faster on a CPU, and far slower in bf16
        arguments = Seq2SeqTrainingArguments(
            output_dir=str(checkpoints),
            use_cpu=device.type == "cpu",
            bf16=bf16,
            seed=recipe.seed,
            max_steps=NEVER,
            learning_rate=recipe.learning_rate,
            adam_beta2=0.98,
            weight_decay=recipe.weight_decay,
            label_smoothing_factor=recipe.label_smoothing,
            logging_steps=NEVER,
            logging_nan_inf_filter=False,
            save_steps=NEVER,
            save_total_limit=3,
            metric_for_best_model="chrf",
            greater_is_better=True,
            use_cache=True,  # Trainer copies this into the saved config
            disable_tqdm=True,
            report_to=[],
        )
        arguments._n_gpu = min(arguments.n_gpu, 1)  # with several GPUs in one process, Trainer would use DataParallel
        super().__init__(
            model=model,
            args=arguments,
            train_dataset=pairs,
            processing_class=tokenizer,
            callbacks=[schedule, Progress(schedule)],
            batch_tokens=recipe.batch_tokens,
            muon_learning_rate=recipe.muon_learning_rate,
        )
        self.remove_callback(PrinterCallback)
        self.schedule = schedule
        self.dev = dev
        self.translator = SaltTranslationPipeline(model=model, tokenizer=tokenizer, device=self.args.device)

    def create_scheduler(self, num_training_steps: int, optimizer: Any = None) -> torch.optim.lr_scheduler.LRScheduler:
        # A plain function, so that the scheduler does not try to save the schedule's attributes as its own.
        optimizer = optimizer or self.create_optimizer()
        self.lr_scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: self.schedule.rate(step))
        return self.lr_scheduler

    def log(self, logs: dict[str, float], *args: Any, **kwargs: Any) -> None:
        if not math.isfinite(logs.get("loss", 0.0)):
            best = self.state.best_model_checkpoint
            raise UsageError(
                f"The loss is no longer a number at step {self.state.global_step}. Lower the recipe's learning rates, "
                "and train into a new folder." + (f" The best model so far is in {best}." if best else "")
            )
        super().log(logs, *args, **kwargs)

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        self.translator.model.eval()
        mean = score(self.translator, self.dev, num_beams=1)["mean"]
        metrics = {"eval_bleu": mean["bleu"], "eval_chrf": mean["chrf"]}
        self.log(dict(metrics))
        self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics
