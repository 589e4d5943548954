"""Read TMX, the format in which translation tools exchange their memories."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import Element, ParseError, iterparse

from ...model.errors import UsageError
from ..languages import find_language
from ..rows import Record
from .grid import distinct
from .xml_limits import check_xml

SUFFIXES = (".tmx",)
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_FORMATTING = {"bpt", "ept", "it", "ph", "ut"}  # these hold the original document's markup, not its words


def read_tmx(path: Path) -> Iterator[Record]:
    with path.open("rb") as file:
        check_xml(file, str(path))
        file.seek(0)
        units = (element for element in _elements(file, path) if _name(element) == "tu")
        for number, unit in enumerate(units, start=1):
            cells: dict[str, str] = {}
            for variant in unit.iterfind("{*}tuv"):
                label = variant.get(_LANGUAGE) or variant.get("lang") or "no language"
                cells[distinct(find_language(label) or label, cells)] = "".join(map(_words, variant.iterfind("{*}seg")))
            yield f"{path}, unit {number}", cells
            unit.clear()


def _elements(file: IO[bytes], path: Path) -> Iterator[Element]:
    try:
        yield from (element for _, element in iterparse(file))
    except ParseError as error:  # such as HTML's &nbsp;
        raise UsageError(f"{path} is not well-formed XML ({error}). Correct it, or export it again.") from error


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _words(element: Element) -> str:
    inside = (("" if _name(child) in _FORMATTING else _words(child)) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inside)
