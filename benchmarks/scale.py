"""Time and memory as the corpus grows tenfold.

python benchmarks/scale.py --data SALT
"""

import argparse
import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from common import measure, print_machine, print_table

from salt_transformer import load_corpus
from salt_transformer.hardware import choose_device

STEPS = 20
# Preparation is from the call, with all imports done, to the start of the first step.
_TIMED_RUN = """
import pathlib, sys, time
from salt_transformer import train
from salt_transformer.training.loop.schedule import Schedule

def note(self, args, state, *rest, **kwargs):
    if state.global_step == 0:
        pathlib.Path(seconds).write_text(f"{time.monotonic() - started:.1f}")

data, recipe, output, seconds = sys.argv[1:]
Schedule.on_step_begin, started = note, time.monotonic()
train(data, output, recipe=recipe)
"""


def varied(rows: list[dict[str, str]], copies: int) -> Iterator[dict[str, str]]:
    """Later copies have their words shuffled, so that no cache or check for repeats saves work."""
    generator = random.Random(0)
    yield from rows
    for _ in range(copies - 1):
        for row in rows:
            yield {name: " ".join(generator.sample(words := text.split(), len(words))) for name, text in row.items()}


def training(corpus: Any, copies: int, folder: Path) -> list[str]:
    folder.mkdir()
    for split, rows in (("train", varied(corpus["train"].to_list(), copies)), ("dev", corpus["dev"])):
        (folder / f"{split}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (folder / "recipe.yaml").write_text(f"steps: {STEPS}\nd_model: 256\nffn_dim: 768\ndev_pairs: 50\n")
    options = [folder, folder / "recipe.yaml", folder / "run", folder / "seconds"]
    usage = measure([sys.executable, "-c", _TIMED_RUN, *options])
    return [f"{copies * len(corpus['train']):,}", (folder / "seconds").read_text(), f"{usage.gigabytes:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    options = parser.parse_args()
    corpus = load_corpus(options.data)
    print_machine(choose_device())
    with TemporaryDirectory() as name:
        folder = Path(name)
        rows = [training(corpus, copies, folder / f"corpus-{copies}") for copies in (1, 10)]
        print_table(["Rows", "Seconds to prepare", f"Peak GB, through {STEPS} steps"], rows)


if __name__ == "__main__":
    main()
