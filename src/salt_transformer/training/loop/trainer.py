"""The stock trainer, with batches by token count and Muon."""

from typing import Any

import numpy as np
import torch
from accelerate.data_loader import prepare_data_loader
from torch.utils.data import DataLoader
from transformers import DataCollatorForSeq2Seq, Seq2SeqTrainer

from ...hardware import expect_many_shapes, has_native_bf16
from ..workers import with_workers
from .batching import ShareOfBatch, TokenBatchSampler
from .optimizer import MuonWithAdamW

MPS_CACHE_STEPS = 50  # MPS keeps a graph for each shape of batch, without bound, until its cache is emptied


class SaltTrainer(Seq2SeqTrainer):
    """`Seq2SeqTrainer` for data sets whose rows have `input_ids` and `labels`.

    Args:
        batch_tokens: Source plus target tokens in a batch, over all processes together. It takes the place of
            `per_device_train_batch_size`.
        muon_learning_rate: For the layers' matrices. `args.learning_rate` is AdamW's, for the embedding and the norms.
    """

    optimizer: torch.optim.Optimizer | None
    of_whole_batch: Any = None  # see `ShareOfBatch`
    kinds: Any = None  # see `TokenBatchSampler`

    def __init__(self, *args: Any, batch_tokens: int = 3000, muon_learning_rate: float = 0.01, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        expect_many_shapes(self.args.device)
        if self.args.device.type == "mps" and self.args.torch_empty_cache_steps is None:
            self.args.torch_empty_cache_steps = MPS_CACHE_STEPS
        self.batch_tokens = batch_tokens
        self.muon_learning_rate = muon_learning_rate
        self.label_smoother = None  # the model smooths inside its loss, in one pass over the logits
        if len(args) < 3 and kwargs.get("data_collator") is None and self.processing_class is not None:
            self.data_collator = DataCollatorForSeq2Seq(self.processing_class)  # the default one leaves labels ragged

    def get_train_dataloader(self) -> DataLoader:
        dataset: Any = self.train_dataset
        if (lengths := getattr(dataset, "lengths", None)) is None:
            lengths = np.array([(len(row["input_ids"]), len(row["labels"])) for row in dataset])
        collate = self._get_collator_with_removed_columns(self.data_collator)
        loader = DataLoader(
            dataset,
            batch_sampler=TokenBatchSampler(lengths, self.batch_tokens, self.args.seed, self.kinds),
            collate_fn=ShareOfBatch(collate, self.args.process_index, self.args.world_size, self.of_whole_batch),
            pin_memory=self.args.dataloader_pin_memory and self.args.device.type == "cuda",
            generator=torch.Generator(),  # or starting an epoch draws from dropout's, and a resumed run differs
            **with_workers(self.args.dataloader_num_workers),
        )
        # As for one process: Accelerate would deal out whole batches, and repeat some to make the steps come out even.
        return prepare_data_loader(loader, self.args.device, num_processes=1, process_index=0, put_on_device=True)

    def evaluation_loop(self, *args: Any, **kwargs: Any) -> Any:
        """`Seq2SeqTrainer` would score again the rows that were repeated to fill the last batch of each process."""
        self.gather_function = self.accelerator.gather_for_metrics
        return super().evaluation_loop(*args, **kwargs)

    def create_optimizer(self, model: torch.nn.Module | None = None) -> torch.optim.Optimizer:
        if self.optimizer is None:
            self.optimizer = MuonWithAdamW(
                self.model if model is None else model,
                muon_lr=self.muon_learning_rate,
                adamw_lr=self.args.learning_rate,
                weight_decay=self.args.weight_decay,
                betas=(self.args.adam_beta1, self.args.adam_beta2),
                eps=self.args.adam_epsilon,
                dtype=torch.bfloat16 if self.args.bf16 and has_native_bf16(self.args.device) else torch.float32,
            )
        return self.optimizer

    def compute_loss(
        self, model: torch.nn.Module, inputs: dict[str, Any], return_outputs: bool = False, *args: Any, **kwargs: Any
    ) -> Any:
        inputs = {**inputs, "smoothing": self.args.label_smoothing_factor}
        if not return_outputs and self.compute_loss_func is None:  # nobody will read the logits
            inputs["loss_only"] = True
        return super().compute_loss(model, inputs, return_outputs, *args, **kwargs)

    def _issue_warnings_after_load(self, load_result: Any) -> None:
        """A checkpoint stores a tied matrix once, so its other names are not missing."""
        tied = getattr(self.model, "all_tied_weights_keys", {})
        missing = [key for key in load_result.missing_keys if key not in tied]
        super()._issue_warnings_after_load(load_result._replace(missing_keys=missing))
