import pytest
from hypothesis import given
from hypothesis import strategies as st

from salt_transformer.model.segmentation import is_all_capitals, segment


def sentences(text, fits=lambda _: True):
    return [piece.text for piece in segment(text, fits) if piece.translate]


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


def test_a_long_sentence_is_cut_at_a_comma():
    text = "we planted beans, and then we all went home to rest"
    assert sentences(text, lambda part: len(part) < 40) == ["we planted beans,", "and then we all went home to rest"]


@given(st.text("abZ .,!?。-1)\t\n\r\u00a0\u2028'", max_size=80) | st.text(), st.integers(1, 30))
def test_pieces_fit_hold_no_line_end_and_join_to_the_text(text, limit):
    pieces = segment(text, lambda part: len(part) <= limit)
    assert "".join(piece.text for piece in pieces) == text
    assert all(len(piece.text) <= limit and len(piece.text.splitlines()) == 1 for piece in pieces if piece.translate)


def test_an_acronym_is_not_a_heading():
    texts = ["WHERE IS IT?", "I", "The UN met.", "我在UN工作。"]
    assert [is_all_capitals(text) for text in texts] == [True, False, False, False]
