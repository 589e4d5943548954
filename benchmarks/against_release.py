"""Dev chrF for the minutes spent: today's `train` beside an earlier release's, at the same time, on one core each.

    git worktree add ../release 80485ee
    python benchmarks/against_release.py --data SALT --release ../release --output DIR --ours 5 15 --theirs 20

Both have their default settings. Today's code scores both, greedy, on all of dev.
"""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from common import COMMAND, measure, print_machine, print_table

from salt_transformer import evaluate
from salt_transformer.hardware import choose_device


def runs(name: str, checkout: Path, budgets: list[float], options: argparse.Namespace) -> list[list[Any]]:
    environment = os.environ | {"PYTHONPATH": str(checkout / "src"), "OMP_NUM_THREADS": "1", "RAYON_NUM_THREADS": "1"}
    rows = []
    for minutes in budgets:
        folder = options.output / f"{name}-{minutes:g}"
        usage = measure(
            [*COMMAND, "train", "--data", options.data, "--output", folder, "--minutes", minutes], env=environment
        )
        rows.append([name, f"{usage.seconds / 60:.1f}", f"{usage.gigabytes:.1f}", folder])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--release", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--ours", type=float, nargs="+", default=[5, 15], help="minutes")
    parser.add_argument("--theirs", type=float, nargs="+", default=[20])
    options = parser.parse_args()
    print_machine(choose_device())
    sides = [("today", Path(__file__).parents[1], options.ours), ("release", options.release, options.theirs)]
    with ThreadPoolExecutor(2) as pool:
        rows = [row for side in pool.map(lambda side: runs(*side, options), sides) for row in side]
    for row in rows:
        row += [f"{score:.1f}" for score in evaluate(options.data, model=row.pop(), beams=1)["mean"].values()]
    print_table(["Code", "Minutes", "Peak GB", "BLEU", "chrF"], rows)


if __name__ == "__main__":
    main()
