"""Find the language columns of a table, whatever file it came from."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..limits import LONGEST_LINE
from ..model.errors import UsageError
from .headers import IDENTIFIER, declared, doubtful_headers, header_languages, labelled_columns, possible_languages
from .languages import drop_needless_scripts, find_language, is_shared, without_script
from .rows import Record, Survey

logger = logging.getLogger(__name__)

Columns = dict[str, str]  # the language of each header that has one

_NESTED_UNDER = ("text", "translation")


def flatten(record: Record) -> Record:
    """With each text under its language, where the file nests its texts, or names their languages in other cells."""
    place, cells = record
    cells = next((cells[key] for key in _NESTED_UNDER if isinstance(cells.get(key), Mapping)), cells)
    if not (labelled := labelled_columns(tuple(cells))):
        return place, cells
    row: dict[str, Any] = {}
    for header, label in labelled.items():
        if cells[header]:
            if (code := find_language(str(cells[label] or ""))) is None:
                raise UsageError(f"{place}: '{label}' holds {cells[label]!r:.40}. Give a language there, such as lug.")
            row[distinct(declared(code), row)] = cells[header]
    return place, row


def distinct(name: str, taken: Iterable[str]) -> str:
    """A repeated header gets a space after it. It names the same language, so the second text is not lost unseen."""
    while name in taken:
        name += " "
    return name


def named_columns(survey: Survey) -> Columns:
    """The columns whose headers name one language, but for those that hold only numbers or yes and no."""
    found = _candidates(survey)
    doubtful = doubtful_headers(list(found))
    sure = {header: codes[0] for header, codes in found.items() if len(codes) == 1 and header not in doubtful}
    return dict(zip(sure, drop_needless_scripts(list(sure.values())), strict=True))


def _candidates(survey: Survey) -> dict[str, list[str]]:
    texts = (header for header, content in survey.items() if content.words or content.other or not content.figures)
    return {header: codes for header in texts if (codes := header_languages(header))}


def choose_columns(survey: Survey, languages: Sequence[str] | None, source: str, fewest: int = 2) -> Columns:
    """Match `languages` to the headers that name them, and the rest, in order, to the other columns of words."""
    named, headers = named_columns(survey), list(survey)
    listing = f"Its headers are: {', '.join(headers[:20])}."
    if languages is None:
        candidates = _candidates(survey)
        doubtful = doubtful_headers(list(candidates))
        for header, codes in candidates.items():
            if len(codes) > 1 and header not in doubtful:
                raise UsageError(
                    f"{source}: '{header}' {is_shared(codes)}. Write the code as the header, or in --languages."
                )
        if len(set(named.values())) < fewest:
            needed = "two" if fewest > 1 else "one"
            raise UsageError(
                f"{source} needs {needed} or more language columns with words in them. {listing} "
                "Name the columns by language (English, lug), or give their languages in order with --languages."
            )
        if others := [header for header in headers if header not in named and survey[header].words]:
            advice = " If one is a language, list them all in --languages." if doubtful else ""
            level = logging.WARNING if doubtful else logging.INFO
            logger.log(level, "%s: not read as languages: %s.%s", source, ", ".join(others[:20]), advice)
        return named

    columns, spare = {}, []
    for header in headers:
        if header not in named and not survey[header].words:
            continue
        forms = (form for code in possible_languages(header) for form in (code, without_script(code)))
        if match := next((form for form in forms if form in languages), None):
            columns[header] = match
        elif header not in named and not IDENTIFIER.fullmatch(header.strip()):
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


def _text(cell: Any, header: str, place: str) -> str:
    if cell is not None and not isinstance(cell, str):
        raise UsageError(f"{place}: '{header}' holds a {type(cell).__name__}. Make it text, or leave it empty.")
    if len(cell or "") > LONGEST_LINE:
        raise UsageError(f"{place}: '{header}' has over {LONGEST_LINE:,} characters. Put one sentence in each row.")
    try:
        return (cell or "").encode().decode()
    except UnicodeEncodeError as error:
        raise UsageError(f"{place}: '{header}' holds half of a character (a lone surrogate). Retype it.") from error
