"""Between two languages other than English: dev chrF of going directly, and of going through English.

python benchmarks/routes.py --data all/salt
"""

import argparse
from statistics import fmean

from common import print_table

from salt_transformer import Translator, load_corpus
from salt_transformer.data.directions import available_directions, sentence_pairs
from salt_transformer.evaluation.routes import score_routes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--rows", type=int, help="for each direction. By default, all.")
    options = parser.parse_args()
    dev = load_corpus(options.data)["dev"].to_dict()
    pairs = {way: sentence_pairs(dev, way)[: options.rows] for way in available_directions(dev)}
    scores = score_routes(Translator(options.model).engine, pairs)
    rows = [(str(way), [*routes, max(routes)]) for way, routes in scores.items()]
    rows.append(("Mean", list(map(fmean, zip(*(row for _, row in rows), strict=True)))))
    table = [[name, *(f"{score:.2f}" for score in row)] for name, row in rows]
    print_table(["chrF", "Directly", "Through English", "The better"], table)
    better = sum(direct >= through for direct, through in scores.values())
    print(f"Going directly is better in {better} of {len(scores)} directions.")


if __name__ == "__main__":
    main()
