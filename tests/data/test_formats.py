"""One corpus, saved in every format and in the ways that people save them."""

import csv
import datetime
import io
import json
import zipfile
from xml.sax.saxutils import escape

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

from salt_transformer import load_corpus
from salt_transformer.data.formats import package
from salt_transformer.data.formats import parquet as parquet_reader
from salt_transformer.limits import LONGEST_LINE
from salt_transformer.model.errors import UsageError

ROWS = [(f"Sentence {n}, then more; yes.", f"Ŋŋenda ly’omusana {n}.") for n in range(40)]
ROWS += [('She said "come".', '"Jjangu," bw\'atyo.'), ("Left out.", ""), ("a < b & c", "=1+1")]
ROWS += [(text, f"{text} lug") for text in ("NA", "null", "None", "007", "1e5")]


def rows_of(source, languages=None):
    corpus = load_corpus(source, languages)
    assert set(corpus["train"].column_names) == {"eng", "lug"}
    return sorted((row["eng"], row["lug"]) for split in corpus.values() for row in split)


def write_csv(path, lines, separator=",", encoding="utf-8", end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end).writerows(lines)
    path.write_bytes(text.getvalue().encode(encoding))
    return path


def write_excel(path, *sheets):
    workbook = openpyxl.Workbook()
    for lines in sheets:
        sheet = workbook.create_sheet()
        for line in lines:
            sheet.append(line)
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    workbook.save(path)
    return path


def write_tmx(path, rows, encoding="utf-8"):
    units = "".join(
        f'<tu><prop>x</prop><tuv xml:lang="EN-GB"><seg>{escape(eng)}</seg></tuv>'
        f'<tuv xml:lang="lg"><seg>{escape(lug)}</seg></tuv></tu>'
        for eng, lug in rows
    )
    start = f'<?xml version="1.0" encoding="{encoding}"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">'
    path.write_bytes(f"{start}<tmx><body>{units}</body></tmx>".encode(encoding))
    return path


def save_in_every_format(folder, rows):
    lines = [("English", "Luganda"), *rows]
    yield write_csv(folder / "a.csv", lines)
    yield write_csv(folder / "a.tsv", lines, "\t")
    yield write_excel(folder / "a.xlsx", lines)
    yield write_tmx(folder / "a.tmx", rows)
    yield write_tmx(folder / "b.tmx", rows, "utf-16")
    parquet.write_table(
        pyarrow.Table.from_pylist([{"translation": {"en": a, "lg": b}} for a, b in rows]), folder / "a.parquet"
    )
    yield folder / "a.parquet"
    (folder / "a.jsonl").write_text("".join(json.dumps({"eng": a, "lug": b}) + "\n" for a, b in rows))
    yield folder / "a.jsonl"
    (folder / "aligned").mkdir()
    for side, name in enumerate(["corpus.en", "corpus.lug.txt"]):
        (folder / "aligned" / name).write_bytes("".join(f"{row[side]}\r\n" for row in rows).encode("utf-8-sig"))
    yield folder / "aligned"


def test_every_format_gives_the_same_corpus_as_typed(tmp_path):
    for source in save_in_every_format(tmp_path, ROWS):
        assert rows_of(source) == sorted(ROWS), source


def test_a_sample_of_salt_in_every_format(tmp_path, salt_folder):
    rows = [(row["eng"], row["lug"]) for row in load_corpus(salt_folder)["dev"] if "\n" not in row["eng"] + row["lug"]]
    for source in save_in_every_format(tmp_path, rows):
        assert rows_of(source) == sorted(rows), source


HABITS = {
    "title": [("Clinic phrases",), (), ("Made on", "1 May"), ("English", "Luganda"), *ROWS],
    "empty rows": [(), ("", ""), ("English", "Luganda"), *ROWS[:5], ("", ""), (" ", ""), (), *ROWS[5:], ("", "")],
    "codes and an id": [("id", " LUGANDA ", "eng_Latn"), *((str(n), b, a) for n, (a, b) in enumerate(ROWS))],
    "a margin and notes": [("", "en", "lg", "Notes", ""), *(("", a, b, "check", "me") for a, b in ROWS)],
    "described": [("English (source)", "Luganda translation"), *ROWS],
    "pasted together": [("English", "Luganda"), *ROWS[:9], ("LUGANDA", "english"), *(r[::-1] for r in ROWS[9:])],
}


