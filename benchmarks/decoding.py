"""Translation speed: `generate()` and the engines, beside stock's `generate()`.

    python benchmarks/decoding.py --data SALT

The stock model is given the bundled model's weights, so both do the same work and make the same translations.
"""

import argparse
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import stock
import torch
from common import COMMAND, Usage, measure, print_machine, print_table, spread
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, M2M100Config, M2M100ForConditionalGeneration

from salt_transformer import BUNDLED_MODEL, Translator, load_corpus
from salt_transformer.data.directions import choose_directions, sentence_pairs
from salt_transformer.data.table import as_table
from salt_transformer.evaluation.scores import score_translations, translate_pairs
from salt_transformer.hardware import choose_device
from salt_transformer.model.positions import sinusoidal_positions

COMMANDS = {"The default": [], "`--beams 4`": ["--beams", 4], "`--beams 1`": ["--beams", 1]}
STOCK_IMPORT = "from transformers import M2M100ForConditionalGeneration"


def stock_twin(ours: Any) -> M2M100ForConditionalGeneration:
    names = ("vocab_size", "d_model", "encoder_", "decoder_", "pad_token_id", "bos_token_id", "eos_token_id")
    sizes = {name: value for name, value in ours.config.to_dict().items() if name.startswith(names)}
    twin = M2M100ForConditionalGeneration(M2M100Config(**sizes)).eval()
    weights = {name.replace("feed_forward.", ""): weight for name, weight in ours.state_dict().items()}
    weights["model.shared.weight"] = weights["lm_head.weight"]
    twin.load_state_dict({name: weights.get(name, 0 * weight) for name, weight in twin.state_dict().items()})
    for stack in (twin.model.encoder, twin.model.decoder):  # it counts positions from 1
        table = stack.embed_positions.weights
        table.copy_(sinusoidal_positions(torch.arange(len(table)) - 1, ours.config.d_model))
    twin.generation_config = ours.generation_config
    return twin.to(ours.device)


def seconds(work: Callable[[], Any]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def compare_generate(models: dict[str, Any], tokenizer: Any, sources: list[list[int]], rounds: int) -> None:
    rows = []
    for beams in (1, 4):
        rates: dict[str, list[float]] = {name: [] for name in models}
        outputs = {name: stock.translate(model, tokenizer, sources[:64], beams) for name, model in models.items()}
        if outputs["Ours"] != outputs["Stock"]:
            raise SystemExit("The stock model does not make the same translations, so the times can't be compared.")
        for _ in range(rounds):
            for name, model in models.items():
                rates[name].append(len(sources) / seconds(partial(stock.translate, model, tokenizer, sources, beams)))
        rows.append([beams, *map(spread, rates.values()), f"{median(rates['Ours']) / median(rates['Stock']):.2f}"])
    print_table(["Beams", *(f"{name}, sentences a second" for name in models), "Ratio"], rows)


def compare_commands(twin: Any, tokenizer: Any, lines: list[str], rounds: int) -> None:
    """Stock's rate leaves out tokenising, and ours includes everything but the start-up."""
    sources, stock_name = tokenizer(lines, tgt_lang="lug")["input_ids"], "Stock `generate()`, 4 beams"
    rates: dict[str, list[float]] = {name: [] for name in (stock_name, *COMMANDS)}
    starts: dict[str, list[Usage]] = {name: [] for name in rates}
    with TemporaryDirectory() as folder:
        (text := Path(folder, "lines.txt")).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        for number in range(rounds):
            rates[stock_name].append(len(lines) / seconds(lambda: stock.translate(twin, tokenizer, sources, 4)))
            starts[stock_name].append(measure([sys.executable, "-c", STOCK_IMPORT]))
            for name, options in COMMANDS.items():
                command = [*COMMAND, "translate", "--to", "lug", *options]
                starts[name].append(measure([*command, lines[0]]))
                usage = measure([*command, "--input", text, "--output", Path(folder, f"{name}-{number}.txt")])
                rates[name].append(len(lines) / (usage.seconds - starts[name][-1].seconds))
    base = median(rates[stock_name])
    print_table(
        ["", "Sentences a second", "Times stock", "Seconds to the first translation, or to import", "Peak MB then"],
        [
            [name, spread(values), f"{median(values) / base:.1f}", spread([use.seconds for use in starts[name]], ".2f")]
            + [f"{max(use.gigabytes for use in starts[name]) * 1000:.0f}"]
            for name, values in rates.items()
        ],
    )


def compare_quality(dev: Any) -> None:
    pairs = {direction: sentence_pairs(dev, direction) for direction in choose_directions(dev, "auto")}
    outputs = {name: translate_pairs(Translator(engine=name), pairs) for name in ("torch", "ctranslate2")}
    rows = []
    for name, lines in outputs.items():
        same = sum(a == b for a, b in zip(lines, outputs["torch"], strict=True)) / len(lines)
        rows.append([name, *(f"{x:.2f}" for x in score_translations(lines, pairs)["mean"].values()), f"{same:.1%}"])
    print_table(["Engine", "Dev BLEU", "Dev chrF", "The same as torch's"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--lines", type=int, default=4000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=["generate", "commands", "quality"])
    options = parser.parse_args()
    corpus, device = load_corpus(options.data), choose_device()
    lines = list(dict.fromkeys(" ".join(text.split()) for text in corpus["train"]["eng"]))[: options.lines]
    tokenizer = AutoTokenizer.from_pretrained(BUNDLED_MODEL)
    ours = AutoModelForSeq2SeqLM.from_pretrained(BUNDLED_MODEL).to(device)
    models = {"Ours": ours, "Stock": stock_twin(ours)}

    print_machine(device, "ctranslate2")
    if options.only in (None, "generate"):
        compare_generate(models, tokenizer, tokenizer(lines[:256], tgt_lang="lug")["input_ids"], options.rounds)
    if options.only in (None, "commands"):
        compare_commands(models["Stock"], tokenizer, lines, options.rounds)
    if options.only in (None, "quality"):
        compare_quality(as_table(corpus["dev"]))


if __name__ == "__main__":
    main()
