"""Read an Excel workbook."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from ...model.errors import UsageError
from ..rows import Record
from .grid import HEAD, Line, filled, find_header, to_records
from .package import checked_package
from .shown import show_number, show_time

logger = logging.getLogger(__name__)

_MOST_ROWS = 2**20  # Excel's own limit


def read_excel(path: Path, languages: Sequence[str]) -> Iterator[Record]:
    """Every visible sheet that has a header; or the only sheet, whether it has one or not."""
    with visible_sheets(path) as sheets:
        heads = {sheet: head for sheet in sheets if (head := list(islice(filled(sheet_lines(path, sheet)), HEAD)))}
        tables = [sheet for sheet in heads if len(heads) == 1 or find_header(heads[sheet], languages) is not None]
        if heads and not tables:
            raise UsageError(f"{path} has several sheets, and none has a header that names two languages. Add one.")
        for sheet in heads:
            if sheet in tables:
                yield from to_records(sheet_lines(path, sheet), languages)
            else:
                logger.warning("Skipping the sheet '%s' of %s: no header names two languages.", sheet.title, path)


@contextmanager
def visible_sheets(path: Path) -> Iterator[list[Any]]:
    """To read, with each formula's last value."""
    with checked_package(path, "workbook", ".xlsx"), path.open("rb") as file:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which we do not need
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
        yield [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]


def sheet_lines(path: Path, sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # some programs record too few rows
    for number, row in enumerate(islice(sheet.iter_rows(), _MOST_ROWS), start=1):
        yield f"{path}, sheet '{sheet.title}', row {number}", [_text(cell) for cell in row]


def _text(cell: Any) -> str:
    """What Excel turned into a number or a date, as the cell shows it. An error such as #N/A is no translation."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, (date, time, timedelta)):
        return show_time(value, cell.number_format)
    if isinstance(value, (int, float)):
        return show_number(value, cell.number_format)
    # An emoji may be stored as two escapes, each of half a character.
    return unescape(str(value)).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
