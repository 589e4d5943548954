"""SRT and WebVTT. Only the cues' text changes. A sentence that spans cues is translated whole, and shared out again."""

import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import regex

from ..model.errors import UsageError
from ..model.flow import Translation
from .document import Document, Wanted, read_text, replaced

MOST_LINES = 10  # in a sentence, for subtitles that have no stops
LONGEST_PAUSE = 3.0  # seconds, within one
_TIME = r"(?:\d+:)?\d+:\d+[.,]\d+"
_CUE = re.compile(rf"(?m)^[ \t]*({_TIME})[ \t]*-->[ \t]*({_TIME}).*((?:\n(?![ \t]*\r?$|.*-->).*)*)")
_LINE = re.compile(r"(?m)^(?:[ \t]|\{\\[^}\n]*\})*(\S(?:.*\S)?)")  # after any placing, such as {\an8}
_ENDED = regex.compile(r"""(?r)(?:\p{Sentence_Terminal}(?<!\.\.)|[♪\])])(?:["'”’»]|</[^<>]*>)*""")
_NEW_SPEAKER = re.compile(r"(?:<[ibu]>)*(?:[-–—♪\[]|<v[ .]|>>)")
_STYLE = re.compile(r"<(/?)(i|b|u|c|font|lang)\b[^<>]*>")
_WORD = re.compile(r"(?:<[^<>]*>|\S)+")


class _Line(NamedTuple):
    start: int
    end: int
    cue: int


class Subtitles(Document):
    def __init__(self, path: Path, wanted: Wanted) -> None:
        self.mark, text = read_text(path)
        self.end = "\r\n" if "\r\n" in text else "\r" if "\r" in text else "\n"
        self.text = text = re.sub("\r\n?", "\n", text)
        self.groups: list[list[_Line]] = []
        last_end = 0.0
        for number, cue in enumerate(_CUE.finditer(text)):
            is_soon, last_end = _seconds(cue[1]) - last_end <= LONGEST_PAUSE, _seconds(cue[2])
            for found in _LINE.finditer(text, *cue.span(3)):
                line = _Line(*found.span(1), number)
                if self.groups and self._carries_on(self.groups[-1], line, is_soon):
                    self.groups[-1].append(line)
                else:
                    self.groups.append([line])
        if not self.groups:
            raise UsageError(f"{path} has no cue with text, under times such as 00:00:01,000 --> 00:00:03,500.")
        joined = (" ".join(text[line.start : line.end] for line in group) for group in self.groups)
        self.segments = [re.sub(r"</([ibu])> <\1>", " ", segment) for segment in joined]

    def _carries_on(self, group: list[_Line], line: _Line, is_soon: bool) -> bool:
        last = group[-1]
        is_open = not _ENDED.match(self.text[last.start : last.end]) and not _NEW_SPEAKER.match(self.text, line.start)
        return is_open and len(group) < MOST_LINES and (is_soon or last.cue == line.cue)

    def translated(self, results: Sequence[Translation]) -> bytes:
        edits = []
        for group, segment, result in zip(self.groups, self.segments, results, strict=True):
            shares = _shared(result.text, [line.end - line.start for line in group]) if result.text != segment else []
            for line, before, share in zip(group, [None, *group], shares, strict=False):
                if share or before is None or before.cue != line.cue:  # a cue with no words left shows the last again
                    edits.append((line.start, line.end, share or next(filter(None, reversed(shares)))))
                else:
                    edits.append((before.end, line.end, ""))
        return (self.mark + replaced(self.text, edits).replace("\n", self.end)).encode()


def _seconds(time: str) -> float:
    return sum(float(part) * 60**power for power, part in enumerate(reversed(time.replace(",", ".").split(":"))))


def _shared(text: str, sizes: list[int]) -> list[str]:
    """In parts of about these proportions. Each opens and closes its own styles."""
    words = _WORD.findall(text)
    ends, shares, start = list(accumulate(len(word) + 1 for word in words)), [], 0
    styles: list[re.Match] = []
    for number, so_far in enumerate(accumulate(sizes), start=1):
        wanted = ends[-1] * so_far / sum(sizes)
        choices = range(start + 1, max(start + 1, len(words) - (len(sizes) - number)) + 1)
        end = min(choices, key=lambda count: abs(ends[min(count, len(ends)) - 1] - wanted))
        opened, share, start = "".join(tag[0] for tag in styles), " ".join(words[start:end]), end
        for tag in _STYLE.finditer(share):
            styles = styles[:-1] if tag[1] else [*styles, tag]
        shares.append(share and opened + share + "".join(f"</{tag[2]}>" for tag in reversed(styles)))
    return shares
