"""Labels, clauses and the blanks of a form, through the bundled model."""

import pytest


def texts(translator, *sources):
    return [result.text for result in translator.translate(sources, "lug", "eng")]


@pytest.mark.parametrize(
    ("first", "gap", "second"),
    [
        ("Warning:", " ", "Do not drink this water."),
        ("Question 3:", " ", "How many children do you have?"),
        ("The rain was heavy;", " ", "the roads are closed."),
        ("Malaria", " – ", "How to protect your family"),
        ("Name", " ........... ", "Village"),
    ],
)
def test_each_side_is_translated_as_it_would_be_alone(translator, first, gap, second):
    whole, before, after = texts(translator, first + gap + second, first, second)
    assert whole.lower() == (before + gap + after).lower()


def test_a_line_of_a_list_keeps_its_own_end(translator):
    found = texts(translator, *(f"The rain was heavy{end}" for end in ",;:"))
    assert [text[-1] for text in found] == [*",;:"]


def test_a_name_beside_a_label_is_kept(translator):
    field, speech = texts(translator, "Name: Brenda Okello", "Okello: Where is the school?")
    assert field.endswith(": Brenda Okello") and not field.startswith("Name")
    assert speech.startswith("Okello: ")


def test_a_part_that_is_kept_as_a_name_gets_a_note(translator):
    [result] = translator.translate("Zorbil: two cups a day.", "lug", "eng")
    assert result.text.startswith("Zorbil: ") and any("Zorbil" in note for note in result.notes)


@pytest.mark.parametrize("blank", ["___", "________", "..........", "………", "__/__/____"])
def test_a_blank_comes_through_as_a_word_would(translator, blank):
    [result] = texts(translator, f"The cow eats {blank} every day.")
    assert blank in result.split()
