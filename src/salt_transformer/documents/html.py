"""HTML. The text between block tags is a segment, and all else stays as it was written."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape, unescape
from html.parser import HTMLParser
from itertools import accumulate
from pathlib import Path

from ..data.languages import short_code
from ..model.flow import Translation
from .document import Document, Wanted, read_text, replaced
from .inline import Inline

_INLINE = {"a", "abbr", "b", "bdi", "bdo", "big", "cite", "del", "dfn", "em", "font", "i", "ins", "mark", "q", "s"}
_INLINE |= {"small", "span", "strike", "strong", "sub", "sup", "time", "u", "br", "img", "wbr"}
_INLINE |= {"code", "kbd", "samp", "tt", "var"}
_KEPT = {"script", "style", "pre", "textarea", "svg", "math", "template", "code", "kbd", "samp", "tt", "var"}
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_END_OPTIONAL = {"p", "li", "dd", "dt", "td", "th", "tr", "option"}
_ATTRIBUTE = re.compile(r"""\s([^\s=<>/]+)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""")
_READ_BY_PEOPLE = {"alt", "title", "placeholder", "aria-label"}
_SPACE = " \t\r\n\f"


@dataclass(eq=False)
class _Token:
    kind: str  # "text", "open", "close", "void", or "atom" for anything that is kept whole
    tag: str
    start: int
    end: int = 0
    partner: "_Token | None" = None


class _Reader(HTMLParser):
    """Finds where each token starts. Each ends where the next starts, so together they are the whole text."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.lines = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self.tokens: list[_Token] = []
        self.kept: list[str] = []  # the element that is being passed over, and those that are open in it
        self.feed(text)
        self.close()
        for token, end in zip(self.tokens, [*(token.start for token in self.tokens[1:]), len(text)], strict=False):
            token.end = end

    def _add(self, kind: str, tag: str = "") -> None:
        if not self.kept:
            line, column = self.getpos()
            self.tokens.append(_Token(kind, tag, self.lines[line - 1] + column))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self.kept == [tag] and tag in _END_OPTIONAL:
            self.kept = []
        fields = dict(attrs)
        is_kept = tag in _KEPT or fields.get("translate") == "no" or "notranslate" in (fields.get("class") or "")
        self._add("atom" if is_kept else "void" if tag in _VOID else "open", tag)
        if tag not in _VOID and (is_kept or self.kept):
            self.kept.append(tag)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._add("void", tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in self.kept:
            del self.kept[len(self.kept) - 1 - self.kept[::-1].index(tag) :]
        else:  # it ends what holds the element, whose own end was left out
            self.kept = []
            self._add("close", tag)

    def handle_data(self, data: str) -> None:
        self._add("text")

    def handle_comment(self, data: str) -> None:
        self._add("atom", "span")

    def handle_decl(self, decl: str) -> None:
        self._add("atom")

    handle_pi = unknown_decl = handle_decl  # type: ignore[assignment]


class Markup:
    """A page, or a part of one."""

    def __init__(self, text: str, target: str) -> None:
        self.text, self.target, self.tokens = text, target, _Reader(text).tokens
        self.runs = [(run, self._inline(run)) for run in self._runs()]
        self.attributes = [
            (token, found.span(2), unescape(found[2].strip(found[2][0]) if found[2][0] in "'\"" else found[2]))
            for token in self.tokens
            if token.kind in ("open", "void")
            for found in _ATTRIBUTE.finditer(text[token.start : token.end])
            if found[1].lower() in _READ_BY_PEOPLE or (token.tag, found[1].lower()) == ("html", "lang")
        ]
        self.segments = [str(inline) for _, inline in self.runs]
        self.segments += ["" if token.tag == "html" else value for token, _, value in self.attributes]

    def _runs(self) -> Iterator[list[_Token]]:
        run: list[_Token] = []
        for token in (*self.tokens, _Token("atom", "", 0)):
            if token.kind == "text" or token.tag in _INLINE:
                run.append(token)
                continue
            if any(part.kind == "text" and self.text[part.start : part.end].strip() for part in run):
                yield run
            run = []

    def _inline(self, run: list[_Token]) -> Inline:
        opened: list[_Token] = []
        for token in run:
            if token.kind == "open":
                opened.append(token)
            elif token.kind == "close" and opened and opened[-1].tag == token.tag:
                token.partner = opened.pop()
                token.partner.partner = token
        inline, numbers = Inline(), []
        for token in run:
            if token.kind == "text":
                inline.text(re.sub(f"[{_SPACE}]+", " ", unescape(self.text[token.start : token.end])))
            elif token.partner:
                numbers.append(inline.open(token)) if token.kind == "open" else inline.close(numbers.pop())
            else:
                inline.atom(token)
                inline.text("\n" * (token.tag == "br"))
        return inline

    def translated(self, texts: Sequence[str]) -> str:
        changes: dict[_Token, list[tuple[int, int, str]]] = {}
        for (token, span, value), text in zip(self.attributes, texts[len(self.runs) :], strict=True):
            if (text := short_code(self.target) if token.tag == "html" else text) != value:
                changes.setdefault(token, []).append((*span, f'"{escape(text)}"'))

        def written(token: _Token) -> str:
            return replaced(self.text[token.start : token.end], changes.pop(token, []))

        edits = []
        for (run, inline), text in zip(self.runs, texts, strict=False):
            if text != str(inline):
                parts = (
                    escape(thing, quote=False)
                    if event == "text"
                    else written(thing.partner if event == "close" else thing)
                    for event, thing in inline.events(text)
                )
                edits.append((run[0].start, run[-1].end, "".join(parts)))
        return replaced(self.text, edits + [(token.start, token.end, written(token)) for token in list(changes)])


class Html(Document):
    def __init__(self, path: Path, wanted: Wanted) -> None:
        self.mark, text = read_text(path)
        self.markup = Markup(text, wanted.target)
        self.segments = self.markup.segments

    def translated(self, results: Sequence[Translation]) -> bytes:
        return (self.mark + self.markup.translated([result.text for result in results])).encode()