@pytest.mark.parametrize("habit", HABITS)
def test_a_spreadsheets_habits_change_nothing(tmp_path, habit):
    assert rows_of(write_excel(tmp_path / "A.XLSX", HABITS[habit])) == sorted(ROWS)
    for separator in ",;\t|":
        path = write_csv(tmp_path / "A.CSV", HABITS[habit], separator, "utf-8-sig", "\r\n")
        assert rows_of(path) == sorted(ROWS), separator


def test_without_a_header_the_languages_come_from_the_option_or_the_name(tmp_path):
    words = [("yes", "yee"), ("he", "en"), ("We speak English, Luganda, Acholi, and more", "x"), *ROWS]  # ISO codes
    assert rows_of(write_csv(tmp_path / "words.eng-lug.tsv", words, "\t")) == sorted(words)
    assert rows_of(write_csv(tmp_path / "words.csv", words, ";"), "eng,lug") == sorted(words)
    assert rows_of(write_csv(tmp_path / "a.lg-en.csv", [("source", "target"), *(r[::-1] for r in ROWS)])) == sorted(
        ROWS
    )
    with pytest.raises(UsageError, match="--languages"):
        load_corpus(write_csv(tmp_path / "rows.csv", ROWS))
    with pytest.raises(UsageError, match="says eng,lug, but --languages says eng,ach"):
        load_corpus(tmp_path / "words.eng-lug.tsv", "eng,ach")


def test_a_header_may_have_a_name_that_iso_639_lacks(tmp_path):
    path = write_csv(tmp_path / "a.csv", [("Oluganda", "English"), *(row[::-1] for row in ROWS)])
    assert rows_of(path, "eng,lug") == sorted(ROWS)


def test_side_files_and_unnamed_sets_beside_line_aligned_files_are_not_trained_on(tmp_path):
    for name in ("train.en", "train.lg", "train.ids", "newstest2019.en", "newstest2019.lg"):
        (tmp_path / name).write_text(f"{name}\n")
    assert rows_of(tmp_path) == [("train.en", "train.lg")]


def test_quotes_do_not_join_the_cells_of_a_tsv(tmp_path):
    (tmp_path / "a.tsv").write_text('eng\tlug\n"Come here\tJjangu wano"\n')
    assert rows_of(tmp_path / "a.tsv") == [('"Come here', 'Jjangu wano"')]


def test_each_file_of_a_folder_has_its_own_languages(tmp_path):
    write_csv(tmp_path / "train.eng-lug.tsv", [("Thanks", "Weebale")], "\t")
    write_csv(tmp_path / "dev.ach-eng.tsv", [("Apwoyo", "Thank you")], "\t")
    assert load_corpus(tmp_path)["dev"].to_list() == [{"eng": "Thank you", "lug": "", "ach": "Apwoyo"}]


