"""Gather the public text for a nine-language model: python training/gather.py EXTRA OUTPUT

Each source becomes a folder for `--data`, or a file for `--monolingual`. A folder's test split is for judging a model
outside SALT. `train` leaves out any row, of any source, that shares a sentence with it. TICO-19 is not gathered.
"""

import csv
import json
import re
import sys
from collections import Counter
from pathlib import Path
from random import Random

Row = dict[str, str]

# The README shows what a model makes of these, so only SALT's own rows may teach them.
LECTURE = [
    *("Oli otya?", "Erinya lyo ggwe ani?", "Erinnya lyo ggwe ani?", "Bakuyita batya?", "Ova wa?"),
    *("How are you?", "What is your name?", "Where do you come from?"),
]
PAIRS = {
    "relatives": ["salt-relatives"],
    "makerere": ["makerere-eng-lug", "makerere-sentiment", "makerere-multilingual", "makerere-runyankore"],
    "storybooks": ["storybooks"],
}
TEXTS = [
    "makerere-english.eng",
    "tatoeba.eng",
    "injongo.eng",
    "makerere-agriculture.lug",
    "common-voice.lug",
    "injongo.lug",
]
DEV, TEST, COMMON_WORDS = 100, 200, 1000


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


_LECTURE = re.compile("|".join(rf"\b{' '.join(words(sentence))}\b" for sentence in LECTURE))


def holds_lecture(*cells: str) -> bool:
    return any(_LECTURE.search(" ".join(words(cell or ""))) for cell in cells)


def write_splits(folder: Path, rows: list[Row], eligible: list[str], dev_size: int) -> None:
    """Rows are held out by their English, which is one of `eligible`."""
    chosen = Random(0).sample(sorted(set(eligible)), TEST + dev_size)
    split_of = dict.fromkeys(chosen[:TEST], "test") | dict.fromkeys(chosen[TEST:], "dev")
    folder.mkdir(parents=True)
    for split in ("train", "dev", "test"):
        kept = (row for row in rows if split_of.get(row["eng"], "train") == split and not holds_lecture(*row.values()))
        lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in kept)
        (folder / f"{split}.jsonl").write_text(lines, encoding="utf-8")


def gather(extra: Path, output: Path) -> None:
    def lines(name: str) -> list[str]:
        return (extra / name).read_text(encoding="utf-8").split("\n")

    counts = Counter[str]()
    for name, files in PAIRS.items():
        rows = [json.loads(line) for file in files for line in lines(f"{file}.jsonl") if line]
        counts.update(word for row in rows for word in words(row["eng"]))
        write_splits(output / name, rows, [row["eng"] for row in rows if all(row.values())], DEV)

    rows = [
        {"eng": row[0], language: row[1]}
        for language in ("lug", "ach")
        for row in csv.reader(
            filter(None, lines(f"gatitos.eng-{language}.tsv")), delimiter="\t", quoting=csv.QUOTE_NONE
        )
    ]
    common = sorted({row["eng"] for row in rows}, key=lambda word: (-counts[word], word))[:COMMON_WORDS]
    write_splits(output / "gatitos", rows, common, dev_size=1)  # single words should hardly weigh in dev

    for name in TEXTS:
        kept = "\n".join(line for line in lines(f"{name}.txt") if not holds_lecture(line))
        (output / f"{name}.txt").write_text(kept, encoding="utf-8")


if __name__ == "__main__":
    gather(Path(sys.argv[1]), Path(sys.argv[2]))
