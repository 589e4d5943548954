"""Word: every paragraph of the body, tables, text boxes, headers, footers and notes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from lxml import etree

from ..data.formats.package import checked_package
from ..model.flow import Translation
from .document import Document, Wanted
from .inline import Inline
from .packages import SPACE, parse, with_parts

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_PARTS = re.compile(r"wordprocessingml\.(document\.main|header|footer|footnotes|endnotes)\+xml|macroEnabled\.main")
_HOLDERS = {W + name for name in ("hyperlink", "ins", "moveTo", "smartTag", "sdt", "sdtContent", "customXml")}
_FIRST = {W + name for name in ("pPr", "sdtPr", "sdtEndPr", "smartTagPr", "customXmlPr", "bookmarkStart")}
_FIRST |= {W + name for name in ("commentRangeStart", "permStart")}
_LAST = {W + name for name in ("bookmarkEnd", "commentRangeEnd", "permEnd")}
_OF_THE_OLD_TEXT = {W + "proofErr", W + "lastRenderedPageBreak", W + "softHyphen"}
_CHARACTERS = {W + "tab": "\t", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "-"}


class Word(Document):
    def __init__(self, path: Path, wanted: Wanted) -> None:
        self.path = path
        with checked_package(path, "Word file", ".docx") as archive:
            types = parse(archive, "[Content_Types].xml")
            names = [part.get("PartName", "")[1:] for part in types if _PARTS.search(part.get("ContentType", ""))]
            self.roots = {name: parse(archive, name) for name in names or ["word/document.xml"]}
        paragraphs = (_Paragraph(element) for root in self.roots.values() for element in root.iter(W + "p"))
        self.paragraphs = [paragraph for paragraph in paragraphs if paragraph.letters]
        self.segments = [str(paragraph.inline) for paragraph in self.paragraphs]

    def translated(self, results: Sequence[Translation]) -> bytes:
        for paragraph, segment, result in zip(self.paragraphs, self.segments, results, strict=True):
            if result.text != segment:
                paragraph.rewrite(result.text)
        return with_parts(self.path, self.roots)


def _look(run: Any) -> tuple:
    """Word splits runs at will, and marks some for its spelling checker. Those that look alike are one."""
    shown = (item for item in run.iterfind(f"{W}rPr//*") if item.tag not in (W + "lang", W + "noProof"))
    return tuple((item.tag, *sorted(item.attrib.items())) for item in shown)


def _text(item: Any) -> str | None:
    return (item.text or "") if item.tag == W + "t" else None if item.attrib else _CHARACTERS.get(item.tag)


class _Paragraph:
    """Its things are pairs: `("run", run)` for a look, `("holder", element)`, `("item", (run, item))` for a picture or
    the like, `("element", element)`, and `("field", [its first items, its last])`."""

    def __init__(self, element: Any) -> None:
        self.element, self.inline = element, Inline()
        sizes, self.runs = Counter[tuple](), dict[tuple, Any]()
        for run in self._runs(element):
            if text := "".join(item.text or "" for item in run.iterfind(W + "t")).strip():
                sizes[look := _look(run)] += len(text)
                self.runs.setdefault(look, run)
        self.letters = sum(sizes.values())
        if self.letters:
            self.usual = max(sizes, key=sizes.__getitem__)
            self._read(element)

    def _runs(self, parent: Any) -> Iterator[Any]:
        for child in parent:
            yield from [child] if child.tag == W + "r" else self._runs(child) if child.tag in _HOLDERS else ()

    def _read(self, parent: Any) -> None:
        inline, look, tag = self.inline, self.usual, None
        fields: list[tuple[int, list[list[Any]]]] = []  # that are open. Each is a link or a page number, say.
        items = [
            (child, item)
            for child in parent
            for item in (child.iterchildren("*") if child.tag == W + "r" else [None])
            if (child if item is None else item).tag not in (*_FIRST, *_LAST, *_OF_THE_OLD_TEXT, W + "rPr")
        ]
        steps = [item.get(W + "fldCharType") if item is not None else None for _, item in items]
        has_whole_fields = steps.count("begin") == steps.count("end") and next(filter(None, steps), "begin") == "begin"
        in_code = False
        for (child, item), step in zip(items, steps, strict=True):
            text = None if item is None else _text(item)
            wanted = look if text is not None and not text.strip(" ") else _look(child) if text else self.usual
            if wanted != look:
                inline.close(tag) if tag is not None else None
                look, tag = wanted, None if wanted == self.usual else inline.open(("run", child))
            if step == "begin" and has_whole_fields and not in_code:
                ends: list[list[Any]] = [[], []]
                fields.append((inline.open(("field", ends)), ends))
                in_code = True
            if step == "end" and fields:
                number, ends = fields.pop()
                ends[1].append((child, item))
                inline.close(number)
                in_code = False
            elif in_code:
                fields[-1][1][0].append((child, item))
                in_code = step != "separate"
            elif text is not None:
                inline.text(text)
            elif child.tag in _HOLDERS:
                number = inline.open(("holder", child))
                self._read(child)
                inline.close(number)
            else:
                inline.atom(("element", child) if item is None else ("item", (child, item)))
        for number in ([] if tag is None else [tag]) + [number for number, _ in reversed(fields)]:
            inline.close(number)

    def rewrite(self, translation: str) -> None:
        parents, lasts, looks = [self.element], [_emptied(self.element)], [self.runs[self.usual]]
        for event, thing in self.inline.events(translation):
            kind, value = ("text", thing) if event == "text" else thing
            if kind == "text":
                _add_text(_new_run(parents[-1], looks[-1]), value)
            elif kind == "run":
                looks.append(value) if event == "open" else looks.pop()
            elif kind == "holder" and event == "open":
                parents[-1].append(value)
                parents.append(value)
                lasts.append(_emptied(value))
            elif kind == "holder":
                parents.pop().extend(lasts.pop())
            else:
                moved = value[event == "close"] if kind == "field" else [value if kind == "item" else (value, None)]
                for child, item in moved:
                    parents[-1].append(child) if item is None else _new_run(parents[-1], child).append(item)
        self.element.extend(lasts.pop())


def _emptied(parent: Any) -> list[Any]:
    """Leave only what comes before the text. Returns what comes after it."""
    children = [child for child in parent if child.tag not in _FIRST]
    for child in children:
        parent.remove(child)
    return [child for child in children if child.tag in _LAST]


def _new_run(parent: Any, like: Any) -> Any:
    run = etree.SubElement(parent, W + "r")
    run.extend(map(deepcopy, like.iterfind(W + "rPr")))
    return run


def _add_text(run: Any, text: str) -> None:
    for piece in filter(None, re.split("([\t\n])", text)):
        if piece in ("\t", "\n"):
            etree.SubElement(run, W + ("tab" if piece == "\t" else "br"))
        else:
            etree.SubElement(run, W + "t", {SPACE: "preserve"}).text = re.sub("[\0-\x1f]", "", piece)
