"""The lines of a text file."""

from collections.abc import Iterator
from pathlib import Path

from ...limits import LONGEST_LINE
from ...model.errors import UsageError


def read_lines(path: Path, newline: str | None = None) -> Iterator[str]:
    """With their ends. `newline` is as for `open`."""
    not_text = (
        f'{path} is not UTF-8 text. Save it again with the encoding UTF-8 (in Excel, as "CSV UTF-8" or as a workbook).'
    )
    try:
        with path.open(encoding="utf-8-sig", newline=newline) as file:
            while line := file.readline(LONGEST_LINE + 1):
                if "\0" in line:
                    raise UsageError(not_text)
                if len(line) > LONGEST_LINE:
                    raise UsageError(f"{path} has a line of over {LONGEST_LINE:,} characters. Break it into lines.")
                yield line
    except UnicodeDecodeError as error:
        raise UsageError(not_text) from error
