import pytest

from salt_transformer.data.directions import choose_directions
from salt_transformer.data.languages import find_language, parse_languages
from salt_transformer.model.errors import UsageError


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("lug", ["Luganda", "Ganda", "lg", " LUG "]),
        ("nyn", ["Runyankole", "Runyankore", "Nyankore"]),
        ("teo", ["Ateso", "Teso"]),
        ("swa", ["Swahili", "sw"]),
        ("eng", ["en-GB", "English"]),
        (None, ["lugg", "notes", "eng_target", ""]),
    ],
)
def test_names_and_codes(code, names):
    assert [find_language(name) for name in names] == [code] * len(names)


@pytest.mark.parametrize(
    ("names", "message"), [("eng,lugg", "'lugg'"), ("eng", "two or more"), ("en,eng", "different")]
)
def test_a_bad_list_is_refused(names, message):
    with pytest.raises(UsageError, match=message):
        parse_languages(names)


def test_directions_go_through_english_where_the_data_allows():
    table = {"eng": ["a", ""], "lug": ["b", "c"], "ach": ["d", ""], "xog": ["", "e"]}
    auto = {"eng-lug", "lug-eng", "eng-ach", "ach-eng", "lug-xog", "xog-lug"}
    assert set(map(str, choose_directions(table, "auto"))) == auto
    assert set(map(str, choose_directions(table, "all"))) == auto | {"lug-ach", "ach-lug"}
    with pytest.raises(UsageError, match="no pairs for eng-xog"):
        choose_directions(table, ["eng-xog"])
