"""The memory, the glossary and the review sheet. The Luganda is model-written, or invented."""

import openpyxl
import pytest

from salt_transformer import Translator

MEMORY = [
    {"eng": "Boil the water.", "lug": "An older one."},
    {"eng": "Boil the water.", "lug": "Fumba amazzi."},
    {"eng": "Give 5 ml every 8 hours.", "lug": "Wa 5 ml buli ssaawa 8."},
    {"eng": "Take 2 tablets.", "lug": "Mira empeke bbiri."},
    {"eng": "Take 3 pills for 3 days.", "lug": "Mira empeke 3 okumala ennaku 3."},
    {"eng": "Rain fell. We stayed in.", "lug": "Enkuba yatonnya. Twasigala munda."},
]
TERMS = [{"eng": "health", "lug": "zzobulamu"}, {"eng": "health centre", "lug": "ekifo kyazz"}]
TERMS += [{"eng": "children", "lug": "bazzukulu"}, {"eng": "COVID-19", "lug": "kolona"}]


def texts(translator, *sentences, target="lug"):
    return [result.text for result in translator.translate(sentences, target)]


def test_a_stored_sentence_gets_the_persons_translation(write_jsonl):
    translator = Translator(memory=write_jsonl(MEMORY))
    assert texts(translator, "BOIL  the water.", "- We stayed in.") == ["Fumba amazzi.", "- Twasigala munda."]
    assert texts(translator, "Boil the <b>water</b>.") == ["Fumba <b>amazzi</b>."]
    assert texts(translator, "Fumba amazzi.", target="eng") == ["Boil the water."]


def test_a_stored_dose_never_replaces_a_new_one(write_jsonl, translator):
    remembering = Translator(memory=write_jsonl(MEMORY))
    assert texts(remembering, "Give 8 ml every 5 hours.") == ["Wa 8 ml buli ssaawa 5."]
    others = "Take 4 tablets.", "Take 2 pills for 3 days.", "Give 5 mg every 8 hours."
    assert texts(remembering, *others) == texts(translator, *others)


def test_a_term_gets_its_translation_and_the_rest_is_as_without_it(write_jsonl, translator):
    with_terms = Translator(glossary=write_jsonl(TERMS))
    [plain] = texts(translator, "The children are going to school.")
    [bold] = texts(with_terms, "The <b>children</b> are going to school.")
    assert bold == plain.replace("Abaana", "<b>Bazzukulu</b>")
    longest, both, alone = texts(with_terms, "We went to the Health Centre.", "COVID-19 kills CHILDREN.", "Health")
    assert "ekifo kyazz" in longest and "zzobulamu" not in longest and alone == "zzobulamu"
    assert "kolona" in both.lower() and "bazzukulu" in both.lower() and "19" not in both


@pytest.mark.parametrize("start", ["=", "+"])
def test_the_review_sheet_shows_a_close_match_and_a_time_and_holds_no_formula(write_jsonl, tmp_path, start):
    (tmp_path / "in.txt").write_text(f"Boil the waters.\n{start}Come at 7:30 pm.\n")
    Translator(memory=write_jsonl(MEMORY)).translate_file(
        tmp_path / "in.txt", tmp_path / "out.txt", "lug", review=tmp_path / "review.xlsx"
    )
    sheet = openpyxl.load_workbook(tmp_path / "review.xlsx").active
    rows = {row[0]: row for row in sheet.values}
    assert "Fumba amazzi." in rows["Boil the waters."][6] != rows["Boil the waters."][1]
    assert "It has a time." in rows[f"{start}Come at 7:30 pm."][5]
    assert "f" not in {cell.data_type for row in sheet for cell in row}
