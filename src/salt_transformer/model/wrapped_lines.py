"""Text that was copied from a PDF, and so has line ends in the middle of its sentences."""

from itertools import pairwise

import regex

from .segmentation import starts_list_item

FULL_LINE = 40  # characters. A shorter line with no stop is more likely a heading.
_STOP = regex.compile(r"""(?r)[\p{Sentence_Terminal}…:]["'”’»)\]]*""")
_BROKEN_WORD = regex.compile(r"(?r)\p{Ll}[-\u00ad]")


def _carries_on(line: str, following: str) -> bool:
    if not line.strip() or not following.strip() or "\t" in line.strip() or starts_list_item(following):
        return False
    if following.lstrip()[0].islower():
        return True
    return not _STOP.match(line.rstrip()) and (len(line.strip()) >= FULL_LINE or line.rstrip().endswith(","))


def looks_wrapped(text: str) -> bool:
    lines = [line.strip() for line in text.splitlines()]
    breaks = sum(
        len(a) >= FULL_LINE and not _STOP.match(a) and b[:1].islower() and _carries_on(a, b) for a, b in pairwise(lines)
    )
    return breaks >= max(2, sum(map(bool, lines)) / 4)


def join_wrapped_lines(text: str) -> str:
    """Remove the line ends inside sentences. Blank lines, headings and list items keep theirs."""
    parts: list[str] = []
    last = ""
    for line in text.splitlines(keepends=True):
        if _carries_on(last, line):
            start, rest = parts.pop().rstrip(), line.lstrip()
            parts += [start[:-1] if _BROKEN_WORD.match(start) and rest[0].islower() else f"{start} ", rest]
        else:
            parts.append(line)
        last = line
    return "".join(parts)
