"""Gather the bundled model's text: python training/gather.py SALT EXTRA OUTPUT

It writes four folders for `--data` and two files for `--monolingual`. A folder's test split is for judging a model, and
`train` leaves out any row, of any source, that shares a sentence with it. TICO-19 is not gathered.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from random import Random

Row = dict[str, str]
Splits = dict[str, list[Row]]

# The README shows what a model makes of these, so only SALT's own rows may teach them.
LECTURE = [
    *("Oli otya?", "Erinya lyo ggwe ani?", "Erinnya lyo ggwe ani?", "Bakuyita batya?", "Ova wa?"),
    *("How are you?", "What is your name?", "Where do you come from?"),
]
PAIRS = {
    "makerere": ["makerere-eng-lug", "makerere-sentiment", "makerere-multilingual", "makerere-runyankore"],
    "storybooks": ["storybooks"],
}
TEXTS = {"eng": ["makerere-english", "injongo"], "lug": ["makerere-agriculture", "common-voice", "injongo"]}
DEV, TEST, COMMON_WORDS = 100, 200, 1000
CONVERSATION = 50_000  # sentences of Tatoeba. All of it would drown the text that is about Uganda.


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


_LECTURE = re.compile("|".join(rf"\b{' '.join(words(sentence))}\b" for sentence in LECTURE))


def holds_lecture(*cells: str) -> bool:
    return any(_LECTURE.search(" ".join(words(cell or ""))) for cell in cells)


def read_lines(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").split("\n") if line and not holds_lecture(line)]


def read_rows(path: Path) -> list[Row]:
    return [row.get("text", row) for row in map(json.loads, path.read_bytes().splitlines())]


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def hold_out(rows: list[Row], eligible: Iterable[str], dev_size: int = DEV) -> Splits:
    """Rows are held out by their English, which is one of `eligible`."""
    chosen = Random(0).sample(sorted(set(eligible)), TEST + dev_size)
    split_of = dict.fromkeys(chosen[:TEST], "test") | dict.fromkeys(chosen[TEST:], "dev")
    return {s: [row for row in rows if split_of.get(row["eng"], "train") == s] for s in ("train", "dev", "test")}


def nine_languages(salt: Path, extra: Path) -> Splits:
    """SALT's dev and test lack Lusoga, Rutooro and Swahili, so they gain rows of its train that have those."""
    relatives = {row["eng"]: row for row in read_rows(extra / "salt-relatives.jsonl")}
    rows = [relatives.get(row["eng"], {}) | row for row in read_rows(salt / "train.jsonl")]
    splits = hold_out(rows, (row["eng"] for row in rows if row["eng"] in relatives and all(row.values())))
    return splits | {split: read_rows(salt / f"{split}.jsonl") + splits[split] for split in ("dev", "test")}


def word_lists(extra: Path, counts: Counter[str]) -> Splits:
    """Each entry is also taught with a capital, as on a form. A stem, such as "-saba", is no word."""
    rows = [
        {"eng": cells[0], language: cells[1]}
        for language in ("lug", "ach")
        for line in read_lines(extra / f"gatitos.eng-{language}.tsv")
        if not re.search(r"(?<!\w)-|-(?!\w)", (cells := line.split("\t"))[1])
    ]
    common = sorted({row["eng"] for row in rows}, key=lambda word: (-counts[word], word))[:COMMON_WORDS]
    splits = hold_out(rows, common, dev_size=1)  # single words should hardly weigh in dev
    splits["train"] += [{name: cell[0].upper() + cell[1:] for name, cell in row.items()} for row in splits["train"]]
    return splits


def conversation(extra: Path, counts: Counter[str]) -> list[str]:
    """Only what a model can translate, having met each word in pairs. A fifth of Tatoeba names Tom or Mary."""
    known = {word for word, count in counts.items() if count > 1} - {"tom", "mary"}
    lines = [line for line in read_lines(extra / "tatoeba.eng.txt") if known.issuperset(words(line))]
    return Random(0).sample(lines, min(len(lines), CONVERSATION))


def gather(salt: Path, extra: Path, output: Path) -> None:
    sources = {"salt": nine_languages(salt, extra)}
    for name, files in PAIRS.items():
        rows = [row for file in files for row in read_rows(extra / f"{file}.jsonl") if not holds_lecture(*row.values())]
        sources[name] = hold_out(rows, (row["eng"] for row in rows if all(row.values())))
    counts = Counter(word for splits in sources.values() for row in splits["train"] for word in words(row["eng"]))
    sources["gatitos"] = word_lists(extra, counts)
    for name, splits in sources.items():
        for split, rows in splits.items():
            write_lines(output / name / f"{split}.jsonl", (json.dumps(row, ensure_ascii=False) for row in rows))

    for language, files in TEXTS.items():
        lines = [line for file in files for line in read_lines(extra / f"{file}.{language}.txt")]
        if language == "eng":  # Makerere's pairs lack most of the languages
            lines += [row["eng"] for row in sources["makerere"]["train"]] + conversation(extra, counts)
        write_lines(output / f"text.{language}.txt", (" ".join(line.split()) for line in lines))


if __name__ == "__main__":
    gather(*map(Path, sys.argv[1:]))
