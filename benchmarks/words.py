"""The share of common words, held out of the word lists, that a model translates exactly.

    python training/gather.py SALT EXTRA all
    python benchmarks/words.py --data all/gatitos

Any translation that the list gives for a word counts, whatever its case. The words do occur in training's sentences.
"""

import argparse
from collections import defaultdict

from common import print_table

from salt_transformer import Translator, load_corpus
from salt_transformer.data.directions import available_directions, sentence_pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--model", default="bundled")
    options = parser.parse_args()
    test, translator, rows = load_corpus(options.data)["test"].to_dict(), Translator(options.model), []
    for direction in available_directions(test):
        accepted = defaultdict(set)
        for word, translation in sentence_pairs(test, direction):
            accepted[word].add(translation.casefold())
        found = [result.text for result in translator.translate(list(accepted), direction.target, direction.source)]
        right = sum(text.casefold() in answers for text, answers in zip(found, accepted.values(), strict=True))
        rows.append([str(direction), len(accepted), f"{right / len(accepted):.0%}"])
    print_table(["Direction", "Words", "Exact"], rows)


if __name__ == "__main__":
    main()