@pytest.mark.parametrize("later", ["plain", 'closed at the end"', '"opened again'])
def test_a_quote_that_is_never_closed_swallows_no_row_of_a_tsv(tmp_path, later):
    rows = [("One", "Emu"), ('"Two', "Bbiri"), ("Three", "Ssatu"), (later, "Nnya"), ("Five", "Ttaano")]
    (tmp_path / "a.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in [("eng", "lug"), *rows]))
    assert rows_of(tmp_path / "a.tsv") == sorted(rows)


def test_rows_that_quotes_may_have_joined_in_a_csv_are_warned_of(tmp_path, caplog):
    (tmp_path / "a.csv").write_text('eng,lug\n"One,Emu\nTwo",Bbiri\n')
    load_corpus(tmp_path / "a.csv")
    assert "line 2: a quotation mark joins 2 lines" in caplog.text


@pytest.mark.parametrize("separator", ",\t")
def test_a_cell_may_hold_a_line_break(tmp_path, separator):
    rows = [("One\ntwo", "Emu\nbbiri"), *ROWS]
    assert rows_of(write_csv(tmp_path / "a.csv", [("eng", "lug"), *rows], separator)) == sorted(rows)


def test_line_aligned_files_do_not_slip(tmp_path):
    rows = [("a\u2028b", "c"), ("d", "e\x85f"), ("g\rh", "i"), ("", "j")]
    for side, language in enumerate(["eng", "lug"]):
        (tmp_path / f"all.{language}").write_bytes(("\n".join(row[side] for row in rows) + "\n\n" * side).encode())
    (tmp_path / "all.eng").write_bytes((tmp_path / "all.eng").read_bytes() + b"\n")
    assert rows_of(tmp_path) == sorted(rows)
    (tmp_path / "all.eng").write_text("a\nb\n")
    with pytest.raises(UsageError, match=r"all\.eng has 2, .*all\.lug has 5"):
        load_corpus(tmp_path)


def test_a_workbooks_sheets_are_merged_and_its_values_are_text(tmp_path, caplog):
    first = [("English", "Luganda"), (25000, 2.5), (datetime.date(2024, 3, 14), True), ("Lost", "#N/A")]
    path = write_excel(tmp_path / "a.xlsx", [("How to fill this in",)], first, [("lug", "eng"), ("Yee", "Yes")])
    assert rows_of(path) == [("2024-03-14", "TRUE"), ("25000", "2.5"), ("Lost", ""), ("Yes", "Yee")]
    assert "Skipping the sheet" in caplog.text


def test_a_translation_tools_markup_is_not_text(tmp_path):
    path = write_tmx(tmp_path / "a.tmx", [("Press X now", "Nyiga")])
    path.write_text(path.read_text().replace("X", "<bpt>&lt;b></bpt><hi>OK</hi><ept>&lt;/b></ept>"))
    assert rows_of(path) == [("Press OK now", "Nyiga")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "eng,lug\ncafé,kaawa\n".encode("cp1252"), "CSV UTF-8"),
        ("a.tsv", "eng\tlug\na\tb\n".encode("utf-16"), "CSV UTF-8"),
        ("a.tsv", "eng\tlug\na\tb\n".encode("utf-16-le"), "CSV UTF-8"),
        ("a.txt", "eng\tlug\na\tb\n".encode("utf-16"), "CSV UTF-8"),
        ("a.csv", b"eng,lug\nYes, sir,Yee\n", "line 2 has 3 cells"),
        ("a.csv", b'eng,lug\na,b\n"Yes,Yee\nNo,Nedda\n', "line 3: a quotation mark is not closed"),
        ("a.csv", b"eng,lug,lug\na,b,c\n", "second text in lug"),
        ("a.eng-lug.csv", b"Yes, sir;Yee\nNo, sir;Nedda\n", "a semicolon or a comma"),
        ("a.csv", b"eng,lug\n", "no rows"),
        ("a.csv", b"", "no rows"),
        ("a.tsv", b"eng\tlug\nGood\rmorning\tWasuze otya\n", "line 2 has a stray carriage return"),
        ("a.tmx", b'<!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx>&nbsp;</tmx>', "not well-formed"),
        ("a.xlsx", b"eng,lug\n", "not a workbook"),
        ("a.xls", b"", "Save it as .xlsx"),
        ("a.parquet", b"PAR1", "not a whole Parquet file"),
        ("a.tmx", b"<tmx><body><tu>", "not well-formed"),
        ("a.tmx", b'<!DOCTYPE tmx [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><tmx>&b;</tmx>', "entities"),
        ("a.tmx", b"<a>" * 1000, "nested more than 100"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UsageError, match=message):
        load_corpus(tmp_path / name)


@pytest.mark.parametrize(("name", "start"), [("a.csv", "eng,lug\n"), ("a.jsonl", ""), ("a.tmx", "<tmx>")])
def test_a_line_past_the_limit_is_refused(tmp_path, name, start):
    (tmp_path / name).write_text(start + "a" * (LONGEST_LINE + 1) + "</tmx>")
    with pytest.raises(UsageError, match="over 10,000,000 characters"):
        load_corpus(tmp_path / name)


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    *_, workbook, _, _, table, _, _ = save_in_every_format(tmp_path, ROWS)
    for reader, path in ((package, workbook), (parquet_reader, table)):
        monkeypatch.setattr(reader, "LARGEST_UNPACKED", 100)
        with pytest.raises(UsageError, match="over 0 MB"):
            load_corpus(path)


def test_a_workbook_with_entities_is_refused(tmp_path):
    with zipfile.ZipFile(write_excel(tmp_path / "a.xlsx", [("eng", "lug"), ("a", "b")]), "a") as archive:
        archive.writestr("xl/more.xml", '<!DOCTYPE a [<!ENTITY a "a">]><a/>')
    with pytest.raises(UsageError, match="entities"):
        load_corpus(tmp_path / "a.xlsx")


def test_tico_and_gatitos_load_whole(salt_folder):
    if not (extra := salt_folder.parent / "extra").is_dir():
        pytest.skip("there is no folder `extra` beside SALT")
    assert sum(load_corpus(extra / "tico19.eng-lug.tmx").num_rows.values()) == 3071
    for path in extra.glob("gatitos.*.tsv"):
        rows = [tuple(row.values()) for split in load_corpus(path).values() for row in split]
        assert sorted(rows) == sorted(tuple(line.split("\t")) for line in path.read_text("utf-8").splitlines())
