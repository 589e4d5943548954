"""The stock peer: M2M100, a pre-norm encoder-decoder, at our size in `Seq2SeqTrainer`.

python benchmarks/stock.py --data SALT --output DIR --minutes 30 --rate 0.002
"""

import argparse
import time
from pathlib import Path
from typing import Any

import torch
from common import CONFIG, Data
from datasets import Dataset
from transformers import (
    DataCollatorForSeq2Seq,
    M2M100Config,
    M2M100ForConditionalGeneration,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
    TrainerCallback,
    set_seed,
)
from transformers.models.m2m_100.modeling_m2m_100 import shift_tokens_right

from salt_transformer.evaluation.scores import score_translations
from salt_transformer.hardware import choose_device, training_precision
from salt_transformer.model.engine import BEAM_DEFAULTS, length_limit

RATE = 0.002  # docs/speed.md has the others that were tried
WARMUP_STEPS = 200


def new_model(attention: str = "sdpa") -> M2M100ForConditionalGeneration:
    tokens = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 1}
    no_dropout = dict.fromkeys(("dropout", "attention_dropout", "encoder_layerdrop", "decoder_layerdrop"), 0.0)
    set_seed(0)
    config = M2M100Config(**CONFIG, **tokens, **no_dropout, attn_implementation=attention)
    return M2M100ForConditionalGeneration(config)


def new_trainer(
    data: Data, folder: Path, device: torch.device, precision: str, attention: str, rate: float = RATE
) -> Seq2SeqTrainer:
    rows = [data.pairs[index] for index in range(len(data.pairs))]
    # Grouped by the length of both sides, which pads less than the default, the source's alone.
    dataset = Dataset.from_list(rows).add_column("length", data.pairs.lengths.sum(1).tolist())
    arguments = Seq2SeqTrainingArguments(
        str(folder),
        use_cpu=device.type == "cpu",
        bf16=precision == "bf16",
        fp16=precision == "fp16",
        per_device_train_batch_size=256 if device.type == "cuda" else 64,
        train_sampling_strategy="group_by_length",
        optim="adamw_torch_fused",
        learning_rate=rate,
        adam_beta2=0.98,
        label_smoothing_factor=0.1,
        max_steps=10**9,
        save_strategy="no",
        logging_strategy="no",
        remove_unused_columns=False,
        disable_tqdm=True,
        report_to=[],
    )
    model = new_model(attention)
    pad = DataCollatorForSeq2Seq(data.tokenizer)

    def collate(rows: list[dict[str, Any]]) -> Any:
        batch = pad([{"input_ids": row["input_ids"], "labels": row["labels"]} for row in rows])
        # Trainer keeps the labels from a model in order to smooth them, and this one's collator does not shift them.
        return {**batch, "decoder_input_ids": shift_tokens_right(batch["labels"], 0, 1)}

    return Seq2SeqTrainer(model, arguments, collate, dataset)


class Budget(TrainerCallback):
    """Decay the rate to zero as the minutes run out, as ours does, and save on the way. Only training is counted."""

    def __init__(self, minutes: float, saves: int, folder: Path) -> None:
        self.minutes, self.folder = minutes, folder
        self.marks = [minutes * (save + 1) / saves for save in range(saves)]
        self.started = time.monotonic()

    def spent(self) -> float:
        return (time.monotonic() - self.started) / 60

    def rate(self, step: int) -> float:
        return min(1, (step + 1) / WARMUP_STEPS) * max(0, min(1, (1 - self.spent() / self.minutes) / 0.7))

    def on_train_begin(self, *args: Any, **kwargs: Any) -> None:
        self.started = time.monotonic()

    def on_step_end(self, args: Any, state: Any, control: Any, model: Any, **kwargs: Any) -> None:
        if self.spent() >= self.marks[0]:
            model.save_pretrained(self.folder / f"minutes-{self.marks.pop(0):g}")
            control.should_training_stop = not self.marks


def translate(model: Any, tokenizer: Any, sources: list[list[int]], beams: int, batch_size: int = 64) -> list[str]:
    """In sorted batches, with our length limit."""
    order = sorted(range(len(sources)), key=lambda index: (sources[index][0], len(sources[index])))
    texts = {}
    for start in range(0, len(order), batch_size):
        indices = order[start : start + batch_size]
        batch = tokenizer.pad({"input_ids": [sources[index] for index in indices]}, return_tensors="pt")
        options = {"num_beams": beams, **BEAM_DEFAULTS} if beams > 1 else {"num_beams": 1}
        limit = length_limit(batch["input_ids"].size(1))
        output = model.generate(**batch.to(model.device), max_length=limit + 1, **options)
        texts.update(zip(indices, tokenizer.decode(output, skip_special_tokens=True), strict=True))
    return [texts[index] for index in range(len(sources))]


def score(folder: Path, data: Data) -> dict[str, float]:
    model = M2M100ForConditionalGeneration.from_pretrained(folder).to(choose_device())
    return score_translations(translate(model, data.tokenizer, data.dev_sources(), beams=1), data.dev)["mean"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--minutes", type=float, required=True)
    parser.add_argument("--rate", type=float, default=RATE)
    parser.add_argument("--saves", type=int, default=1)
    parser.add_argument("--score", action="store_true", help="Print the last model's dev scores.")
    options = parser.parse_args()

    device, data = choose_device(), Data(options.data)
    precision = training_precision(device)
    attention = "eager" if (device.type, precision) == ("cpu", "bf16") else "sdpa"  # the faster: see throughput.py
    trainer = new_trainer(data, options.output, device, precision, attention, options.rate)
    trainer.add_callback(budget := Budget(options.minutes, options.saves, options.output))
    trainer.lr_scheduler = torch.optim.lr_scheduler.LambdaLR(trainer.create_optimizer(), lambda step: budget.rate(step))
    trainer.train()
    if options.score:
        print(f"{trainer.state.global_step} steps:", score(options.output / f"minutes-{options.minutes:g}", data))


if __name__ == "__main__":
    main()
