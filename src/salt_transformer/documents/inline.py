"""A paragraph's bold, links and pictures as tags of our own, so that no text passes for markup."""

import re
from collections.abc import Iterator
from typing import Any

_NAME = "salt-inline-"
OWN_TAG = re.compile(rf"<(/?){_NAME}(\d+)(/?)>")


class Inline:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self.things: list[Any] = []

    def __str__(self) -> str:
        return "".join(self.parts)

    def text(self, text: str) -> None:
        for number, piece in enumerate(re.split(f"({_NAME})", text)):
            self.atom(_Typed(piece)) if number % 2 else self.parts.append(piece)

    def open(self, thing: Any) -> int:
        self.things.append(thing)
        self.parts.append(f"<{_NAME}{len(self.things) - 1}>")
        return len(self.things) - 1

    def close(self, number: int) -> None:
        self.parts.append(f"</{_NAME}{number}>")

    def atom(self, thing: Any) -> None:
        """Something that holds no text to translate."""
        self.things.append(thing)
        self.parts.append(f"<{_NAME}{len(self.things) - 1}/>")

    def events(self, translation: str) -> Iterator[tuple[str, Any]]:
        """Each `text`, and each `open`, `close` and `atom` with its thing."""
        done = 0
        for tag in OWN_TAG.finditer(translation):
            if tag.start() > done:
                yield "text", translation[done : tag.start()]
            thing, done = self.things[int(tag[2])], tag.end()
            yield ("text", str(thing)) if isinstance(thing, _Typed) else (_kind(tag), thing)
        if translation[done:]:
            yield "text", translation[done:]


class _Typed(str):
    """Text that looks like a tag of ours."""


def _kind(tag: re.Match) -> str:
    return "close" if tag[1] else "atom" if tag[3] else "open"
