"""Between two languages other than English: dev chrF of going directly, and of going through English.

python benchmarks/routes.py --data SALT
"""

import argparse
from functools import cache
from statistics import fmean

from common import print_table
from sacrebleu import corpus_chrf

from salt_transformer import Translator, load_corpus
from salt_transformer.data.directions import available_directions, sentence_pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--rows", type=int, help="for each direction. By default, all.")
    options = parser.parse_args()
    dev, translator = load_corpus(options.data)["dev"].to_dict(), Translator(options.model)

    @cache  # one translation into English serves every target
    def translate(texts: tuple[str, ...], source: str, target: str) -> tuple[str, ...]:
        return tuple(result.text for result in translator.translate(texts, target, source))

    scores = {}
    for direction in available_directions(dev):
        source, target = direction
        if "eng" not in direction and str(direction) in translator.engine.abilities.directions:
            texts, references = zip(*sentence_pairs(dev, direction)[: options.rows], strict=True)
            routes = translate(texts, source, target), translate(translate(texts, source, "eng"), "eng", target)
            scores[str(direction)] = [corpus_chrf(found, [references]).score for found in routes]
    better = sum(direct > through for direct, through in scores.values())
    rows = [*scores.items(), ("Mean", map(fmean, zip(*scores.values(), strict=True)))]
    print_table(["chrF", "Directly", "Through English"], [[name, *(f"{s:.1f}" for s in row)] for name, row in rows])
    print(f"Going directly is better in {better} of {len(scores)} directions.")


if __name__ == "__main__":
    main()
