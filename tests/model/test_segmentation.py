import pytest
from hypothesis import given
from hypothesis import strategies as st

from salt_transformer.model.conventions import Conventions
from salt_transformer.model.literals import LITERAL
from salt_transformer.model.segmentation import cut_to_fit, is_all_capitals, segment, statements


def pieces_of(text, limit=1000):
    def fits(part, stretch):
        return len(part) <= limit * stretch

    conventions = Conventions({"eng": {"joiners": ["because"], "negations": ["not"]}})
    whole = segment(text)
    return [p for piece in whole for p in (cut_to_fit(piece.text, fits, conventions) if piece.translate else [piece])]


def sentences(text, limit=1000):
    return [piece.text for piece in pieces_of(text, limit) if piece.translate]


@pytest.mark.parametrize(
    "expected",
    [
        ["Good morning, Okello.", "The clinic opens at nine.", "Bring your card."],
        ["Dr. Auma paid 2.5 million."],
        ["Mrs. J. Akello brought fruit, e.g. Mangoes.", "We ate them."],
        ['She said, "Come here!"', "Did he?", "'Ba emu ra."],
        ["Come at 9 a.m. on Monday, to room No. 5.", "So will I.", '"Good!" she said... and left.'],
        ["rain fell.", "did we stay in?", "we did"],
    ],
)
def test_sentences_are_found(expected):
    assert sentences(" ".join(expected)) == expected


def test_layout_is_not_translated():
    text = "# Title\r\n\r\n  - Wash hands.\n2) Boil water\tCool it\n...\n(a) Rest  \n1,000\n"
    assert sentences(text) == ["Title", "Wash hands.", "Boil water", "Cool it", "Rest"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Step 1: Boil it; cool it.", ["Step 1:", "Boil it;", "cool it."]),
        ("**Note:** come early", ["**Note:**", "come early"]),
        ("Note:Come early", ["Note:", "Come early"]),
        ("Malaria - what to do", ["Malaria", "what to do"]),
        ("It rained—we stayed.", ["It rained", "we stayed."]),
        ("Boys: 40, big girls: 25.", ["Boys: 40,", "big girls: 25."]),
        ("Name: ________ Age ......... Date__/__/____", ["Name:", "Age", "Date"]),
        ("Monday - maths - room 4", ["Monday", "maths", "room 4"]),
        ("Introduction ........ 3", ["Introduction"]),
    ],
)
def test_statements_and_fields_are_found(text, expected):
    assert [piece.text for piece in statements(text) if piece.translate] == expected


@pytest.mark.parametrize(
    "text",
    [
        "Time: 9:30",
        "Come at 8 am - 5 pm daily.",
        "A well-fed cow",
        'See <a style="a: b; c: d">this</a> &amp; that at https://example.org/a;b now',
        "I live in ______ with ______.",
        "______ Okello came",
    ],
)
def test_other_sentences_stay_whole(text):
    assert [piece.text for piece in statements(text)] == [text]


@given(st.text("abZ .,:;-—_…1*", max_size=60))
def test_statements_join_to_the_text_and_no_letter_is_in_a_gap(text):
    pieces = list(statements(text))
    assert "".join(piece.text for piece in pieces) == text
    assert not any(letter.isalpha() for piece in pieces if not piece.translate for letter in piece.text)


def test_a_long_sentence_is_cut_at_a_comma():
    text = "we planted beans, and then we all went home to rest"
    assert sentences(text, 40) == ["we planted beans,", "and then we all went home to rest"]


def test_a_long_sentence_is_cut_only_at_a_clause_and_never_at_a_negation():
    first, second = "young children must not drink this water", "because it can make them sick"
    assert sentences(f"{first} {second}", 30) == [first, second]
    assert sentences(first, 30) == [first]
    assert any("must not drink" in part for part in sentences(first, 12))


@given(st.text("abZ .,!?。-1)\t\n\r\u00a0\u2028'", max_size=80) | st.text(), st.integers(1, 30))
def test_pieces_fit_hold_no_line_end_and_join_to_the_text(text, limit):
    pieces = pieces_of(text, limit)
    assert "".join(piece.text for piece in pieces) == text
    for part in (piece.text for piece in pieces if piece.translate):
        assert len(part.splitlines()) == 1 and (len(part) <= 2.5 * limit or LITERAL.search(part))


def test_an_acronym_is_not_a_heading():
    texts = ["WHERE IS IT?", "I", "The UN met.", "我在UN工作。"]
    assert [is_all_capitals(text) for text in texts] == [True, False, False, False]
