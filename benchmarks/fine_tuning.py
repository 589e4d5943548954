"""What fine-tuning the bundled model on medical text gains there, and what it forgets of SALT.

    python benchmarks/fine_tuning.py --data SALT --tico tico19.eng-lug.tmx --output DIR [FIELD=VALUE ...]

Fields go into the recipe, such as rehearsal=0. Scores are greedy.
"""

import argparse
from pathlib import Path
from statistics import fmean

from common import print_table
from datasets import concatenate_datasets

from salt_transformer import evaluate, load_corpus, train

MOST_WORDS, HELD_OUT = 20, 250


def write_short_rows(tico: str, folder: Path) -> None:
    rows = concatenate_datasets(list(load_corpus(tico).values()))
    rows = rows.filter(lambda row: len(row["eng"].split()) <= MOST_WORDS).shuffle(seed=1)
    rows.select(range(HELD_OUT)).to_json(folder / "test.jsonl")
    rows.select(range(HELD_OUT, len(rows))).to_json(folder / "train.jsonl")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--tico", required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=4)
    parser.add_argument("fields", nargs="*")
    options = parser.parse_args()
    write_short_rows(options.tico, short := options.output / "short")
    fields = [f"minutes={options.minutes}", *options.fields]
    (recipe := options.output / "recipe.yaml").write_text("\n".join(fields).replace("=", ": "))
    record = train(short, tuned := options.output / "tuned", init="bundled", recipe=recipe)

    def scores(data: str | Path, split: str) -> dict[str, list[float]]:
        both = [evaluate(data, split=split, model=model, beams=1)["directions"] for model in ("bundled", tuned)]
        return {name: [found[name]["chrf"] for found in both] for name in both[0]}

    new, old = scores(short, "test"), scores(options.data, "dev")
    worst = sorted(old, key=lambda name: old[name][1] - old[name][0])[:3]
    rows = {f"Held-out TICO-19, {name}": pair for name, pair in new.items()}
    rows["SALT's dev, mean"] = [fmean(pair[side] for pair in old.values()) for side in (0, 1)]
    rows |= {f"SALT's dev, {name}": old[name] for name in dict.fromkeys(["eng-lug", "lug-eng", *worst])}
    print(f"{record['data']['rows']:,} rows, {record['steps']} steps, {record['minutes']:.1f} minutes.\n")
    print_table(["chrF", "Before", "After"], [[name, *(f"{x:.1f}" for x in pair)] for name, pair in rows.items()])


if __name__ == "__main__":
    main()
