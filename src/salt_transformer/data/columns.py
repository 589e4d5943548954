"""Find the language columns of a table, whatever file it came from."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..model.errors import UsageError
from .languages import drop_needless_scripts, find_language, without_script

Table = dict[str, list[str]]  # a column of cells for each language; "" where there is no translation
Record = tuple[str, Mapping[str, Any]]  # where a row is, for messages, and its cells by header

_NESTED_UNDER = ("text", "translation")
_SUFFIX = re.compile(r"[ _-](?:source[ _-])?text$")  # the Hub's SALT has lug_text and eng_source_text
# Everyday headers that are also some language's code or name. They count only when the user asks for that language.
_EVERYDAY = re.compile(
    r"(?i)(?:id|no|nr|sn|to|src|tgt|trg|idx|key|ref|row|num|seq|uid|sid|tag|url|doc|set|cat|len|age|sex"
    r"|tts|asr|wav|txt|raw|mt|ts|pos|qty|day|male|label)(?:[ _-].*)?|.*[ _-](?:id|no)"
)


def to_table(records: Iterable[Record], source: str, languages: Sequence[str] | None) -> Table:
    """Keep the columns that are languages, with their text as it was typed."""
    rows = [(place, _flatten(cells)) for place, cells in records]
    if not rows:
        raise UsageError(f"{source} has no rows. Give a file with a sentence and its translations in each row.")
    headers = list(dict.fromkeys(header for _, cells in rows for header in cells))
    if languages is None:
        columns = _recognise(headers)
    else:
        with_words = [header for header in headers if any(_has_words(cells.get(header)) for _, cells in rows)]
        columns = _assign(headers, with_words, languages, source)
    if len(set(columns.values())) < 2:
        raise UsageError(
            f"{source} needs two or more language columns, and its headers are: {', '.join(headers[:20])}. "
            "Name the columns by language (English, lug), or give their languages in order with --languages."
        )

    table: Table = {language: [] for language in columns.values()}
    for place, cells in rows:
        row: dict[str, str] = {}
        for header, language in columns.items():
            text = _text(cells.get(header), header, place)
            if text and row.setdefault(language, text) != text:
                raise UsageError(f"{place}: '{header}' is a second text in {language}. Rename or remove one.")
        if any(text.strip() for text in row.values()):
            for language, column in table.items():
                column.append(row.get(language, ""))
    return table


def _flatten(cells: Mapping[str, Any]) -> Mapping[str, Any]:
    return next((cells[key] for key in _NESTED_UNDER if isinstance(cells.get(key), Mapping)), cells)


def _has_words(cell: Any) -> bool:
    return isinstance(cell, str) and any(map(str.isalpha, cell))


def _text(cell: Any, header: str, place: str) -> str:
    if cell is not None and not isinstance(cell, str):
        raise UsageError(f"{place}: '{header}' holds a {type(cell).__name__}. Make it text, or leave it empty.")
    try:
        return (cell or "").encode().decode()
    except UnicodeEncodeError as error:
        raise UsageError(f"{place}: '{header}' holds half of a character (a lone surrogate). Retype it.") from error


def _language_of(header: str) -> str | None:
    return find_language(_SUFFIX.sub("", header.strip().casefold()))


def _recognise(headers: Sequence[str]) -> dict[str, str]:
    found = {h: code for h in headers if not _EVERYDAY.fullmatch(h.strip()) and (code := _language_of(h))}
    return dict(zip(found, drop_needless_scripts(list(found.values())), strict=True))


def _assign(headers: Sequence[str], with_words: Sequence[str], languages: Sequence[str], source: str) -> dict[str, str]:
    """Match `languages` to the headers that name them, and the rest, in order, to the other columns of words."""
    columns = {}
    recognised = _recognise(headers)
    for header in headers:
        code = _language_of(header) if header in recognised or header in with_words else None
        if code and (match := next((c for c in (code, without_script(code)) if c in languages), None)):
            columns[header] = match
    missing = [language for language in languages if language not in columns.values()]
    if not missing:
        return columns
    spare = [h for h in with_words if h not in columns and h not in recognised]
    spare = [header for header in spare if not re.search(r"(?i)(?:^|[ _-])id$", header)]
    if len(spare) != len(missing):
        raise UsageError(
            f"{source}: could not tell which columns are {', '.join(missing)}. Its headers are: "
            f"{', '.join(headers[:20])}. Name those columns by language, or correct --languages."
        )
    columns |= dict(zip(spare, missing, strict=True))
    return dict(sorted(columns.items(), key=lambda column: languages.index(column[1])))
