"""Read TMX, the format in which translation tools exchange their memories."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import Element, ParseError, iterparse

from ...model.errors import UsageError
from ..headers import declared
from ..languages import meanings
from ..rows import Record
from .xml_limits import check_xml

SUFFIXES = (".tmx",)
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_CODE = "\0"  # XML can't hold it
# These hold the original document's markup, not its words. One that stands alone is a line break, a tab or a picture.
_FORMATTING = {"bpt": "", "ept": "", "it": "", "ph": _CODE, "ut": _CODE}
_BREAK = re.compile(rf"(?<=[^\s{_CODE}]){_CODE}+(?=\w)")


def read_tmx(path: Path) -> Iterator[Record]:
    with path.open("rb") as file:
        check_xml(file, str(path))
        file.seek(0)
        units = (element for element in _elements(file, path) if _name(element) == "tu")
        for number, unit in enumerate(units, start=1):
            texts: dict[str, list[str]] = {}
            for variant in unit.iterfind("{*}tuv"):
                label = variant.get(_LANGUAGE) or variant.get("lang") or "no language"
                forms = texts.setdefault(declared(codes[0]) if len(codes := meanings(label)) == 1 else label, [])
                text = _BREAK.sub(" ", "".join(map(_words, variant.iterfind("{*}seg")))).replace(_CODE, "")
                if text.strip() and text not in forms:
                    forms.append(text)
            # Two forms of one language, such as en-US and en-GB, each get a row.
            for row in range(max(map(len, texts.values()), default=0)):
                cells = {header: forms[row % len(forms)] if forms else "" for header, forms in texts.items()}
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
    if _name(element) in _FORMATTING:
        return _FORMATTING[_name(element)]
    return (element.text or "") + "".join(_words(child) + (child.tail or "") for child in element)
