import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from salt_transformer.model.conventions import Conventions
from salt_transformer.model.segmentation import cut_to_fit, segment
from salt_transformer.model.sentence import Sentence


def hide_literals(text):
    return (sentence := Sentence(text)).seen, sentence.stand_ins.literals


def restored(translation, text):
    sentence = Sentence(text)
    return sentence.finish(sentence.words_of(translation), {})[0]


LITERALS = [
    *["7", "25,000", "25 000", "2.5", "1,250.75", "$40", "-5", "37.5°C", "80%", "5,000/=", "500mg", "14th", "½", "١٤"],
    *["9:30", "12/03/2026", "2026-03-12", "10–15", "B12", "H1N1", "#4", ".5", "*165*3#", "UG2020XB"],
    *["0700 000111", "0700-000-111", "+256 700 000 111", "+256 (0)700 000111", "(041) 4000111"],
    *["256 700 000111", "+33 1 23 45 67 89", "sunbird.ai", "who.int", "Example.ly/abc"],
    *[
        "https://example.org/a_b?c=1&d=%20#e",
        "http://example.org/wiki/Gulu_(city)",
        "www.example.org",
        "WWW.EXAMPLE.ORG",
    ],
    *["example.com", "clinic.example.or.ug/forms", "a.b+c@mail.example.org"],
    *["5 ml", "10 mg/kg", "39 °C", "45 €", "£ 45", "UGX 5,000", "7:30 pm", "9 o'clock", "3 March 2026", "2.14.x"],
    *["{name}", "{0}", "{{village}}", "${amount}", "%1$s", "%(count)d", "@farmers", "user_name", "`pip install`"],
]


@pytest.mark.parametrize("frame", ["See {} now", "See {}.", "{}, or not", "Is it {}?", "{}: see"])
def test_a_literal_is_found_whole_and_without_the_sentences_marks(frame):
    for literal in LITERALS:
        hidden, found = hide_literals(frame.format(literal))
        [(number, kept)] = found.items()
        assert (hidden, kept) == (frame.format(number), literal)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("In 2020 15 people came, e.g. at 9 a.m.", ["2020", "15", "9 a.m"]),
        ("A 14-year-old paid 5, 5 and 47, then 900.", ["14", "5", "5", "47", "900"]),
        ("0700 000 111/0772 000 222", ["0700 000 111", "0772 000 222"]),
        ("www.example.org—it is free; a@example.org,or call", ["www.example.org", "a@example.org"]),
        ("Under-5 children with COVID-19 get it 3times, says Chapter1", ["5", "19", "3", "1"]),
        ("It ended.Then he/she came @ home", []),
    ],
)
def test_neighbours_stay_apart(text, expected):
    assert list(hide_literals(text)[1].values()) == expected


@pytest.mark.parametrize(
    ("translation", "expected"),
    [
        ("b 14 a 47.", "b 14 a 25,000."),
        ("a 41 b 14.", "a 25,000 b 14."),
        ("a 14 b 14.", "a 14 b 25,000."),
        ("a 47 47 b 14 48.", "a 25,000 b 14."),
        ("a 47 b 2 c 14th COVID-19.", "a 25,000 b c 14th COVID."),
        ("a b c d 14.", "a 25,000 b c d 14."),
        ("a 47 b c.", "a 25,000 b c 14."),
        ("a47bcd 14", "a 25,000 bcd 14"),
    ],
)
def test_a_wrong_copy_is_mended(translation, expected):
    assert restored(translation, "Pay 25,000 shillings by 14.") == expected


def test_a_name_with_a_number_is_seen_as_typed_and_put_back_whole():
    hidden, found = hide_literals("Rain and COVID-19 came.")
    assert hidden == "Rain and COVID-19 came."
    assert restored("a b c d.", "Rain and COVID-19 came.") == "a b c COVID-19 d."


@given(st.lists(st.sampled_from([*LITERALS, "and", "the rain"]), min_size=1), st.text("ab 0147.,", max_size=30))
def test_every_literal_comes_back_whatever_the_model_writes(parts, translation):
    sentence = Sentence("; ".join(parts))
    found = sentence.stand_ins.literals
    assert list(found.values()) == [part for part in parts if part in LITERALS]
    found.update({number: f"<{place}>" for place, number in enumerate(found)})
    text, _ = sentence.finish(sentence.words_of(f"a {translation}"), {})
    assert sorted(re.findall(r"<\d+>", text)) == sorted(found.values())
    assert not re.search(r"\d", re.sub(r"<\d+>", "", text))


@given(st.text("aZ19.,:/@+-$() w½<>*_\"'[]{}🙏") | st.text())
def test_a_model_that_copies_loses_no_character(text):
    sentence = Sentence(f"an {text} end")
    assert Counter(restored(sentence.seen, sentence.text).lower()) >= Counter("".join(visible(sentence.text).split()))


def visible(text):
    return re.sub("[\u00ad\u200b\u2060\ufeff]", "", text.lower())


@pytest.mark.parametrize("literal", ["+256 700 000 111", "https://example.org/" + "a" * 200])
def test_a_long_sentence_is_not_cut_inside_a_literal(literal):
    for text in (f"Please call {literal} this week", f"Call:{literal}"):
        assert any(literal in piece.text for piece in cut_to_fit(text, lambda part, _: len(part) < 5, Conventions()))


def test_a_line_of_literals_is_not_translated():
    assert not any(piece.translate for piece in segment("www.example.org, a@example.org (5kg)"))
