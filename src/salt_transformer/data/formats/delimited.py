"""Read CSV and TSV."""

import csv
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from ...limits import LONGEST_LINE
from ...model.errors import UsageError
from ..rows import Record
from .grid import HEAD, Line, filled, find_header, to_records
from .text import read_lines

logger = logging.getLogger(__name__)

SUFFIXES = (".csv", ".tsv", ".tab")
_SEPARATORS = {"\t": "a tab", ";": "a semicolon", ",": "a comma", "|": "a bar"}


class _BadQuotes(UsageError):
    pass


def read_delimited(path: Path, languages: Sequence[str]) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    separator, width = find_layout(path, languages)
    quoted = separator != "\t" or _is_quoted(path, width)
    return to_records(_lines(path, separator, width, quoted), languages)


def find_layout(path: Path, languages: Sequence[str]) -> tuple[str, int]:
    """The separator, and the cells in a row: those of the header, or else those that the most rows agree on."""
    text = list(islice((line for line in read_lines(path, newline="") if line.strip()), 10 * HEAD))
    agreement: dict[tuple[str, int], float] = {}
    doubtful = []
    tabs = [line.count("\t") for line in text if "\t" in line] if path.suffix.lower() != ".csv" else []
    for separator in "\t" if tabs else _SEPARATORS:
        try:
            head = list(filled(("", cells) for cells in csv.reader(text, delimiter=separator)))
        except csv.Error:
            continue
        if (index := find_header(head[:HEAD], languages)) is not None:
            if 2 * sum(len(cells) > 1 for _, cells in head[index:]) >= len(head) - index:
                return separator, len(head[index][1])
            doubtful.append((separator, len(head[index][1])))  # it may be a sentence that lists languages
        elif widths := Counter(len(cells) for _, cells in head if len(cells) > 1):
            [(width, rows)] = widths.most_common(1)
            agreement[separator, width] = rows / len(head)
    if tabs and not doubtful:
        return "\t", Counter(tabs).most_common(1)[0][0] + 1
    best = [layout for layout, share in agreement.items() if share == max(agreement.values()) and share > 0.5]
    if len(best) > 1 and best[0][0] != "\t":
        choices = " or ".join(_SEPARATORS[separator] for separator, _ in best)
        raise UsageError(f"{path}: the separator could be {choices}. Add a header row that names the languages.")
    return [*best, *doubtful, ("," if path.suffix.lower() == ".csv" else "\t", 1)][0]


def _is_quoted(path: Path, width: int) -> bool:
    """A spreadsheet quotes some cells of a TSV file. Most other programs never do, and then a `"` is only text."""
    try:
        for _ in _lines(path, "\t", width, quoted=True):
            pass
    except _BadQuotes as error:
        logger.warning(
            "%s Reading each line as one row, with its quotation marks as text.", error.args[0].split("\n")[0]
        )
        return False
    return True


def _lines(path: Path, separator: str, width: int, quoted: bool) -> Iterator[Line]:
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    spaced = separator == ","  # `a, "b, c"`, as people type it
    ends: list[str] = []  # of the first line, and of the latest

    def lines() -> Iterator[str]:
        for line in read_lines(path, newline=""):
            ends[1:] = line[-1]
            yield line

    reader = csv.reader(lines(), delimiter=separator, quoting=quoting, skipinitialspace=spaced, strict=True)
    remedy = '\nClose it, write a quotation mark inside a quoted cell as "", or save the sheet as .xlsx.'
    start, joined = 1, []
    try:
        for cells in reader:
            place, spans = f"{path}, line {start}", reader.line_num - start + 1
            too_wide = any(map(str.strip, cells[width:]))
            if spans > 1 and (too_wide or _looks_like_rows(cells, separator, width)):
                problem = f"{place}: a quotation mark joins {spans} lines that look like separate rows."
                if separator == "\t" or too_wide:
                    raise _BadQuotes(problem + remedy)
                joined.append(problem)
            if separator == "\t" and len(cells) < width and any("\t" in cell for cell in cells):
                raise _BadQuotes(f"{place}: a quotation mark joins two cells.{remedy}")
            if ends[0] == "\n" and ends[-1] == "\r":
                raise UsageError(f"{place} has a stray carriage return, which would split its row. Remove it.")
            if too_wide and (start > HEAD or sum(map(bool, cells)) > 1):
                raise UsageError(
                    f"{place} has {len(cells)} cells, where a row has {width}. "
                    f"If a cell holds {_SEPARATORS[separator]}, put it in double quotes, or save the sheet as .xlsx."
                )
            if not quoted and len(cells) < width and "".join(cells).count('"') % 2:
                raise UsageError(f"{place} may be part of a quoted cell, but other quotes are not closed.{remedy}")
            yield place, cells
            start = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise UsageError(f"{path}, line {start}: a cell has over {LONGEST_LINE:,} characters.{remedy}") from error
        raise _BadQuotes(
            f"{path}, line {start}: a quotation mark is not closed where its cell ends.{remedy}"
        ) from error
    if joined:
        logger.warning("%s Check that they are one. Rows like it: %d.", joined[0], len(joined))


def _looks_like_rows(cells: list[str], separator: str, width: int) -> bool:
    if separator == "\t":  # nobody types a tab into a cell
        return any("\t" in cell and len(cell.splitlines()) > 1 for cell in cells)
    return width > 1 and all(line.count(separator) >= width - 1 for line in separator.join(cells).splitlines() if line)
