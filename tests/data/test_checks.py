import pytest

from salt_transformer import load_corpus
from salt_transformer.data.checks import suspicions
from salt_transformer.data.directions import Direction, choose_directions
from salt_transformer.data.table import as_table

ENGLISH = [f"The farmers of village {n} planted the beans." for n in range(100)]
LUGANDA = [f"Abalimi ku kyalo {n} baasimba ebijanjaalo." for n in range(100)]


@pytest.mark.parametrize(
    ("eng", "lug", "expected"),
    [
        (ENGLISH, LUGANDA, []),
        (LUGANDA, ENGLISH, ["the English is in the column for lug"]),
        (ENGLISH[:90] + LUGANDA[90:], LUGANDA[:90] + ENGLISH[90:], ["swapped in 10% of rows, such as 'Abalimi"]),
        (ENGLISH, LUGANDA[:80] + [text.upper() for text in ENGLISH[80:]], ["untranslated: 20% of rows"]),
    ],
)
def test_swapped_and_untranslated_columns_are_noticed(eng, lug, expected):
    found = suspicions({"eng": eng, "lug": lug}, [Direction("eng", "lug"), Direction("lug", "eng")])
    assert all(part in message for part, message in zip(expected, found, strict=True))


def test_salt_raises_no_suspicion(salt_folder):
    table = as_table(load_corpus(salt_folder)["train"])
    assert list(suspicions(table, choose_directions(table, "all"))) == []
