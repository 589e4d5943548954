import csv
import io
import zipfile

import openpyxl
import pytest
from openpyxl.styles import Font
from pyxform.xls2xform import convert

from salt_transformer.model.errors import UsageError

ROWS = [["id", "Message", "phone"], ["007", 'Come, and say "yes".\nWe wait.', "+256700000111"], ["2", "", "0"]]
ROWS += [["3", "=Rain fell today", ""]]


def write_csv(path, rows, separator=",", end="\n", encoding="utf-8"):
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=end).writerows(rows)
    path.write_bytes(text.getvalue().encode(encoding))
    return path


def write_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        sheet["A1"].font = Font(bold=True)
    book.save(path)
    return path


def values(path, title, **options):
    return [list(row) for row in openpyxl.load_workbook(path, **options)[title].values]


@pytest.mark.parametrize("title", [[], [["Messages of May"], []]])
@pytest.mark.parametrize(
    ("separator", "end", "encoding"), [(",", "\n", "utf-8"), (";", "\r\n", "utf-8-sig"), ("\t", "\r\n", "utf-8")]
)
def test_a_csv_keeps_its_rows_and_gains_columns(rewrite, tmp_path, separator, end, encoding, title):
    path = write_csv(tmp_path / "in.csv", title + ROWS, separator, end, encoding)
    added = [[f"Message ({what})" for what in ("Luganda", "detected language", "confidence")]]
    added += [[ROWS[1][1].upper(), "eng", "0.5"], ["", "", ""], ["'=RAIN FELL TODAY", "eng", "0.5"]]
    expected = write_csv(tmp_path / "expected.csv", title + [*map(list.__add__, ROWS, added)], separator, end, encoding)
    assert rewrite(path).read_bytes() == rewrite(path, column=" MESSAGE").read_bytes() == expected.read_bytes()


def test_a_column_that_is_unclear_or_absent_gets_the_choices(rewrite, tmp_path):
    path = write_csv(tmp_path / "in.csv", [["Question", "Answer"], ["Who is ill?", "My child is."]])
    with pytest.raises(UsageError, match="several columns of text: Question, Answer"):
        rewrite(path)
    with pytest.raises(UsageError, match="no column 'Reply'.*Question, Answer"):
        rewrite(path, column="Reply")


@pytest.mark.parametrize("writer", ["openpyxl", "LibreOffice"])
def test_a_workbook_keeps_its_cells_formulas_and_other_parts(rewrite, by_libreoffice, tmp_path, writer):
    rows = [["n", "Message", "Twice"], [4, "Rain fell today.", "=A2*2"], [5, "We stayed in.", "=A3*2"]]
    path = write_workbook(tmp_path / "in.xlsx", Messages=rows, Other=[[1]])
    path = path if writer == "openpyxl" else by_libreoffice(path, "xlsx")
    output = rewrite(path, lambda text: f"={text}")
    for options in ({}, {"data_only": True}):
        assert [row[:3] for row in values(output, "Messages", **options)] == values(path, "Messages", **options)
    sheet = openpyxl.load_workbook(output)["Messages"]
    assert [cell.value for cell in sheet[2][3:]] == ["=Rain fell today.", "eng", 0.5]
    assert sheet["D2"].data_type == "s" and sheet["A1"].font.bold
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(output) as new:
        assert [name for name in old.namelist() if old.read(name) != new.read(name)] == ["xl/worksheets/sheet1.xml"]


@pytest.mark.parametrize("writer", ["openpyxl", "LibreOffice"])
def test_a_form_gains_a_language_that_pyxform_accepts(translator, by_libreoffice, tmp_path, writer):
    survey = [["type", "name", "label::English (en)", "hint::English (en)", "label::Luganda (lg)"]]
    survey += [["text", "who", "What is your name?", "Ask the teacher.", "Mine stays"]]
    survey += [["select_one yn", "ill", "Is ${who} at school?"]]
    choices = [["list_name", "name", "label::English (en)"], ["yn", "y", "The child is at school"]]
    path = write_workbook(tmp_path / "form.xlsx", survey=survey, choices=choices)
    path = path if writer == "openpyxl" else by_libreoffice(path, "xlsx")
    translator.translate_file(path, tmp_path / "out.xlsx", "Luganda")

    header, first, second = values(tmp_path / "out.xlsx", "survey")
    assert header == [*survey[0], "hint::Luganda (lg)"] and first[:5] == survey[1] and "musomesa" in first[5]
    assert second[4].count("${who}") == 1 and "somero" in second[4]
    assert values(tmp_path / "out.xlsx", "choices")[0][-1] == "label::Luganda (lg)"
    result = convert(tmp_path / "out.xlsx")
    assert 'lang="Luganda (lg)"' in result.xform and not [text for text in result.warnings if "missing" in text]
