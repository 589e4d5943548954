"""Dev chrF against minutes of training: ours, stock and Eole, one after another. It takes about 75 minutes.

    python3 -m venv eole-env && eole-env/bin/pip install eole==0.6.4 aiohttp
    python benchmarks/quality.py --data SALT --eole eole-env/bin/eole --output DIR

Our minutes are those of the whole command, with its default settings. The peers are given their tokens, and only their
training steps are timed. Every score is greedy, on all of dev. DIR gets quality.json and quality.png.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import stock
from common import COMMAND, Data, measure, print_machine, print_table
from eole_peer import Eole
from matplotlib.figure import Figure

from salt_transformer import evaluate
from salt_transformer.hardware import choose_device

Point = dict[str, Any]


def ours(source: str, folder: Path, minutes: float) -> Iterator[Point]:
    usage = measure([*COMMAND, "train", "--data", source, "--output", folder, "--minutes", minutes])
    scores = evaluate(source, model=folder, beams=1)["mean"]
    yield {"system": "Ours", "minutes": usage.seconds / 60, "gigabytes": usage.gigabytes, **scores}


def stock_model(source: str, data: Data, folder: Path, minutes: float) -> Iterator[Point]:
    options = ["--data", source, "--output", folder, "--minutes", minutes, "--saves", 3]
    usage = measure([sys.executable, stock.__file__, *options])
    for mark, path in sorted((float(path.name.removeprefix("minutes-")), path) for path in folder.glob("minutes-*")):
        yield {"system": "Stock", "minutes": mark, "gigabytes": usage.gigabytes, **stock.score(path, data)}


def eole(program: Path, data: Data, folder: Path, minutes: float) -> Iterator[Point]:
    peer = Eole(program, data, folder)
    usage = peer.train("model", peer.steps_in(minutes), saves=2)
    checkpoints = peer.checkpoints("model")
    half = (checkpoints[1].stat().st_mtime - checkpoints[0].stat().st_mtime) / 60
    for halves, path in enumerate(checkpoints, start=1):
        yield {"system": "Eole", "minutes": halves * half, "gigabytes": usage.gigabytes, **peer.score(path)}


def plot(points: list[Point], path: Path) -> None:
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    for system in dict.fromkeys(point["system"] for point in points):
        minutes, scores = zip(*((p["minutes"], p["chrf"]) for p in points if p["system"] == system), strict=True)
        axes.plot(minutes, scores, marker="o", label=system)
    axes.set(xlabel="Minutes of training", ylabel="Mean dev chrF, greedy", xlim=(0, None))
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--eole", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=5, help="Our short run. The others are 3 and 6 times as long.")
    options = parser.parse_args()
    source, folder, short = options.data, options.output, options.minutes
    folder.mkdir(parents=True)
    print_machine(choose_device())
    data, points = Data(source), []
    for run in (
        ours(source, folder / "ours-short", short),
        eole(options.eole, data, folder / "eole", 3 * short),
        stock_model(source, data, folder / "stock", 6 * short),
        ours(source, folder / "ours-long", 3 * short),
    ):
        points += run
        (folder / "quality.json").write_text(json.dumps(points, indent=2))
    points.sort(key=lambda point: point["system"] != "Ours")
    plot(points, folder / "quality.png")
    columns = {"Minutes": "minutes", "BLEU": "bleu", "chrF": "chrf", "Peak GB": "gigabytes"}
    print_table(["System", *columns], [[p["system"], *(f"{p[name]:.1f}" for name in columns.values())] for p in points])


if __name__ == "__main__":
    main()
