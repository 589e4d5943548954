"""How many of 100 translations into English keep the meaning, judged without knowing which model made each.

    python benchmarks/meaning.py --data salt --against OLD --sheet meaning.csv

The first call writes the sheet, with both models' translations shuffled together. Fill in its `kind` column,
against the reference, with a letter of KINDS. The same call then counts them.
"""

import argparse
import csv
from collections import Counter
from pathlib import Path
from random import Random

from common import print_table

from salt_transformer import Translator, load_corpus

LANGUAGES, ROWS = ("lug", "ach", "teo", "lgg", "nyn"), 20
KINDS = {
    "K": "The meaning is kept",
    "W": "A key word or two is wrong",
    "L": "Most of the meaning is lost",
    "O": "Something is left out",
    "U": "A word is left untranslated, as if it were a name",
    "T": "The meaning is turned round",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--against", required=True)
    parser.add_argument("--sheet", type=Path, required=True)
    options = parser.parse_args()
    models = options.model, options.against
    order = [(model, row) for model in models for row in range(ROWS * len(LANGUAGES))]
    Random(0).shuffle(order)

    if options.sheet.exists():
        with options.sheet.open(encoding="utf-8-sig", newline="") as file:
            counts = Counter(
                (model, line["kind"]) for (model, _), line in zip(order, csv.DictReader(file), strict=True)
            )
        print_table(
            ["Kind", *models], [[name, *(counts[model, kind] for model in models)] for kind, name in KINDS.items()]
        )
        return

    dev, translators = load_corpus(options.data)["dev"], {model: Translator(model) for model in models}
    with options.sheet.open("w", encoding="utf-8-sig", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(["source", "reference", "translation", "kind"])
        for model, row in order:
            source = dev[row][language := LANGUAGES[row // ROWS]]
            [result] = translators[model].translate([source], "eng", language)
            sheet.writerow([source, dev[row]["eng"], result.text, ""])


if __name__ == "__main__":
    main()
