"""Corpora that are easy to misread. Each gives its pairs, or a message that shows what was found."""

import datetime
import zipfile

import openpyxl
import pytest

from salt_transformer import load_corpus
from salt_transformer.model.errors import UsageError

WORDS = [("water", "amazzi"), ("food", "emmere"), ("child", "omwana"), ("rain", "enkuba")]


def rows_of(source, languages=None):
    rows = (row for split in load_corpus(source, languages).values() for row in split)
    return sorted(({language: text for language, text in row.items() if text} for row in rows), key=str)


def pairs(words=WORDS, other="lug"):
    return sorted(({"eng": english, other: word} for english, word in words), key=str)


@pytest.fixture
def sheet(tmp_path):
    def write(*lines, name="sheet.csv"):
        (tmp_path / name).write_text("".join(",".join(line) + "\n" for line in lines), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "header", ["id,sourceLang,targetLang,sourceString,targetString", "n,src_lang,tgt_lang,Source,Translation"]
)
def test_languages_may_be_named_in_cells(sheet, write_jsonl, header):
    rows = [("7", "en", "lg_UG", *pair) for pair in WORDS[:3]] + [("8", "Luganda", "English", *WORDS[3][::-1])]
    assert rows_of(sheet([header], *rows)) == pairs()
    assert rows_of(write_jsonl(dict(zip(header.split(","), row, strict=True)) for row in rows)) == pairs()


def test_cells_that_name_languages_are_never_taken_for_the_header(sheet):
    with pytest.raises(UsageError, match="language columns"):
        load_corpus(sheet(("a", "b", "c", "d"), *(("en", "lg", *pair) for pair in WORDS)))


def test_a_second_block_is_read_in_its_own_languages(sheet):
    acholi = [("you", "in"), ("water", "pii")]
    names = [("English", "Olungereza"), ("Luganda", "Oluganda")]  # rows of a dictionary, and no headers
    path = sheet(("English", "Luganda"), *WORDS, *names, ("English", "Acholi"), *acholi)
    assert rows_of(path) == sorted(pairs(WORDS + names) + pairs(acholi, "ach"), key=str)
    with pytest.raises(UsageError, match="line 41 .English, Acholi. looks like a header"):
        load_corpus(sheet(*WORDS * 10, ("English", "Acholi"), *acholi, name="words.eng-lug.csv"))


@pytest.mark.parametrize(
    "named",
    [
        *("Lusoga:xog", "Rukiga:cgg", "Runyoro:nyo", "Rutooro:ttj", "Lumasaba:myx"),
        *("Kiswahili:swa", "Leb-Lango:laj", "Ma’di:mhi"),
    ],
)
def test_a_language_is_known_by_its_local_name(sheet, named):
    name, code = named.split(":")
    assert rows_of(sheet(("English", name), *WORDS)) == pairs(other=code)


@pytest.mark.parametrize(("name", "codes"), [("Lango", "laj lgo"), ("Madi", "mhi grg"), ("Tonga", "toi ton")])
def test_a_shared_name_gets_the_codes_to_choose_from(sheet, name, codes):
    path, codes = sheet(("English", name), *WORDS), codes.split()
    for languages in (None, f"eng,{name}"):
        with pytest.raises(UsageError, match="more than one language") as refusal:
            load_corpus(path, languages)
        assert all(code in str(refusal.value) for code in codes)
    assert rows_of(path, f"eng,{codes[0]}") == pairs(other=codes[0])


@pytest.mark.parametrize("languages", [("English", "Luganda"), ("eng", "lug"), ("en", "lg")])
def test_a_dictionarys_other_columns_are_left_out(sheet, languages, caplog):
    path = sheet((*languages, "Def", "Pl", "Sg", "Adj"), *((*pair, "a", "b", "c", "d") for pair in WORDS))
    assert rows_of(path) == pairs()
    assert "Def, Pl, Sg, Adj" in caplog.text
    assert load_corpus(path, "eng,pol")["train"].column_names == ["eng", "pol"]


def tmx(folder, *variants):
    unit = "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in variants)
    (folder / "a.tmx").write_text(f"<tmx><body><tu>{unit}</tu></body></tmx>")
    return folder / "a.tmx"


@pytest.mark.parametrize(("tag", "code"), [("es-419", "spa"), ("lgg-x-terego", "lgg"), ("ca", "cat"), ("id", "ind")])
def test_tmx_has_any_language_tag_and_its_line_breaks_part_words(tmp_path, tag, code):
    path = tmx(tmp_path, ("en", "Boil<ph>&lt;br/></ph>the water<ph/>."), (tag, "a <ph/>b"))
    assert rows_of(path) == [{"eng": "Boil the water.", code: "a b"}]


def test_each_regional_form_in_tmx_gets_a_row(tmp_path):
    path = tmx(tmp_path, ("en-US", "color"), ("en-GB", "colour"), ("en-AU", "colour"), ("lg", "langi"))
    assert rows_of(path) == pairs([("color", "langi"), ("colour", "langi")])


def workbook(folder, value, cell_format="General"):
    book = openpyxl.Workbook()
    book.active.append(["English", "Luganda"])
    book.active.append([value, "x"])
    book.active.append(["word", "y"])
    book.active["A2"].number_format = cell_format
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


@pytest.mark.parametrize(
    ("value", "cell_format", "shown"),
    [
        (25000, "#,##0", "25,000"),
        (1234.565, '"UGX "#,##0.00', "UGX 1,234.57"),
        (-5, "[$€-407]#,##0_);[Red]\\(#,##0\\)", "(5)"),
        (0.125, "0.0%", "12.5%"),
        (0.1 + 0.2, "General", "0.3"),
        (772123456, "0000\\-000000", "0772-123456"),
        (1.5, "# ?/?", "1 1/2"),
        (datetime.time(10, 30), "h:mm", "10:30"),
        (datetime.time(19, 5), "h:mm AM/PM", "7:05 PM"),
        (datetime.timedelta(hours=26, minutes=5), "[h]:mm", "26:05"),
        (datetime.date(2026, 3, 4), "d mmmm yyyy", "4 March 2026"),
        (datetime.date(2026, 3, 4), "dd/mm/yy;@", "04/03/26"),
        ("Thanks _xD83D__xDE00_", "General", "Thanks 😀"),
    ],
)
def test_a_workbooks_cell_is_read_as_it_is_shown(tmp_path, value, cell_format, shown):
    assert {"eng": shown, "lug": "x"} in rows_of(workbook(tmp_path, value, cell_format))


def test_strict_open_xml_and_packed_files_are_told_what_to_do(tmp_path):
    usual, strict = b"schemas.openxmlformats.org/officeDocument/2006", b"purl.oclc.org/ooxml/officeDocument"
    with zipfile.ZipFile(workbook(tmp_path, "a")) as old, zipfile.ZipFile(tmp_path / "strict.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(usual, strict))
    with pytest.raises(UsageError, match="Strict Open XML.*Save As"):
        load_corpus(tmp_path / "strict.xlsx")
    with pytest.raises(UsageError, match="Unpack it"):
        load_corpus((tmp_path / "a.xlsx").rename(tmp_path / "corpus.zip"))


def test_many_cells_with_line_breaks_get_one_warning(sheet, caplog):
    load_corpus(sheet(("eng", "lug"), *((f'"Yes, {n}\nsir"', "Yee") for n in range(51))))
    assert len([record for record in caplog.records if record.levelname == "WARNING"]) == 1
