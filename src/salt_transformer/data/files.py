"""Read one file, by the reader for its kind."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from ..model.errors import UsageError
from . import review_rows
from .columns import choose_columns, flatten, named_columns, row_of
from .formats import delimited, jsonl, tmx
from .headers import declared
from .languages import drop_needless_scripts, meanings
from .rows import CHUNK, Record, Rows, Survey

_WORKBOOKS = (".xlsx", ".xlsm")
SUFFIXES = (*delimited.SUFFIXES, *_WORKBOOKS, *jsonl.SUFFIXES, ".parquet", *tmx.SUFFIXES)
_PACKED = (".zip", ".gz", ".tgz", ".tar", ".bz2", ".xz", ".zst", ".7z", ".rar")
_PAIR = re.compile(r"(?:.*\.)?([^.-]+)-([^.-]+)")


def read_file(path: Path, languages: Sequence[str] | None) -> Iterator[Record]:
    """If neither `languages` nor the headers say what the columns are, a name such as `words.eng-lug.tsv` does."""
    in_name = _languages_in_name(path)
    records = map(flatten, filter(review_rows.counts, _read(path, languages or in_name)))
    head = list(islice(records, CHUNK))
    survey: Survey = {}
    if in_name and Rows(head, survey).count:
        named, is_jsonl = len(named_columns(survey)), path.suffix.lower() in jsonl.SUFFIXES
        if not languages and named < (1 if is_jsonl else 2):  # in JSON Lines, one language may be all there is
            columns = choose_columns(survey, in_name, str(path))
            rows = ((record[0], row_of(record, columns)) for record in chain(head, records))
            return ((place, {declared(code): text for code, text in row.items()}) for place, row in rows)
        if languages and list(languages) != in_name and not named and not is_jsonl:
            raise UsageError(
                f"The name of {path} says {','.join(in_name)}, but --languages says {','.join(languages)}. "
                "Rename it, or give --languages once for each --data."
            )
    return chain(head, records)


def _read(path: Path, languages: Sequence[str]) -> Iterator[Record]:
    suffix = path.suffix.lower()
    if suffix in delimited.SUFFIXES:
        return delimited.read_delimited(path, languages)
    if suffix in _WORKBOOKS:
        from .formats.excel import read_excel  # not at the top: its library, like Parquet's, is slow to import

        return read_excel(path, languages)
    if suffix in jsonl.SUFFIXES:
        return jsonl.read_jsonl(path)
    if suffix == ".parquet":
        from .formats.parquet import read_parquet

        return read_parquet(path)
    if suffix in tmx.SUFFIXES:
        return tmx.read_tmx(path)
    if suffix in _PACKED:
        raise UsageError(f"{path} is packed. Unpack it, and give the file or the folder that is inside.")
    raise UsageError(
        f"{path} is not a kind of file that can be read. Save it as .xlsx, .csv, .tsv, .jsonl, .parquet or .tmx. "
        "For line-aligned files, such as train.eng and train.lug, give their folder."
    )


def _languages_in_name(path: Path) -> list[str]:
    match = _PAIR.fullmatch(path.stem)
    codes = [found[0] for name in match.groups() if len(found := meanings(name)) == 1] if match else []
    # With no dot before it, `my-new.csv` would be Burmese and Newari.
    is_meant = "." in path.stem or "eng" in codes
    return drop_needless_scripts(codes) if len(set(codes)) == 2 and is_meant else []
