"""Which column of a sheet to translate, and the columns that it gains."""

from collections.abc import Sequence

from ..data.formats.grid import HEAD
from ..data.languages import language_name
from ..model.errors import UsageError
from ..model.flow import Translation
from .document import Wanted

Grid = Sequence[Sequence[str]]
Cell = str | float


def find_column(name: str, sheets: Sequence[Grid], column: str | None) -> dict[int, tuple[int, int]]:
    """For each sheet that has the column: the row of its header, and its place."""
    headers = {number: _header_row(rows) for number, rows in enumerate(sheets) if any(map(any, rows))}
    if column is None:
        choices = list(dict.fromkeys(title for at, row in headers.items() for title in _text_columns(sheets[at], row)))
        if len(choices) != 1:
            problem = f"several columns of text: {', '.join(choices[:20])}" if choices else "no text under a header"
            raise UsageError(f"{name} has {problem}. Give the header of one as --column (in Python, column).")
        [column] = choices
    found = {}
    for number, likeliest in headers.items():
        for row in (likeliest, *range(min(HEAD, len(sheets[number])))):
            places = [at for at, cell in enumerate(sheets[number][row]) if _folded(cell) == _folded(column)]
            if len(places) > 1:
                raise UsageError(f"{name} has {len(places)} columns headed '{column}'. Rename all but one.")
            if places:
                found[number] = row, places[0]
                break
    if not found:
        titles = ", ".join(cell for at, row in headers.items() for cell in sheets[at][row][:20] if cell.strip())
        raise UsageError(f"{name} has no column '{column}'. Its headers are: {titles}.")
    return found


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _header_row(rows: Grid) -> int:
    """The first that is about as full as any, and so no title."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows[:HEAD]]
    return next(number for number, count in enumerate(filled) if count > max(filled) / 2 or not any(filled))


def _text_columns(rows: Grid, header: int) -> list[str]:
    """Those with words. If some have whole phrases, the others are names or codes."""
    words = {}
    for place, title in enumerate(rows[header]):
        cells = [row[place] for row in rows[header + 1 :] if row[place : place + 1] and row[place].strip()]
        counts = [sum(any(map(str.isalpha, word)) for word in cell.split()) for cell in cells[:1000]]
        if title.strip() and 2 * sum(map(bool, counts)) > len(counts):
            words[title.strip()] = sum(counts) / len(counts)
    return [title for title, mean in words.items() if mean > 1.5] or list(words)


def new_headers(title: str, wanted: Wanted) -> list[Cell]:
    return [f"{title.strip()} ({what})" for what in (language_name(wanted.target), "detected language", "confidence")]


def new_cells(result: Translation) -> list[Cell]:
    return [result.text, result.src_lang or "", round(result.confidence, 2)]
