"""From the rows of a sheet to records: find the header, if there is one, under any title."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

from ..columns import header_language
from ..languages import without_script
from ..rows import Record

logger = logging.getLogger(__name__)

Line = tuple[str, list[str]]  # where a row is, and its cells
HEAD = 30  # rows that are searched for the header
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
        if _is_header(names, languages, is_first):
            return index
        is_first &= len(names) < 2
    return None


def _is_header(names: list[str], languages: Sequence[str], is_first: bool) -> bool:
    """Thousands of short words are also codes, so a row of a word list, such as `yes, yee`, could pass for one."""
    codes = {name: code for name in names if (code := header_language(name))}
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
    elif head and len(languages) == 0 and sum(map(bool, head[0][1])) == 1 and header_language(_plain(head[0][1][0])):
        (_, header), head = head[0], head[1:]  # one language, for pretraining
    names: list[str] = []
    titles = _titles(header)
    for place, cells in chain(head, lines):
        if _titles(cells) == titles:  # sheets that were pasted together repeat it, perhaps in another order
            header, names = cells, []
            continue
        for number in range(len(names), max(len(header), len(cells))):
            name = _plain(header[number]) if number < len(header) else ""
            names.append(distinct(name or f"column {number + 1}", names))
        yield place, dict(zip_longest(names, cells, fillvalue=""))


def _titles(cells: list[str]) -> set[str]:
    return {cell.strip().casefold() for cell in cells} - {""}


def distinct(name: str, taken: Iterable[str]) -> str:
    """A repeated header gets a space after it. It names the same language, so the second text is not lost unseen."""
    while name in taken:
        name += " "
    return name


def _plain(header: str) -> str:
    """`Luganda translation` and `English (source)` as `Luganda` and `English`."""
    header = " ".join(header.split())
    if len(header) > 100 or header_language(header) or "target_text" in header:  # SALT's, which a machine rewrote
        return header
    return bare if header_language(bare := _BESIDE_A_NAME.sub("", header)) else header
