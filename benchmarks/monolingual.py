"""What text in one language adds to 3,000 English-Luganda pairs, in the same time and with one core for each run.

    python benchmarks/monolingual.py --data SALT --text makerere-english.eng.txt common-voice.lug.txt --output DIR

Scores are greedy, on all of dev.
"""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import COMMAND, measure
from new_language_data import write_pairs

from salt_transformer import evaluate
from salt_transformer.evaluation.tables import describe_evaluation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--text", nargs="+", required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=30)
    options = parser.parse_args()
    write_pairs(options.data, pairs := options.output / "pairs", "lug", 3000)

    def run(name: str, files: list[str]) -> Path:
        command = [*COMMAND, "train", "--data", pairs, "--minutes", options.minutes, "--output", options.output / name]
        command += [part for file in files for part in ("--monolingual", file)]
        usage = measure(command, env=os.environ | {"OMP_NUM_THREADS": "1", "RAYON_NUM_THREADS": "1"})
        print(f"{name}: {usage.seconds / 60:.1f} minutes, {usage.gigabytes:.1f} GB")
        return options.output / name

    with ThreadPoolExecutor(2) as pool:
        with_text, without = pool.map(run, ("with-text", "without"), (options.text, []))
    print(describe_evaluation(evaluate(pairs, split="dev", model=with_text, against=without, beams=1)))


if __name__ == "__main__":
    main()
