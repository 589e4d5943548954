"""The bundled model on the seeded sentences of benchmarks/copying.py, whose names it has never seen."""

import runpy
from pathlib import Path

from salt_transformer import Translator
from salt_transformer.model.sentence import Sentence

BENCHMARK = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "copying.py")


def test_figures_links_and_names_come_through_with_few_repairs(engine):
    cases = BENCHMARK["out_of_english"](["ach", "lgg", "lug", "nyn", "teo"])
    shares = BENCHMARK["measure"](Translator(engine=engine, device="cpu", beams=4), cases)
    assert len(cases) == 300
    assert shares["literals"] == 1
    assert shares["names"] >= 0.9
    assert shares["repaired"] <= 0.05


def test_repeats_are_barred_only_beside_a_number_and_where_the_source_has_none(translate):
    def barred(sentence):
        engine, used = translate.engine, []
        engine.search = lambda sources, count, barred, **settings: used.append(settings) or [[]]
        engine.translate([Sentence(sentence, target="lug").request()])
        return "no_repeat_ngram_size" in used[0]

    assert barred("Auma planted 47 trees.")
    assert not barred("Auma planted many trees.")
    assert not barred("Call rooms 41, 42, 43 and 44.")
