"""From the rows of a sheet to records: find the header, if there is one, under any title."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

from ...model.errors import UsageError
from ..columns import distinct
from ..headers import header_languages, is_unmistakable, labelled_columns
from ..languages import is_familiar, without_script
from ..rows import Record

logger = logging.getLogger(__name__)

Line = tuple[str, list[str]]  # where a row is, and its cells
HEAD = 30  # rows that are searched for the header
_LONGEST_HEADER = 100  # characters
_ROLE = r"(?:source|target|src|tgt|trg|translation|translated|original|sentences?|text|input|output)"
_ONLY_A_ROLE = re.compile(rf"(?i){_ROLE}(?:[ _-]{_ROLE})?")
_BESIDE_A_NAME = re.compile(rf"(?i)^{_ROLE}[\s_:(-]+|[\s_(-]+(?:{_ROLE}|[a-z]{{2,3}}(?=\)))\)?$|[:)]$")


def filled(lines: Iterable[Line]) -> Iterator[Line]:
    return (line for line in lines if any(map(str.strip, line[1])))


def find_header(head: Sequence[Line], languages: Sequence[str]) -> int | None:
    """Which of the first rows is the header. `languages` are those that the file is said to hold, if any."""
    is_first = True
    for index, (_, cells) in enumerate(head):
        names = [_plain(cell) for cell in cells if cell.strip()]
        if labelled_columns(tuple(names)):
            return index
        if _is_header(names, languages, is_first) and not _comes_again(cells, head):
            return index
        is_first &= len(names) < 2
    return None


def _comes_again(cells: list[str], head: Sequence[Line]) -> bool:
    """Whether its languages stand in most of the other rows too, which makes them cells of data."""
    places = [place for place, cell in enumerate(cells) if header_languages(_plain(cell))]
    alike = [row for _, row in head if row != cells and all(row[at : at + 1] == [cells[at]] for at in places)]
    return bool(places) and 2 * len(alike) > len(head) - 1


def _is_header(names: list[str], languages: Sequence[str], is_first: bool) -> bool:
    """Thousands of short words are also codes, so a row of a word list, such as `yes, yee`, could pass for one."""
    codes = {name: found[0] for name in names if (found := header_languages(name))}
    likely = [name for name, code in codes.items() if code in languages or without_script(code) in ("eng", *languages)]
    spelt_out = [name for name in codes if len(name) > 3]
    roles = [name for name in names if _ONLY_A_ROLE.fullmatch(name)]
    if roles and len(roles) + len(codes) > 1:
        return True
    if is_first and len(names) > 1 and set(likely) & set(spelt_out):  # `English`, beside a name that ISO 639 lacks
        return True
    if len(set(codes.values())) < 2:
        return False
    clues = bool(likely) + is_first + (not languages)
    only_names = len(spelt_out) > 1 and (is_first or not languages or len(codes) == len(names))
    return len(likely) > 1 or only_names or clues > 1


def to_records(lines: Iterable[Line], languages: Sequence[str]) -> Iterator[Record]:
    lines = filled(lines)
    head = list(islice(lines, HEAD))
    header: list[str] = []
    if (index := find_header(head, languages)) is not None:
        (place, header), head = head[index], head[index + 1 :]
        if index:
            logger.info("%s is the header. What is above it is left out.", place)
    elif head and len(languages) == 0 and sum(map(bool, head[0][1])) == 1 and header_languages(_plain(head[0][1][0])):
        (_, header), head = head[0], head[1:]  # one language, for pretraining
    names: list[str] = []
    titles, columns = _titles(header), _languages_by_place(header)
    for place, cells in chain(head, lines):
        # Sheets that were pasted together repeat the header, perhaps in another order, or have one of their own.
        could_be = any(cell.count(" ") < 3 for cell in cells)  # a row of nothing but sentences is the usual one
        if could_be and (_titles(cells) == titles or _starts_a_block((place, cells), titles, columns)):
            header, names = cells, []
            titles, columns = _titles(header), _languages_by_place(header)
            continue
        for number in range(len(names), max(len(header), len(cells))):
            name = _plain(header[number]) if number < len(header) else ""
            names.append(distinct(name or f"column {number + 1}", names))
        yield place, dict(zip_longest(names, cells, fillvalue=""))


def _titles(cells: list[str]) -> set[str]:
    return {cell.strip().casefold() for cell in cells} - {""}


def _languages_by_place(cells: list[str]) -> dict[int, str]:
    names = map(_plain, cells)
    return {place: header_languages(name)[0] for place, name in enumerate(names) if is_unmistakable(name)}


def _starts_a_block(line: Line, titles: set[str], columns: dict[int, str]) -> bool:
    """Whether a row is a header for the rows below it. `titles` and `columns` are of the header so far."""
    place, cells = line
    texts = [cell for at, cell in enumerate(cells) if cell.strip() and (at in columns or not columns)]
    if not any(len(text) < _LONGEST_HEADER and text.count(" ") < 3 and is_unmistakable(_plain(text)) for text in texts):
        return False
    codes = set(_languages_by_place(cells).values())
    listing = ", ".join(cell.strip() for cell in cells if cell.strip())
    # `her, en` and `Even, Ewe` are pairs of words.
    in_full = all(len(text.strip()) > 3 for text in texts)
    is_plausible = titles & _titles(texts) or (in_full and all(map(is_familiar, codes)))
    if len(codes) < 2 or not is_plausible or not all(header_languages(_plain(text)) for text in texts):
        if any(_languages_by_place(cells).get(at) == code for at, code in columns.items()):
            logger.warning("%s (%s) is read as a row. If it is a header, name its languages by code.", place, listing)
        return False
    if not columns:
        raise UsageError(f"{place} ({listing}) looks like a header. Give the rows above it a header of languages too.")
    logger.info("%s (%s) is the header of the rows below it.", place, listing)
    return True


def _plain(header: str) -> str:
    """`Luganda translation` and `English (source)` as `Luganda` and `English`."""
    header = " ".join(header.split())
    if (
        len(header) > _LONGEST_HEADER or header_languages(header) or "target_text" in header
    ):  # SALT's, which a machine rewrote
        return header
    return bare if header_languages(bare := _BESIDE_A_NAME.sub("", header)) else header
