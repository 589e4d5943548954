"""Excel. Cells are added to the file's own XML, since saving with openpyxl would lose shapes and formulas' values."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from lxml import etree
from openpyxl.utils import column_index_from_string, get_column_letter

from ..data.formats.excel import sheet_lines, visible_sheets
from ..model.flow import Translation
from .columns import Cell, find_column, new_cells, new_headers
from .document import Document, Wanted
from .packages import SPACE, parse, with_parts

S = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
Sheets = dict[str, list[list[str]]]
Added = Mapping[str, Mapping[int, Mapping[int, Cell]]]  # by sheet, row and column, each counted from 0


def read_sheets(path: Path) -> Sheets:
    with visible_sheets(path) as sheets:
        return {sheet.title: [cells for _, cells in sheet_lines(path, sheet)] for sheet in sheets}


class Workbook(Document):
    is_one_text = False

    def __init__(self, path: Path, wanted: Wanted, sheets: Sheets) -> None:
        self.path, self.wanted, self.sheets = path, wanted, sheets
        titles = list(self.sheets)
        found = find_column(str(path), list(self.sheets.values()), wanted.column)
        self.columns = {titles[number]: place for number, place in found.items()}
        cells = {
            (title, number): row[place]
            for title, (header, place) in self.columns.items()
            for number, row in enumerate(self.sheets[title])
            if number > header and "".join(row[place : place + 1]).strip()
        }
        self.places, self.segments = list(cells), list(cells.values())

    def translated(self, results: Sequence[Translation]) -> bytes:
        rows = dict(zip(self.places, map(new_cells, results), strict=True))
        for title, (header, place) in self.columns.items():
            rows[title, header] = new_headers(self.sheets[title][header][place], self.wanted)
        added: dict[str, dict[int, dict[int, Cell]]] = {title: {} for title in self.columns}
        starts = {title: max(map(len, self.sheets[title])) for title in self.columns}
        for (title, number), cells in rows.items():
            added[title][number] = dict(enumerate(cells, start=starts[title]))
        return with_cells(self.path, added)


def with_cells(path: Path, added: Added) -> bytes:
    """Each goes in a row that the sheet already has."""
    with ZipFile(path) as archive:
        targets = {link.get("Id"): link.get("Target") for link in parse(archive, "xl/_rels/workbook.xml.rels")}
        parts = {
            sheet.get("name"): posixpath.normpath(posixpath.join("/xl", targets[sheet.get(_ID)]))[1:]
            for sheet in parse(archive, "xl/workbook.xml").iter(S + "sheet")
        }
        roots = {parts[title]: parse(archive, parts[title]) for title in added}
    for title, rows in added.items():
        root, number = roots[parts[title]], 0
        for row in root.iterfind(f"{S}sheetData/{S}row"):
            number = int(row.get("r", number + 1))
            if cells := rows.get(number - 1):
                _add_cells(row, number, cells)
        for dimension in root.iterfind(S + "dimension"):
            last = max([_column(dimension.get("ref").split(":")[-1]), *(at + 1 for row in rows.values() for at in row)])
            dimension.set("ref", f"A1:{get_column_letter(last)}{number}")
    return with_parts(path, roots)


def _column(reference: str) -> int:
    return column_index_from_string(reference.rstrip("0123456789"))


def _add_cells(row: Any, number: int, cells: Mapping[int, Cell]) -> None:
    """Text is stored as text, whatever it starts with."""
    row.attrib.pop("spans", None)
    there, column = {}, 0
    for cell in row.iterfind(S + "c"):
        there[column := _column(cell.get("r")) if cell.get("r") else column + 1] = cell
    for place, value in cells.items():
        cell = etree.Element(S + "c", r=f"{get_column_letter(place + 1)}{number}")
        if isinstance(value, str):
            cell.set("t", "inlineStr")
            text = re.sub("[\0-\x08\x0b\x0c\x0e-\x1f]", "", value)
            etree.SubElement(etree.SubElement(cell, S + "is"), S + "t", {SPACE: "preserve"}).text = text
        else:
            etree.SubElement(cell, S + "v").text = str(value)
        if (empty := there.get(place + 1)) is not None:
            cell.attrib.update({"s": empty.get("s")} if empty.get("s") else {})
            row.replace(empty, cell)
        else:
            row.insert(sum(at <= place for at in there), cell)
        there[place + 1] = cell
