"""Read an Excel workbook."""

import logging
import warnings
import zlib
from collections.abc import Iterator, Sequence
from datetime import date, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import openpyxl
from openpyxl.utils.escape import unescape

from ...limits import LARGEST_UNPACKED
from ...model.errors import UsageError
from ..rows import Record
from .grid import HEAD, Line, filled, find_header, to_records
from .shown import show_number, show_time
from .xml_limits import check_xml

logger = logging.getLogger(__name__)

SUFFIXES = (".xlsx", ".xlsm")
_STRICT = b"purl.oclc.org/ooxml"  # the namespace of a variant in which openpyxl finds no sheets
_MOST_ROWS = 2**20  # Excel's own limit


def read_excel(path: Path, languages: Sequence[str]) -> Iterator[Record]:
    """Every visible sheet that has a header; or the only sheet, whether it has one or not."""
    try:
        _check_parts(path)
        with path.open("rb") as file:
            with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which we do not need
                workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            heads = {sheet: head for sheet in sheets if (head := list(islice(filled(_lines(path, sheet)), HEAD)))}
            tables = [sheet for sheet in heads if len(heads) == 1 or find_header(heads[sheet], languages) is not None]
            if heads and not tables:
                raise UsageError(f"{path} has several sheets, and none has a header that names two languages. Add one.")
            for sheet in heads:
                if sheet in tables:
                    yield from to_records(_lines(path, sheet), languages)
                else:
                    logger.warning("Skipping the sheet '%s' of %s: no header names two languages.", sheet.title, path)
    except UsageError:
        raise
    except (BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, RuntimeError, SyntaxError) as error:
        raise UsageError(
            f"{path} is not a workbook that can be read ({error}). Save it again as .xlsx, without a password."
        ) from error


def _check_parts(path: Path) -> None:
    with ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED:
            raise UsageError(f"{path} unpacks to over {LARGEST_UNPACKED // 10**6:,} MB. Save the sheet as CSV UTF-8.")
        for part in archive.infolist():
            if part.filename.lower().endswith((".xml", ".rels")) and part.file_size:
                with archive.open(part) as file:
                    check_xml(file, str(path))
        if _STRICT in archive.read("_rels/.rels"):
            raise UsageError(f'{path} is in Strict Open XML. In Excel, choose Save As, then "Excel Workbook (.xlsx)".')


def _lines(path: Path, sheet: Any) -> Iterator[Line]:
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
