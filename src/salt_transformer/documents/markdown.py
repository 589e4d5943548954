"""Markdown. Each paragraph, heading and cell is changed where it stands. Code and front matter are left alone."""

import re
from collections.abc import Sequence
from itertools import accumulate, islice
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference

from ..model.flow import Translation
from .document import Document, Wanted, read_text, replaced
from .html import Markup

_FRONT_MATTER = re.compile(r"(?s)(---|\+\+\+)\n.*?\n\1\n")
_SHORTCUT = re.compile(r"(?<!\])\[([^\[\]]{1,200})\](?:\[\]|(?![\[(]))")  # a link whose text is also its label


class Markdown(Document):
    def __init__(self, path: Path, wanted: Wanted) -> None:
        self.mark, text = read_text(path)
        self.end = "\r\n" if "\r\n" in text else "\r" if "\r" in text else "\n"
        self.text = text = re.sub("\r\n?", "\n", text)
        self.places: list[tuple[int, int, Markup | None]] = []
        self.segments = []
        self.found: dict[str, dict] = {}
        done = front.end() if (front := _FRONT_MATTER.match(text)) else 0
        starts = list(accumulate((len(line) + 1 for line in text[done:].split("\n")), initial=done))
        for token in MarkdownIt().enable("table").parse(text[done:], self.found):
            done = max(done, starts[token.map[0]]) if token.map else done
            if token.type == "html_block" and token.map and not token.level:
                markup = Markup(text[done : starts[token.map[1]]], wanted.target)
                self.places.append((done, starts[token.map[1]], markup))
                self.segments += markup.segments
            elif token.type == "inline" and token.content:
                done = self._add_lines(token.content.split("\n"), done)

    def _add_lines(self, lines: list[str], done: int) -> int:
        """Lines that were only wrapped become one. Returns where the last ends."""
        is_open = False
        for line in lines:
            body = line.strip(" \t")
            if (start := self.text.find(body, done, done + len(body) + 1000)) < 0:  # a table's cell has lost its \|
                start = self.text.find(body := body.replace("|", "\\|"), done)
            if start < 0:
                continue
            is_hard = line.endswith(("  ", "\\"))
            done, body = start + len(body := body.removesuffix("\\")), _SHORTCUT.sub(self._labelled, body)
            if is_open:
                self.places[-1], self.segments[-1] = (self.places[-1][0], done, None), f"{self.segments[-1]} {body}"
            else:
                self.places.append((start, done, None))
                self.segments.append(body)
            is_open = not is_hard
        return done

    def _labelled(self, link: re.Match) -> str:
        return f"[{link[1]}][{link[1]}]" if normalizeReference(link[1]) in self.found.get("references", ()) else link[0]

    def translated(self, results: Sequence[Translation]) -> bytes:
        edits, pairs = [], zip(self.segments, results, strict=True)
        for start, end, markup in self.places:
            own = list(islice(pairs, len(markup.segments) if markup else 1))
            if any(segment != result.text for segment, result in own):
                texts = [result.text for _, result in own]
                edits.append((start, end, markup.translated(texts) if markup else texts[0]))
        return (self.mark + replaced(self.text, edits).replace("\n", self.end)).encode()
