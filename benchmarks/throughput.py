"""Training speed: real target tokens a second, ours beside stock's and beside the limit.

    python benchmarks/throughput.py --data SALT

Both train a model of one size, in their own trainer. Each has a process to itself, and they take turns in short rounds,
so that a change in the machine's speed falls on all alike.
"""

import argparse
import multiprocessing
import pickle
import resource
import sys
import time
from itertools import islice
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import stock
import torch
from common import CONFIG, SIZE, Data, print_machine, print_table, spread
from transformers import PrinterCallback, TrainerCallback

from salt_transformer import SaltConfig, SaltForConditionalGeneration
from salt_transformer.hardware import choose_device, training_precision
from salt_transformer.training.defaults import choose_recipe
from salt_transformer.training.loop.batching import TokenBatchSampler, pad_rows
from salt_transformer.training.loop.recipe_trainer import RecipeTrainer
from salt_transformer.training.loop.schedule import Schedule
from salt_transformer.training.objectives.translation import Translation
from salt_transformer.training.writing.checkpoints import Checkpoints

DTYPES = {"bf16": torch.bfloat16, "fp16": torch.float16, "float32": torch.float32}


def our_trainer(data: Data, folder: Path, device: torch.device, precision: str) -> RecipeTrainer:
    objective = Translation(data.train, data.dev_table, "auto")
    settings = {**SIZE, "dropout": 0.0, "token_dropout": 0.0, "augment_share": 0.0}  # the same pairs as stock's
    settings["precision"] = "float32" if precision == "float32" else "auto"
    recipe = choose_recipe(settings, objective, device)
    objective.prepare(data.tokenizer, recipe)
    endless = recipe.model_copy(update={"minutes": 1e6, "checkpoint_minutes": 1e6})
    model = SaltForConditionalGeneration(SaltConfig(**CONFIG))
    return RecipeTrainer(
        model, data.tokenizer, objective, Schedule(endless, time.monotonic()), Checkpoints(folder), device
    )


class Turns(TrainerCallback):
    """Trains for the seconds that it is sent, answers with the rate, and waits."""

    def __init__(self, pipe: Connection) -> None:
        self.pipe = pipe
        self.tokens: Any = 0
        self.started, self.seconds = time.perf_counter(), 0.0

    def count(self, module: Any, args: Any, kwargs: dict[str, Any]) -> None:
        if "labels" in kwargs:
            self.tokens += (kwargs["labels"] > 0).sum()
        else:  # shifted right: a start has been added to each row, and all but the longest rows still have their end
            self.tokens += ((kwargs["decoder_input_ids"] > 0) & (kwargs["decoder_input_ids"] != 2)).sum()

    def on_step_end(self, *args: Any, **kwargs: Any) -> None:
        if time.perf_counter() - self.started >= self.seconds:
            tokens = int(self.tokens)  # waits for a GPU to finish
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
            self.pipe.send((tokens / (time.perf_counter() - self.started), peak / 1e9))
            self.seconds = self.pipe.recv()
            self.tokens, self.started = 0, time.perf_counter()


def train(pipe: Connection, pickled: bytes, folder: Path, precision: str, attention: str | None) -> None:
    data, device = pickle.loads(pickled), choose_device()
    if attention:
        trainer = stock.new_trainer(data, folder, device, precision, attention)
    else:
        trainer = our_trainer(data, folder, device, precision)
    trainer.callback_handler.callbacks = [Turns(pipe)] + [
        callback for callback in trainer.callback_handler.callbacks if not isinstance(callback, PrinterCallback)
    ]
    trainer.model.register_forward_pre_hook(trainer.callback_handler.callbacks[0].count, with_kwargs=True)
    trainer.train()


def operations_per_target_token(data: Data) -> float:
    """Forward and backward, a weight costs 6 operations for each token that goes through it."""
    d, feed_forward = SIZE["d_model"], 2 * SIZE["d_model"] * SIZE["ffn_dim"]
    for_source = SIZE["encoder_layers"] * (4 * d * d + feed_forward) + SIZE["decoder_layers"] * 2 * d * d
    for_target = SIZE["decoder_layers"] * (6 * d * d + feed_forward) + SIZE["vocab_size"] * d
    source, target = data.pairs.lengths.T.astype(float)
    looks = SIZE["encoder_layers"] * source**2 + SIZE["decoder_layers"] * target * (source + target)
    return 6 * (for_source * source + for_target * target + 2 * d * looks).sum() / target.sum()


def operations_a_second(device: torch.device, precision: str) -> float:
    size = 8192 if device.type == "cuda" else 2048
    matrix = torch.randn(size, size, device=device, dtype=DTYPES[precision])
    float((matrix @ matrix)[0, 0])
    started = time.perf_counter()
    for _ in range(5):
        float((matrix @ matrix)[0, 0])
    return 5 * 2 * size**3 / (time.perf_counter() - started)


def loader_rate(data: Data) -> float:
    """Target tokens a second that one core can put into batches. A GPU must not have to wait for them."""
    batches = list(islice(TokenBatchSampler(data.pairs.lengths, 12_000, seed=0), 200))
    started = time.perf_counter()
    tokens = sum(int((pad_rows([data.pairs[row] for row in batch])["labels"] > 0).sum()) for batch in batches)
    return tokens / (time.perf_counter() - started)


def compare(options: argparse.Namespace, data: Data, precision: str, folder: Path) -> None:
    operations, pickled = operations_per_target_token(data), pickle.dumps(data)
    systems = {"Ours": None, "Stock, plain attention": "eager", "Stock, fused attention": "sdpa"}
    context, pipes, processes = multiprocessing.get_context("spawn"), {}, []
    for name, attention in systems.items():
        pipes[name], theirs = context.Pipe()
        processes.append(context.Process(target=train, args=(theirs, pickled, folder, precision, attention)))
        processes[-1].start()
        theirs.close()
    try:
        rates: dict[str, list[float]] = {name: [] for name in (*systems, "The limit")}
        peaks = {name: pipe.recv()[1] for name, pipe in pipes.items()}
        for _ in range(options.rounds + 1):
            for name, pipe in pipes.items():
                pipe.send(options.seconds)
                rate, peaks[name] = pipe.recv()
                rates[name].append(rate)
            rates["The limit"].append(operations_a_second(choose_device(), precision) / operations)
    finally:
        for process in processes:
            process.kill()

    rates = {name: values[1:] for name, values in rates.items()}  # the first round warms up
    best, limit = max(median(rates[name]) for name in list(systems)[1:]), median(rates["The limit"])
    print_table(
        [f"In {precision}", "Target tokens a second", "Times stock's best", "Share of the limit", "Peak GB"],
        [
            [
                name,
                spread(values),
                f"{median(values) / best:.2f}",
                f"{median(values) / limit:.0%}",
                f"{peaks[name]:.1f}",
            ]
            for name, values in list(rates.items())[:-1]
        ]
        + [[f"The limit, at {limit * operations / 1e9:,.0f} GFLOP/s", spread(rates["The limit"]), "", "", ""]],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seconds", type=float, default=3)
    options = parser.parse_args()
    device, data = choose_device(), Data(options.data)
    print_machine(device)
    print(f"A target token costs {operations_per_target_token(data) / 1e6:.1f} million operations.\n")
    print(f"Our loader alone makes {loader_rate(data):,.0f} target tokens a second.\n")
    for precision in dict.fromkeys([training_precision(device), "float32"]):
        with TemporaryDirectory() as folder:
            compare(options, data, precision, Path(folder))


if __name__ == "__main__":
    main()
