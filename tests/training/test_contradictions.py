"""People's pairs overrule a word that back-translation keeps misreading."""

from itertools import product

import pytest

from salt_transformer.training.preparing.contradictions import contradicted_links, uncontradicted

VERBS = {"buy": "gula", "sell": "tunda", "bring": "leeta", "see": "laba", "count": "bala"}
TIMES = {"today": "leero", "tomorrow": "enkya", "now": "kati", "again": "nate"}


def pairs(english, luganda):
    around = product(VERBS.items(), TIMES.items())
    return [(f"{do.title()} {english} {when}.", f"{kola} {luganda} {ddi}.") for (do, kola), (when, ddi) in around]


REAL = pairs("water", "amazzi") + pairs("beans", "ebijanjaalo")
RIGHT = pairs("water", "amazzi") + pairs("goats", "embuzi")  # people's pairs have no goats, and so can't object


@pytest.mark.parametrize(
    "misread",
    [("water", "embizzi"), ("flowers", "ebijanjaalo")],
    ids=["a known word is made of a new one", "a new word is made of a known one"],
)
def test_a_habit_that_people_never_share_is_left_out(misread):
    made = RIGHT + pairs(*misread) * 2
    assert contradicted_links(made, REAL) == {misread[0]: {misread[1]}}
    assert uncontradicted(made, REAL) == RIGHT


def test_a_second_translation_stays_if_people_use_it_at_times():
    made = RIGHT + pairs("water", "otuzzi") * 2
    assert uncontradicted(made, REAL + pairs("water", "otuzzi")[:2]) == made


@pytest.mark.parametrize("known", [0, 3])
def test_too_few_of_peoples_pairs_overrule_nothing(known):
    made = RIGHT + pairs("water", "embizzi") * 2
    assert uncontradicted(made, REAL[:known]) == made
    assert uncontradicted([], REAL[:known]) == []
