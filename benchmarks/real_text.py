"""What users' habits cost on dev, where marks land, and whether time stays linear on hard lines.

python benchmarks/real_text.py --data SALT --extra EXTRA

EXTRA is a folder with GATITOS's gatitos.eng-lug.tsv and gatitos.eng-ach.tsv.
"""

import argparse
import re
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from random import Random
from statistics import fmean

from common import print_table
from sacrebleu import corpus_chrf

from salt_transformer import Translator, load_corpus

ADDED = re.compile(r"🙏|#StaySafe|\{name\}|250 ml|</?b>")


def inserted(item: str) -> Callable[[list[str], Random], None]:
    return lambda words, random: words.insert(random.randrange(len(words)), item)


def bold(words: list[str], random: Random) -> None:
    start = random.randrange(len(words))
    words[start] = f"<b>{words[start]}"
    words[min(start + random.randrange(3), len(words) - 1)] += "</b>"


def title_case(words: list[str], random: Random) -> None:
    words[:] = [word[0].upper() + word[1:] for word in words]


HABITS: dict[str, Callable[[list[str], Random], None]] = {
    "Plain": lambda words, random: None,
    "An emoji": inserted("🙏"),
    "A hashtag at the end": lambda words, random: words.append("#StaySafe"),
    "Bold": bold,
    "A placeholder": inserted("{name}"),
    "An amount": inserted("250 ml"),
    "Title Case": title_case,
}
HARD_LINES = {
    "Unclosed tags": "<b>rain ",
    "Opening angles": "<a b",
    "Symbols": "*🙏(",
    "Words with no stop": "rain fell ",
}


def habits(translator: Translator, dev: dict[str, list[str]], rows: int) -> None:
    directions = [pair for other in dev if other != "eng" for pair in (("eng", other), (other, "eng"))]
    table = []
    for name, habit in HABITS.items():
        random, scores = Random(0), []
        for source, target in directions:
            texts = [text.split() for text in dev[source][:rows]]
            for words in texts:
                habit(words, random)
            results = translator.translate([" ".join(words) for words in texts], target, source)
            scores.append(corpus_chrf([ADDED.sub("", result.text) for result in results], [dev[target][:rows]]).score)
        table.append([name, f"{fmean(scores):.1f}"])
    print_table(["The source", "chrF of the words"], table)


def landings(translator: Translator, dev: dict[str, list[str]], extra: Path) -> None:
    """A word is put in bold where the plain translation has its name, or its dictionary translation, just once."""
    table = []
    for language in ("lug", "ach"):
        pairs = [row for split in load_corpus(extra / f"gatitos.eng-{language}.tsv").values() for row in split]
        for source, target in ("eng", language), (language, "eng"):
            dictionary, cases = defaultdict(set), []
            for row in pairs:
                dictionary[row[source].lower()].add(row[target].lower())
            for text, plain in zip(dev[source], translator.translate(dev[source], target, source), strict=True):
                written = re.findall(r"[\w']+", plain.text.lower())
                for word in re.finditer(r"(?<![\w'’-])\w{4,}(?![\w'’-])", text):
                    wanted = dictionary[word[0].lower()] | ({word[0].lower()} if word[0].istitle() else set())
                    if len(found := [other for other in written if other in wanted]) == 1:
                        cases.append((f"{text[: word.start()]}<b>{word[0]}</b>{text[word.end() :]}", found[0]))
            results = translator.translate([text for text, _ in cases], target, source)
            held = [re.findall(r"[\w']+", re.search("<b>(.*)</b>", result.text)[1].lower()) for result in results]
            right = [(answer in words, len(words)) for (_, answer), words in zip(cases, held, strict=True)]
            shares = (fmean(has and size <= most for has, size in right) for most in (1, 2))
            table.append([f"{source}-{target}", len(cases), *(f"{share:.1%}" for share in shares)])
    print_table(["Direction", "Cases", "On that word alone", "With at most one more"], table)


def hard_lines(translator: Translator) -> None:
    table = []
    for name, unit in HARD_LINES.items():
        table.append([name])
        for size in (20_000, 200_000):
            started = time.perf_counter()
            translator.translate(f"Rain {unit * (size // len(unit))} fell", "lug", "eng")
            table[-1].append(f"{time.perf_counter() - started:.2f}")
    print_table(["A line of", "Seconds for 20,000 characters", "For 200,000"], table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--extra", type=Path, required=True)
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--rows", type=int, default=150, help="of dev, in each direction, for the habits")
    parser.add_argument("--beams", type=int)
    options = parser.parse_args()
    translator, dev = Translator(options.model, beams=options.beams), load_corpus(options.data)["dev"].to_dict()
    habits(translator, dev, options.rows)
    landings(translator, dev, options.extra)
    hard_lines(translator)


if __name__ == "__main__":
    main()
