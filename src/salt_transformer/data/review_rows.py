"""The layout of a review sheet, and which of its rows a person has vouched for."""

from .rows import Record

TRANSLATION, CHECKED, AS_WRITTEN = "Translation", "Checked", "As the model wrote it"
HEADERS = (
    *("Source", TRANSLATION, CHECKED, "Translated back", "Confidence", "Notes", "Closest in the memory"),
    *("Source language", "Target language", AS_WRITTEN),
)
_NOT_TICKS = ("", "no", "n", "false", "0", "-", "?", "☐")


def counts(record: Record) -> bool:
    """True for a row of any other table."""
    cells = record[1]
    if AS_WRITTEN not in cells:
        return True
    now, before, tick = (str(cells.get(name) or "").split() for name in (TRANSLATION, AS_WRITTEN, CHECKED))
    return bool(now) and (now != before or " ".join(tick).casefold() not in _NOT_TICKS)
