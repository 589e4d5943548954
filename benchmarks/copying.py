"""Do figures, links and unseen names and terms come through a translation, and does careless typing cost anything?

    python benchmarks/copying.py [--data SALT] [--model MODEL] [--trained-on FILE ...]

The English sentences, and the names and terms, are model-written. With --data, dev sentences that hold a name are
added, in the other direction. The names and terms must not be in its train split, nor in the files of --trained-on.
"""

import argparse
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from sacrebleu import corpus_chrf

from salt_transformer import Translator, load_corpus

TEMPLATES = """\
{person} paid {amount} shillings for the goat.
Call {person} on {phone} if the child is sick.
The clinic in {place} treated {count} patients last week.
{person} was born in {place} in {year}.
The meeting in {place} will start at {time}.
Send your questions to {person} at {email}.
Parents in {place} can read the results at {link}.
{person} planted {count} trees near the school.
The price of maize in {place} rose by {percent}.
Doctor {person} said that the child should take {dose} every day.
The road to {place} is {decimal} kilometres long.
Pay {amount} shillings to {person} by {date}, or call {phone}.
We thank {person} for giving {count} books to the school.
The government built {count} schools in {place} district in {year}.
Ask {person} for help, or visit {link}.
About {percent} of the farmers in {place} grow beans.
{person} and {other} sold {count} cows at the market.
The bus leaves {place} at {time} and the ticket costs {amount} shillings.
My teacher, {person}, has worked here since {year}.
Write to {email} before {date} to get a job in {place}.""".splitlines()
PEOPLE = (
    *("Kamwine", "Ssebuufu", "Lamunu", "Komakech", "Imalingat", "Epodoi", "Ondoru", "Anguzu", "Kyarimpa"),
    *("Twinomujuni", "Wanjiru", "Njoroge", "Chinedu", "Folasade", "Thandiwe", "Mehmet", "Priyanka", "Giovanni"),
    *("Ingrid", "Kipchoge", "Bartholomew", "Henrietta", "Gwendolyn", "Xavier", "Takashi"),
)
PLACES = (
    *("Rubirizi", "Kitagwenda", "Namisindwa", "Butebo", "Nabilatuk", "Naivasha", "Kericho", "Mwanza"),
    *("Singida", "Ruhengeri", "Lilongwe", "Mzuzu", "Bolgatanga", "Sheffield", "Antwerp"),
)
# What a document in a Ugandan language spells as English does. Each takes the place of a name in dev's sentences.
UNSEEN = {
    "Names": PEOPLE + PLACES,
    "Acronyms": (
        *("KEMRI", "UEDCL", "MAAIF", "UNBS", "NITA-U", "GPRS", "PDF", "UMEME-YAKA", "MoES", "IFAD", "ICAO", "UPVC"),
        *("WiMAX", "SQL", "EUDR", "VPN", "RFID", "IGAD", "USSD", "NEMC"),
    ),
    "Terms": (
        *("carburettor", "spreadsheet", "glyphosate", "amortisation", "turbocharger", "hydroponics", "subpoena"),
        *("firmware", "trigonometry", "photodiode", "aflatoxin", "subwoofer", "escrow account", "circuit breaker"),
        *("potassium nitrate", "habeas corpus", "torque wrench", "lithium polymer", "bitumen emulsion", "inverter"),
    ),
}


class Case(NamedTuple):
    text: str
    target: str
    literals: list[str]
    names: list[str]


def invent_literals(random: Random) -> dict[str, str]:
    number, word = random.randint, random.choice(["health", "results", "farm-news", "help"])
    return {
        "amount": f"{number(2, 950) * 500:,}",
        "phone": random.choice(["0700 {:06}", "+256 700 {:06}", "0700{:06}"]).format(number(0, 999)),
        "count": str(random.choice([number(2, 9), number(10, 99), number(100, 999)])),
        "year": str(number(1950, 2030)),
        "time": f"{number(6, 18)}:{number(0, 3) * 15:02}",
        "date": f"{number(1, 28)}/{number(1, 12)}/{number(2020, 2030)}",
        "percent": f"{number(2, 95)}%",
        "dose": f"{number(1, 20) * 25}mg",
        "decimal": f"{number(1, 90)}.{number(1, 9)}",
        "email": f"{word}{number(1, 99)}@example.org",
        "link": random.choice(["https://example.org/{}?id={}", "www.example.com/{}/{}"]).format(word, number(1, 999)),
    }


