"""Read JSON Lines."""

import json
from collections.abc import Iterator
from pathlib import Path

from ...model.errors import UsageError
from ..rows import Record
from .text import read_lines

SUFFIXES = (".jsonl", ".ndjson", ".json")
_EXAMPLE = 'Each line must be one object, such as {"eng": "Thank you.", "lug": "Weebale."}.'


def read_jsonl(path: Path) -> Iterator[Record]:
    """Line by line, so that an error has a line number and no cell is retyped as a number or a date."""
    for number, line in enumerate(read_lines(path), start=1):
        if line.strip():
            yield _parse(line, f"{path}, line {number}")


def _parse(line: str, place: str) -> Record:
    if line.lstrip().startswith("["):
        raise UsageError(f"{place} starts a JSON list. {_EXAMPLE} Remove the brackets and the commas between them.")
    try:
        # NaN is how Python writes a spreadsheet's empty cell.
        cells = json.loads(line, strict=False, parse_int=str, parse_float=str, parse_constant=lambda _: None)
    except (json.JSONDecodeError, RecursionError) as error:
        raise UsageError(f"{place} is not JSON ({getattr(error, 'msg', 'nested too deeply')}). {_EXAMPLE}") from error
    if not isinstance(cells, dict):
        raise UsageError(f"{place} is not a JSON object. {_EXAMPLE}")
    return place, cells
