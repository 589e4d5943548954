"""Find the language columns of a table, whatever file it came from."""

import logging
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..limits import LONGEST_LINE
from ..model.errors import UsageError
from .languages import drop_needless_scripts, find_language, without_script
from .rows import Record, Survey

logger = logging.getLogger(__name__)

Columns = dict[str, str]  # the language of each header that has one

_NESTED_UNDER = ("text", "translation")
_SUFFIX = re.compile(r"[ _-](?:source[ _-])?text$")  # the Hub's SALT has lug_text and eng_source_text
_IDENTIFIER = re.compile(r"(?i)(?:.*[ _-])?(?:id|no)")
# Everyday headers that are also some language's code or name. They count only when the user asks for that language.
_EVERYDAY = re.compile(
    r"(?i)(?:id|no|nr|sn|to|is|src|tgt|trg|idx|key|ref|row|num|seq|uid|sid|pid|tag|url|doc|set|cat|age|sex|tts|asr"
    r"|wav|txt|raw|mt|ts|pos|spk|seg|org|loc|ver|new|old|end|day|male|label)(?:[ _-].*)?"
)


def flatten(record: Record) -> Record:
    place, cells = record
    return place, next((cells[key] for key in _NESTED_UNDER if isinstance(cells.get(key), Mapping)), cells)


def header_language(header: str) -> str | None:
    everyday = _EVERYDAY.fullmatch(header.strip()) or _IDENTIFIER.fullmatch(header.strip())
    return None if everyday else _language_of(header)


def named_columns(survey: Survey) -> Columns:
    """The columns whose headers name a language, but for those that hold only numbers or yes and no."""
    found = {}
    for header, content in survey.items():
        only_figures = content.figures and not content.words and not content.other
        if not only_figures and (code := header_language(header)):
            found[header] = code
    return dict(zip(found, drop_needless_scripts(list(found.values())), strict=True))


def choose_columns(survey: Survey, languages: Sequence[str] | None, source: str, fewest: int = 2) -> Columns:
    """Match `languages` to the headers that name them, and the rest, in order, to the other columns of words."""
    named, headers = named_columns(survey), list(survey)
    listing = f"Its headers are: {', '.join(headers[:20])}."
    if languages is None:
        if len(set(named.values())) < fewest:
            needed = "two" if fewest > 1 else "one"
            raise UsageError(
                f"{source} needs {needed} or more language columns with words in them. {listing} "
                "Name the columns by language (English, lug), or give their languages in order with --languages."
            )
        if others := [header for header in headers if header not in named and survey[header].words]:
            logger.info("%s: not read as languages: %s.", source, ", ".join(others[:20]))
        return named

    columns, spare = {}, []
    for header in headers:
        if header not in named and not survey[header].words:
            continue
        code = _language_of(header) or ""
        if match := next((form for form in (code, without_script(code)) if form in languages), None):
            columns[header] = match
        elif header not in named and not _IDENTIFIER.fullmatch(header.strip()):
            spare.append(header)
    if missing := [language for language in languages if language not in columns.values()]:
        # Where the headers do name languages, another column of words is more likely a note than a translation.
        if len(spare) != len(missing) or len(named) > 1:
            raise UsageError(
                f"{source}: could not tell which columns are {', '.join(missing)}. {listing} "
                "Name those columns by language, or correct --languages."
            )
        for header, language in zip(spare, missing, strict=True):
            logger.warning("%s: reading '%s' as %s.", source, header, language)
            columns[header] = language
    return {header: columns[header] for header in headers if header in columns}


def row_of(record: Record, columns: Columns) -> dict[str, str]:
    """The text of each language, as it was typed."""
    place, cells = record
    row: dict[str, str] = {}
    for header, language in columns.items():
        text = _text(cells.get(header), header, place)
        if text and row.setdefault(language, text) != text:
            raise UsageError(f"{place}: '{header}' is a second text in {language}. Rename or remove one.")
    return row


def _language_of(header: str) -> str | None:
    return find_language(_SUFFIX.sub("", header.strip().casefold()))


def _text(cell: Any, header: str, place: str) -> str:
    if cell is not None and not isinstance(cell, str):
        raise UsageError(f"{place}: '{header}' holds a {type(cell).__name__}. Make it text, or leave it empty.")
    if len(cell or "") > LONGEST_LINE:
        raise UsageError(f"{place}: '{header}' has over {LONGEST_LINE:,} characters. Put one sentence in each row.")
    try:
        return (cell or "").encode().decode()
    except UnicodeEncodeError as error:
        raise UsageError(f"{place}: '{header}' holds half of a character (a lone surrogate). Retype it.") from error