def out_of_english(targets: list[str], seed: int = 0) -> list[Case]:
    """Each template three times for each target."""
    random, cases = Random(seed), []
    for template in TEMPLATES * 3:
        for target in targets:
            person, other = random.sample(PEOPLE, 2)
            literals, names = (
                invent_literals(random),
                {"person": person, "other": other, "place": random.choice(PLACES)},
            )
            used = [[value for key, value in kind.items() if f"{{{key}}}" in template] for kind in (literals, names)]
            cases.append(Case(template.format(**literals, **names), target, *used))
    return cases


def into_english(dev: dict[str, list[str]], names: Sequence[str], seed: int = 0) -> list[Case]:
    """A name that a sentence shares with its English gives way to a new one, and a literal follows in brackets."""
    random, cases = Random(seed), []
    for language in sorted(set(dev) - {"eng"}):
        for text, english in zip(dev[language], dev["eng"], strict=True):
            if shared := sorted(set(re.findall(r"(?<= )[A-Z][a-z]+\b", english)) & set(re.findall(r"\w+", text))):
                name, literal = random.choice(names), random.choice(list(invent_literals(random).values()))
                text = re.sub(rf"\b{shared[0]}\b", name, text)
                cases.append(Case(re.sub(r"[.?!]?$", rf" ({literal})\g<0>", text, count=1), "eng", [literal], [name]))
    return cases


def measure(translator: Translator, cases: list[Case]) -> dict[str, float]:
    """The shares of literals and of names that came through, and of sentences that the guard had to repair."""
    results = translator.translate([case.text for case in cases], tgt_lang=[case.target for case in cases])
    shares = {"repaired": sum(any(note.startswith("The model") for note in r.notes) for r in results) / len(cases)}
    for kind in ("literals", "names"):
        kept = [
            re.search(rf"(?<!\w){re.escape(item)}(?!\w)", result.text) is not None
            for case, result in zip(cases, results, strict=True)
            for item in getattr(case, kind)
        ]
        shares[kind] = sum(kept) / len(kept)
    return shares


def bare(text: str) -> str:
    return text.lower().rstrip(".?! ")


TYPINGS: dict[str, Callable[[str], str]] = {
    "As written": str,
    "Small letters, no final stop": bare,
    "Capitals, no final stop": lambda text: bare(text).upper(),
}


def typing_scores(translator: Translator, dev: dict[str, list[str]], rows: int) -> dict[str, float]:
    """chrF over the English directions together, with case and final stops disregarded."""
    others = sorted(set(dev) - {"eng"})
    directions = [pair for other in others for pair in (("eng", other), (other, "eng"))]
    sources, references = ([text for pair in directions for text in dev[pair[side]][:rows]] for side in (0, 1))
    targets = [target for _, target in directions for _ in dev[target][:rows]]
    scores = {}
    for name, typed in TYPINGS.items():
        results = translator.translate(list(map(typed, sources)), tgt_lang=targets)
        outputs = [bare(result.text) for result in results]
        scores[name] = corpus_chrf(outputs, [list(map(bare, references))]).score
    return scores


def check_unseen(texts: Sequence[str]) -> None:
    """A name counts even with a prefix on it. An acronym's few letters are inside other words by chance."""
    text = " ".join(texts).lower()
    words = f" {' '.join(re.findall(r'[a-z-]+', text))} "
    for kind, names in UNSEEN.items():
        if seen := [n for n in names if (n.lower() in text if kind == "Names" else f" {n.lower()} " in words)]:
            raise SystemExit(f"These are in the training data: {', '.join(seen)}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data")
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rows", type=int, default=200, help="of dev, for careless typing")
    parser.add_argument("--trained-on", type=Path, nargs="+", default=[])
    options = parser.parse_args()
    check_unseen([file.read_text(encoding="utf-8") for file in options.trained_on])
    translator = Translator(options.model)
    sets = {"Out of English": out_of_english(sorted(set(translator.languages) - {"eng"}), options.seed)}
    if options.data:
        corpus = load_corpus(options.data)
        check_unseen([text for column in corpus["train"].to_dict().values() for text in column if text])
        dev = corpus["dev"].to_dict()
        for kind, names in UNSEEN.items():
            sets[f"{kind}, into English"] = into_english(dev, names, options.seed)
    for name, cases in sets.items():
        shares = ", ".join(f"{kind} {share:.1%}" for kind, share in measure(translator, cases).items())
        print(f"{name}, {len(cases)} sentences: {shares}")
    if options.data and options.rows:
        for name, score in typing_scores(translator, dev, options.rows).items():
            print(f"{name}: chrF {score:.1f}")


if __name__ == "__main__":
    main()
