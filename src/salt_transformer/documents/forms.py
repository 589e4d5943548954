"""XLSForm, for KoboToolbox and ODK: a column such as `label::Luganda (lg)` beside each that people read."""

import re
from collections.abc import Sequence
from pathlib import Path

from ..data.languages import language_name, meanings, short_code
from ..model.errors import UsageError
from ..model.flow import Translation
from .columns import Cell
from .document import Document, Wanted
from .workbooks import Sheets, Workbook, read_sheets, with_cells

_READ_BY_PEOPLE = re.compile(
    r"(?i)(?P<kind>label|hint|guidance_hint|(?:constraint|required)[ _]message)"
    r"(?:\s*::?\s*(?P<language>(?P<name>.*?)(?:\s*\((?P<code>[\w-]+)\))?))?"
)


def open_workbook(path: Path, wanted: Wanted) -> Document:
    sheets = read_sheets(path)
    return (Form if wanted.column is None and _is_form(sheets) else Workbook)(path, wanted, sheets)


def _is_form(sheets: Sheets) -> bool:
    headers = (rows[0] for title, rows in sheets.items() if rows and _is(title, "survey"))
    return any({"type", "name"} <= {cell.strip().lower() for cell in header} for header in headers)


def _is(title: str, *names: str) -> bool:
    return title.strip().lower() in names


def _language(header: re.Match) -> str | None:
    codes = meanings(header["code"] or "") or meanings(header["name"] or "")
    return codes[0] if len(codes) == 1 else header["language"]


class Form(Document):
    def __init__(self, path: Path, wanted: Wanted, sheets: Sheets) -> None:
        self.path, self.segments = path, []
        self.places: list[tuple[str, int, int]] = []
        self.added: dict[str, dict[int, dict[int, Cell]]] = {}
        sheets = {title: rows for title, rows in sheets.items() if _is(title, "survey", "choices")}
        columns = {
            (title, at): header
            for title, rows in sheets.items()
            for at, cell in enumerate(rows[0] if rows else ())
            if (header := _READ_BY_PEOPLE.fullmatch(cell.strip()))
        }
        labels = {_language(header): header["language"] for header in columns.values()}
        label = labels.pop(wanted.target, None) or f"{language_name(wanted.target)} ({short_code(wanted.target)})"
        if not labels:
            raise UsageError(f"{path} is a form with no label in another language than {label}. Add a `label` column.")
        source = next((code for code in (wanted.source, "eng", None) if code in labels), next(iter(labels)))
        self.language = source
        for title, rows in sheets.items():
            kinds: dict[str, dict[str | None, int]] = {}
            for (sheet, at), header in columns.items():
                if sheet == title:
                    kinds.setdefault(header["kind"].lower(), {})[_language(header)] = at
            self._plan(title, rows, kinds, source, wanted.target, label)

    def _plan(
        self,
        title: str,
        rows: list[list[str]],
        kinds: dict[str, dict[str | None, int]],
        source: str | None,
        target: str,
        label: str,
    ) -> None:
        self.added[title], width = {0: {}}, max(map(len, rows), default=0)
        for kind, places in kinds.items():
            if (start := places.get(source, places.get(None))) is None:
                continue
            if (end := places.get(target)) is None:
                end, width = width, width + 1
                self.added[title][0][end] = f"{kind}::{label}"
            for number, row in enumerate(rows[1:], start=1):
                if "".join(row[start : start + 1]).strip() and not "".join(row[end : end + 1]).strip():
                    self.places.append((title, number, end))
                    self.segments.append(row[start])

    def translated(self, results: Sequence[Translation]) -> bytes:
        for (title, number, column), result in zip(self.places, results, strict=True):
            self.added[title].setdefault(number, {})[column] = result.text
        return with_cells(self.path, self.added)
