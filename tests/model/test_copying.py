"""The bundled model on the seeded sentences of benchmarks/copying.py, whose names it has never seen."""

import runpy
from pathlib import Path

from salt_transformer.loading import load_translator
from salt_transformer.model.translator import search_settings

BENCHMARK = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "copying.py")


def test_figures_links_and_names_come_through_with_few_repairs(model_of_each_engine):
    cases = BENCHMARK["out_of_english"](["ach", "lgg", "lug", "nyn", "teo"])
    shares = BENCHMARK["measure"](load_translator(model_of_each_engine, "cpu"), cases)
    assert len(cases) == 300
    assert shares["literals"] == 1
    assert shares["names"] >= 0.9
    assert shares["repaired"] <= 0.05


def test_repeats_are_barred_only_beside_a_number_and_where_the_source_has_none(translate):
    def barred(sentence):
        return bool(search_settings(sentence, translate.tokenizer(sentence, tgt_lang="lug")["input_ids"]))

    assert barred("Auma planted 47 trees.")
    assert not barred("Auma planted many trees.")
    assert not barred("Call rooms 41, 42, 43 and 44.")
