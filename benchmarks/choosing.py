"""What choosing among the hypotheses gains on dev, and how well confidence ranks the translations.

python benchmarks/choosing.py --data SALT
"""

import argparse
from copy import copy
from math import nan
from statistics import fmean

from common import print_table
from sacrebleu import sentence_chrf
from scipy.stats import spearmanr

from salt_transformer import Translator, load_corpus
from salt_transformer.data.directions import available_directions, sentence_pairs
from salt_transformer.evaluation.scores import score_translations
from salt_transformer.model.confidence import DOUBTFUL
from salt_transformer.model.flow import Flow


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--all-directions", action="store_true", help="By default, those with English.")
    options = parser.parse_args()
    dev, engine = load_corpus(options.data)["dev"].to_dict(), Translator(options.model).engine
    pairs = {d: sentence_pairs(dev, d) for d in available_directions(dev) if options.all_directions or "eng" in d}
    references = [reference for rows in pairs.values() for _, reference in rows]
    flows = {"Greedy": Flow(engine, num_beams=1), "Beams": Flow(engine, choose=False)}
    if engine.wording:
        flows["Without wording"] = Flow(copy(engine))
        flows["Without wording"].engine.wording = None
    flows["The default"] = Flow(engine)

    scores, ranking = {}, []
    for name, flow in flows.items():
        results = [
            passage.whole()
            for (source, target), rows in pairs.items()
            for passage in flow.translate([text for text, _ in rows], target, source)
        ]
        scores[name] = score_translations([result.text for result in results], pairs)["directions"]
        chrfs = [sentence_chrf(result.text, [text]).score for result, text in zip(results, references, strict=True)]
        sureness = [result.confidence for result in results]
        doubtful, sure = ([f for f, c in zip(chrfs, sureness, strict=True) if (c < DOUBTFUL) == low] for low in (1, 0))
        means = (fmean(group or [nan]) for group in (sureness, chrfs, doubtful, sure))  # a weak model is never sure
        figures = (spearmanr(sureness, chrfs).statistic, *means)
        ranking.append([name, *(f"{figure:.2f}" for figure in figures), f"{len(doubtful) / len(chrfs):.0%}"])

    groups = {str(d): [d] for d in pairs}
    groups["Into English"], groups["Out of English"] = ([d for d in pairs if d[side] == "eng"] for side in (1, 0))
    groups |= {"Without English": [d for d in pairs if "eng" not in d]} if options.all_directions else {}

    def both(name: str, group: list) -> str:
        return " / ".join(f"{fmean(scores[name][str(d)][metric] for d in group):.2f}" for metric in ("bleu", "chrf"))

    print_table(["BLEU / chrF", *flows], [[title, *(both(n, group) for n in flows)] for title, group in groups.items()])
    headers = ["Search", "Spearman", "Mean confidence", "Mean chrF", "Of the doubtful", "Of the rest", "Doubtful"]
    print_table(headers, ranking)


if __name__ == "__main__":
    main()
