"""What a file's format, a memory and a glossary cost, beside plain text.

python benchmarks/documents.py --data SALT --glossary gatitos.eng-lug.tsv
"""

import argparse
import csv
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import docx
from common import COMMAND, measure, print_table
from sacrebleu import corpus_chrf

from salt_transformer import Translator, load_corpus

SENTENCES_A_PAGE = 40


def write_csv(path: Path, rows: list) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def write_word(path: Path, paragraphs: list[list[str]]) -> Path:
    """Each paragraph has a word in bold."""
    document = docx.Document()
    for sentences in paragraphs:
        first, second, rest = " ".join(sentences).split(" ", 2)
        paragraph = document.add_paragraph(f"{first} ")
        paragraph.add_run(second).bold = True
        paragraph.add_run(f" {rest}")
    document.save(path)
    return path


def seconds(path: Path, *options: object) -> float:
    output = path.with_stem(f"{path.stem}-out")
    output.unlink(missing_ok=True)
    return measure([*COMMAND, "translate", "--to", "lug", "--input", path, "--output", output, *options]).seconds


def formats(folder: Path, lines: list[str], options: argparse.Namespace) -> None:
    table, beams = [], ["--beams", options.beams] if options.beams else []
    for kind, count in (("Word", options.pages * SENTENCES_A_PAGE), ("CSV", options.rows)):
        for size in (count // 10, count):
            groups = [
                lines[at : at + (4 if kind == "Word" else 1)] for at in range(0, size, 4 if kind == "Word" else 1)
            ]
            (plain := folder / "plain.txt").write_text("".join(" ".join(group) + "\n" for group in groups), "utf-8")
            rows = [("id", "message"), *enumerate(lines[:size])]
            path = write_word(folder / "a.docx", groups) if kind == "Word" else write_csv(folder / "a.csv", rows)
            ours, base = seconds(path, *beams), seconds(plain, *beams)
            table.append([kind, f"{size:,}", f"{ours:.1f}", f"{base:.1f}", f"{ours / base:.2f}"])
    print_table(["Format", "Sentences", "Seconds", "As plain text", "Ratio"], table)


def memory(folder: Path, train: dict[str, list[str]]) -> None:
    pairs = list(zip(train["eng"], train["lug"], strict=True))
    rows = [
        (f"{'very ' * (at // len(pairs))}{pairs[at % len(pairs)][0]}", pairs[at % len(pairs)][1])
        for at in range(100_000)
    ]
    stored = write_csv(folder / "memory.csv", [("English", "Luganda"), *rows])
    (text := folder / "one.txt").write_text("The children are going to school.\n")
    added = min(seconds(text, "--memory", stored) for _ in range(2)) - min(seconds(text) for _ in range(2))
    print(f"A memory of {len(rows):,} pairs adds {added:.1f} seconds.\n")


def glossary(folder: Path, source: str, dev: dict[str, list[str]], agreed: bool) -> None:
    """Its words of six letters or more. The rest of a sentence is what is left when the terms' translations are cut.

    Args:
        agreed: Keep only sentences whose references use those translations. Elsewhere, the reference's own word for a
            term is not cut, and counts against the glossary.
    """
    rows = (row for split in load_corpus(source).values() for row in split)
    terms = {row["eng"].lower(): row["lug"] for row in rows if re.fullmatch("[a-z]{6,}", row["eng"])}
    path = write_csv(folder / "terms.csv", [("English", "Luganda"), *terms.items()])
    held = [[terms[word] for word in re.findall("[a-z]+", text.lower()) if word in terms] for text in dev["eng"]]
    rows = [(text, wanted, lug) for text, wanted, lug in zip(dev["eng"], held, dev["lug"], strict=True) if wanted]
    rows = [row for row in rows if not agreed or all(term.lower() in row[2].lower() for term in row[1])]
    plain, forced = (
        [result.text for result in Translator(glossary=name).translate([row[0] for row in rows], "lug", "eng")]
        for name in (None, path)
    )
    kept = sum(all(term.lower() in line.lower() for term in row[1]) for row, line in zip(rows, forced, strict=True))

    def rest(lines: list[str]) -> list[str]:
        return [
            re.sub("|".join(map(re.escape, row[1])), "", line, flags=re.I)
            for row, line in zip(rows, lines, strict=True)
        ]

    references = [row[2] for row in rows]
    scores = [
        [f"{corpus_chrf(form(lines), [form(references)]).score:.1f}" for lines in (plain, forced)]
        for form in (list, rest)
    ]
    print(f"{kept} of {len(rows)} sentences have all their terms.\n")
    print_table(["chrF", "No glossary", "Glossary"], [["Whole", *scores[0]], ["Without the terms", *scores[1]]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--glossary", required=True)
    parser.add_argument("--pages", type=int, default=100)
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument("--beams", type=int)
    parser.add_argument("--only", choices=["formats", "memory", "glossary"])
    options = parser.parse_args()
    corpus = load_corpus(options.data)
    lines = list(dict.fromkeys(" ".join(text.split()) for text in corpus["train"]["eng"]))
    with TemporaryDirectory() as name:
        if options.only in (None, "formats"):
            formats(Path(name), lines, options)
        if options.only in (None, "memory"):
            memory(Path(name), corpus["train"].to_dict())
        if options.only in (None, "glossary"):
            for agreed in (False, True):
                glossary(Path(name), options.glossary, corpus["dev"].to_dict(), agreed)


if __name__ == "__main__":
    main()
