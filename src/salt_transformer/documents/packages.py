"""Change some XML parts of a workbook or a Word file, and copy the rest as they are."""

from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree

SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def parse(archive: ZipFile, name: str) -> Any:
    return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False, huge_tree=True))


def with_parts(path: Path, roots: Mapping[str, Any]) -> bytes:
    with ZipFile(path) as old, ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as new:
        for part in old.infolist():
            root = roots.get(part.filename)
            options = {"xml_declaration": True, "encoding": "UTF-8", "standalone": True}
            new.writestr(part, old.read(part) if root is None else etree.tostring(root, **options))
    return content.getvalue()
