"""What stands in brackets, or between two dashes. The sentences are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from salt_transformer import Translator
from salt_transformer.model.asides import Asides
from salt_transformer.model.cutting import parts_to_draw


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Farmers (mostly women) grow beans (see page 4).", ["mostly women", "see page 4"]),
        ("Age (years): ____", ["years"]),
        ("Farmers – mostly women (60%) – grow beans.", ["mostly women (60%)"]),
        ("All children—even the youngest—must come!", ["even the youngest"]),
        ("Bring food (beans - not meat - or rice) today.", ["beans - not meat - or rice"]),
        ("The (children) are going to school.", []),
        ("(See the next page.)", []),
        ("Bring your child(ren), or call (0772) 123 456.", []),
        ("Read [this](https://example.org/a) and <b>come (early</b> today).", []),
        ("Monday - maths - room 4", []),
        ("Come from 5 - 10 or from 11 - 12.", []),
    ],
)
def test_they_are_found(text, expected):
    assert Asides(text).texts == expected


@given(st.lists(st.sampled_from(["rain", "of", "5", " ", " (", ")", " - ", "—", ".", "*", "\U000f0000"]), max_size=25))
def test_each_is_put_back_as_it_came(pieces):
    asides = Asides(text := "".join(pieces))
    assert asides.put_back(asides.rest, asides.texts) == text


@pytest.mark.parametrize(("opener", "closer"), [(" (", ") "), (" - ", " - "), ("—", "—")])
def test_the_sentence_is_as_without_it_and_it_is_as_alone(translator, opener, closer):
    texts = [f"The farmers{opener}the women{closer}need money.", "The farmers need money.", "the women"]
    whole, plain, alone = (result.text for result in translator.translate(texts, "lug", "eng"))
    subject, rest = plain.split(" ", 1)
    assert whole == subject + opener + alone.lower() + closer + rest


@pytest.mark.parametrize("aside", ["(WHO)", "(kg)", "(M/F)", "(500 mg)", "(Gulu)", "(SARS-CoV-2)"])
def test_an_acronym_a_unit_or_a_name_is_kept(translator, aside):
    whole, plain = translator.translate([f"The farmers need money {aside}.", "The farmers need money."], "lug", "eng")
    assert whole.text == f"{plain.text[:-1]} {aside}." and not whole.notes


def test_a_glossary_reaches_into_one_and_across_one(tmp_path):
    glossary = tmp_path / "terms.csv"
    glossary.write_text("eng,lug\nVHT,Ttiimu\nhealth centre (HC),Senta\n")
    texts = ["Ask the nurses (VHT) for help.", "Go to the health centre (HC) today."]
    inside, across = Translator(glossary=glossary).translate(texts, "lug", "eng")
    assert "(Ttiimu)" in inside.text and "Senta" in across.text


def test_a_picture_is_of_the_sentence_and_then_of_its_aside(translator):
    parts = parts_to_draw(translator.flow.engine, "Farmers (mostly women) grow beans.", "eng", "lug")
    assert [part.text for part in parts] == ["Farmers grow beans.", "mostly women"]
