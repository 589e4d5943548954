"""A sheet for a person to check: each sentence with its translation, the least sure first."""

import re
from collections.abc import Mapping
from io import BytesIO
from typing import Any

from ..data.review_rows import AS_WRITTEN, HEADERS
from ..model.flow import Flow, Translation
from ..model.reading import WORD
from ..model.sentence import Sentence
from .memory import Memory

_DOSE = re.compile(r"(?i)\d\s?(?:[kmµμ]|mc)?[gl]\b|\d\s?(?:iu|cc|mmol|tb?sp|tablets?|pills?|drops?|spoon)")
_WIDTHS = {"Checked": 10, "Confidence": 12, "Source language": 10, "Target language": 10}


def review_sheet(results: Mapping[str, Translation], target: str, flow: Flow, memory: Memory | None) -> bytes:
    """`results` is by source sentence. `flow` has no aids, so that translating back shows what the words say."""
    backs, closest = dict[str, str](), dict[str, str]()
    for source in {result.src_lang for result in results.values() if result.src_lang not in (None, target)}:
        texts = [text for text, result in results.items() if result.src_lang == source]
        if source in flow.engine.abilities.languages and flow.engine.abilities.route(target, source):
            passages = flow.translate([results[text].text for text in texts], source, target)
            backs |= {text: passage.whole().text for text, passage in zip(texts, passages, strict=True)}
        if memory:
            unknown = [text for text in texts if results[text].confidence < 1]
            closest |= dict(zip(unknown, memory.closest(unknown, str(source), target), strict=True))
    rows = []
    for text, result in sorted(results.items(), key=lambda item: item[1].confidence):
        notes = " ".join(result.notes + _flags(text, backs.get(text), result.src_lang, flow))
        rest = (notes, closest.get(text, ""), result.src_lang or "", target, result.text)
        rows.append((text, result.text, "", backs.get(text, ""), round(result.confidence, 2), *rest))
    return _workbook(rows)


def _flags(text: str, back: str | None, source: str | None, flow: Flow) -> list[str]:
    reading = flow.engine.reading
    negations = set(reading.conventions.languages.get(source or "", {}).get("negations", ()))

    def denies(sentence: str) -> bool:
        words = [word.lower().replace("’", "'") for word in WORD.findall(sentence)]
        return any(word in negations or word.endswith("n't") for word in words)

    flags = {
        "It has a dose.": _DOSE.search(text),
        "It has a time.": Sentence(text, reading).has_time(),
        "A negation may be lost or added.": back is not None and denies(text) != denies(back),
    }
    return [flag for flag, is_raised in flags.items() if is_raised]


def _workbook(rows: list[tuple[Any, ...]]) -> bytes:
    import openpyxl  # not at the top: it is slow to import
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Font

    book, wrapped = openpyxl.Workbook(), Alignment(wrap_text=True, vertical="top")
    sheet: Any = book.worksheets[0]
    for number, row in enumerate((HEADERS, *rows), start=1):
        for column, value in enumerate(row, start=1):
            cell = sheet.cell(number, column, ILLEGAL_CHARACTERS_RE.sub("", value) if isinstance(value, str) else value)
            cell.alignment = wrapped
            if isinstance(value, str):  # never a formula, nor once it is edited
                cell.data_type, cell.number_format = "s", "@"
    for header, cell in zip(HEADERS, sheet[1], strict=True):
        cell.font, size = Font(bold=True), sheet.column_dimensions[cell.column_letter]
        size.width, size.hidden = _WIDTHS.get(header, 40), header == AS_WRITTEN
    sheet.title, sheet.freeze_panes = "Review", "A2"
    book.save(content := BytesIO())
    return content.getvalue()
