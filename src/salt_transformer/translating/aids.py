"""A memory and a glossary, as the flow consults them."""

from collections.abc import Sequence

import regex

from ..model.engine import Engine, Request
from ..model.flow import Translation
from ..model.marks import TAG, Mark, Marks, Span, read_mark
from .glossary import Glossary
from .memory import Memory

NEW_FIGURES_CONFIDENCE = 0.9
_TAG = regex.compile(TAG)


def without_tags(text: str) -> str:
    return _TAG.sub("", text).strip()


class PeoplesAids:
    def __init__(self, engine: Engine, memory: Memory | None, glossary: Glossary | None) -> None:
        self.engine, self.memory, self.glossary = engine, memory, glossary

    def terms(self, words: Sequence[str], source: str | None, target: str) -> list[tuple[Span, str]]:
        return self.glossary.find(words, source, target) if self.glossary else []

    def recall(self, text: str, source: str | None, target: str) -> Translation | None:
        if result := self._find(text, source, target):
            return result
        bare = without_tags(text)
        if bare and bare != text and (result := self._find(bare, source, target)):
            result.text = self._with_tags(text, result, target)
        return result

    def _find(self, text: str, source: str | None, target: str) -> Translation | None:
        if self.memory and (found := self.memory.find(text, source, target)):
            if found[2]:
                return Translation(*found[:2], NEW_FIGURES_CONFIDENCE, ["From the memory, with other figures."])
            return Translation(*found[:2], notes=["From the memory."])
        term = self.glossary and self.glossary.whole(text, source, target)
        return Translation(*term, notes=["From the glossary."]) if term else None

    def _with_tags(self, text: str, result: Translation, target: str) -> str:
        """The source's bold and links, on the person's words. The model only says which words translate which."""
        source, words, marks = without_tags(text).split(), result.text.split(), []
        for tag in _TAG.finditer(text):
            before = without_tags(text[: tag.start()])
            marks.append(Mark(tag[0], len(before.split()), "", not before[-1:].isalnum(), *read_mark(tag[0], "", "")))

        def evidence(span: Span) -> list[float]:
            rests = source, source[: span[0]] + source[span[1] :]
            requests = [Request(" ".join(rest), result.src_lang, target) for rest in rests]
            whole, hidden = self.engine.word_scores(requests, [words, words])
            return [before - after for before, after in zip(whole, hidden, strict=True)]

        return Marks(marks, len(source)).lay_on(words, evidence)[0]
