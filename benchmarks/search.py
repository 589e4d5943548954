"""What the search's settings are worth: every mix of beam sizes, length penalties and lengths to cut sentences at.

    python benchmarks/search.py --data SALT --model MODEL --beams 1 4 8 --penalties 1.0 1.4 1.8

Scores are means over the directions with English. Each is the search's own best, with no choosing.
"""

import argparse
import re
from itertools import product
from typing import Any

from common import print_table
from datasets import concatenate_datasets

from salt_transformer import Translator, load_corpus
from salt_transformer.data.directions import available_directions, sentence_pairs
from salt_transformer.evaluation.scores import PairsByDirection, score_translations, translate_pairs
from salt_transformer.model.engine import BEAM_DEFAULTS


def long_words(text: str) -> set[str]:
    return set(re.findall("[A-Za-z]{4,}", text))


def trial(translator: Translator, pairs: PairsByDirection, **settings: Any) -> list[str]:
    """BLEU, chrF, length as a share of the references', and a count of source words kept that the references lack."""
    translator.flow.search = settings
    lines = translate_pairs(translator, pairs)
    mean = score_translations(lines, pairs)["mean"]
    rows = [row for direction in pairs for row in pairs[direction]]
    length = sum(map(len, lines)) / sum(len(reference) for _, reference in rows)
    untranslated = sum(
        len(long_words(source) & long_words(line) - long_words(reference))
        for (source, reference), line in zip(rows, lines, strict=True)
    )
    return [f"{mean['bleu']:.1f}", f"{mean['chrf']:.1f}", f"{length:.0%}", str(untranslated)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--languages")
    parser.add_argument("--split", choices=["dev", "all"], default="dev", help="all is for text never trained on")
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--beams", type=int, nargs="+", default=[4])
    parser.add_argument("--penalties", type=float, nargs="+", default=[BEAM_DEFAULTS["length_penalty"]])
    parser.add_argument("--cuts", type=int, nargs="+", help="values for the config's max_source_tokens")
    options = parser.parse_args()

    corpus = load_corpus(options.data, languages=options.languages)
    table = (concatenate_datasets(list(corpus.values())) if options.split == "all" else corpus["dev"]).to_dict()
    pairs = {d: sentence_pairs(table, d) for d in available_directions(table) if "eng" in d}
    translator = Translator(options.model, device="cpu")
    cuts = options.cuts or [translator.engine.max_source_tokens]
    # With one beam there are no rival translations for a penalty to choose among.
    searches = dict.fromkeys((n, penalty if n > 1 else 1.0) for n, penalty in product(options.beams, options.penalties))
    rows = []
    for cut, (beams, penalty) in product(cuts, searches):
        translator.engine.max_source_tokens = cut
        rows.append([cut, beams, penalty, *trial(translator, pairs, num_beams=beams, length_penalty=penalty)])
    print_table(["Cut past", "Beams", "Length penalty", "BLEU", "chrF", "Length", "Words left untranslated"], rows)


if __name__ == "__main__":
    main()
