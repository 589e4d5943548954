"""CSV and TSV. Each row stays as it was written, and gains cells at its end."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..data.formats.delimited import find_layout
from ..limits import LONGEST_LINE
from ..model.errors import UsageError
from ..model.flow import Translation
from .columns import Cell, find_column, new_cells, new_headers
from .document import Document, Wanted, read_text

_FORMULA = re.compile(r"\s*[=+\-@](?![\d\s.,]*$)")  # a spreadsheet would run it


class Delimited(Document):
    is_one_text = False

    def __init__(self, path: Path, wanted: Wanted) -> None:
        self.wanted, (self.mark, text) = wanted, read_text(path)
        csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
        self.separator, _ = find_layout(path, [])
        self.lines, self.rows = self._records(path, text)
        [(self.header, self.place)] = find_column(str(path), [self.rows], wanted.column).values()
        self.width = max(map(len, self.rows[self.header :]))
        for number, row in enumerate(self.rows[self.header :], start=self.header + 1):
            if any(map(str.strip, row[len(self.rows[self.header]) :])):
                raise UsageError(f"{path}, row {number} has more cells than the header. Put its text in double quotes.")
        self.numbers = [at for at in range(self.header + 1, len(self.rows)) if "".join(self._cell(at)).strip()]
        self.segments = [self._cell(at)[0] for at in self.numbers]

    def _cell(self, number: int) -> list[str]:
        return self.rows[number][self.place : self.place + 1]

    def _records(self, path: Path, text: str, quoted: bool = True) -> tuple[list[str], list[list[str]]]:
        """Each row as it was written, and its cells."""
        lines, rows, taken = [], [], list[str]()

        def watched() -> Iterator[str]:
            for line in io.StringIO(text, newline=""):
                taken.append(line)
                yield line

        options = {"skipinitialspace": self.separator == ",", "strict": True}
        try:
            for row in csv.reader(watched(), delimiter=self.separator, quotechar='"' if quoted else None, **options):  # type: ignore[arg-type]
                lines.append("".join(taken))
                rows.append(row)
                taken.clear()
        except csv.Error as error:
            if quoted and self.separator == "\t":  # most programs never quote in TSV
                return self._records(path, text, quoted=False)
            raise UsageError(f"{path}, row {len(rows) + 1}: a quotation mark is not closed. Close it.") from error
        return lines, rows

    def translated(self, results: Sequence[Translation]) -> bytes:
        added = dict(zip(self.numbers, map(new_cells, results), strict=True))
        added[self.header] = new_headers(self._cell(self.header)[0], self.wanted)
        lines = self.lines[: self.header]
        for number, line in enumerate(self.lines[self.header :], start=self.header):
            body = line.rstrip("\r\n")
            cells = [*[""] * (self.width - len(self.rows[number])), *map(self._written, added.get(number, [""] * 3))]
            lines.append(self.separator.join([body, *cells]) + line[len(body) :] if body else line)
        return (self.mark + "".join(lines)).encode()

    def _written(self, cell: Cell) -> str:
        text = f"'{cell}" if _FORMULA.match(str(cell)) else str(cell)
        return '"' + text.replace('"', '""') + '"' if re.search(f'["\r\n{self.separator}]', text) else text
