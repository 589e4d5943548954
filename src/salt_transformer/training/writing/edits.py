"""Bring a text that we wrote up to date, and keep whatever its owner has changed in it."""

import logging
from difflib import SequenceMatcher
from pathlib import Path

logger = logging.getLogger(__name__)


def update_text(path: Path, old: str, new: str) -> None:
    """Make in the file the changes from `old`, which we wrote there, to `new`. An edited line stays as it is."""
    if path.is_file():
        new, clashes = _merge(path.read_bytes().decode(errors="surrogateescape"), old, new)
        if clashes:
            logger.warning("Your edits to %s are kept. Check them, as they may speak of the earlier model.", path)
    (draft := path.with_name(f"{path.name}.part")).write_bytes(new.encode(errors="surrogateescape"))
    draft.replace(path)


def _merge(edited: str, old: str, new: str) -> tuple[str, bool]:
    lines, before, after = edited.splitlines(keepends=True), old.splitlines(), new.splitlines()
    if edited.splitlines() == after:
        return edited, False
    end, clashes = "\r\n" if "\r\n" in edited else "\n", False
    blocks = SequenceMatcher(None, before, edited.splitlines(), autojunk=False).get_matching_blocks()
    untouched = {ours + offset: theirs + offset for ours, theirs, size in blocks for offset in range(size)}
    for kind, start, stop, first, last in reversed(SequenceMatcher(None, before, after, autojunk=False).get_opcodes()):
        if kind == "equal":
            continue
        places, fresh = [untouched.get(line) for line in range(start, stop)], [text + end for text in after[first:last]]
        if kind == "insert" and start - 1 in untouched:
            lines[untouched[start - 1] + 1 : untouched[start - 1] + 1] = fresh
        elif places and None not in places and untouched[stop - 1] - untouched[start] == stop - 1 - start:
            lines[untouched[start] : untouched[stop - 1] + 1] = fresh
        elif len(places) == len(fresh):  # such as the rows of a table, of which one was edited
            for place, text in zip(places, fresh, strict=True):
                if place is not None:
                    lines[place] = text
            clashes |= None in places
        else:
            clashes = True
    return "".join(lines), clashes
