"""What `translate` does with its text."""

import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict

from ..model.confidence import DOUBTFUL
from ..model.flow import Passage, with_whole_lines
from ..translating.translator import Translator

logger = logging.getLogger(__name__)


class Job:
    """Translates blocks of text, and keeps count of what a person should be told at the end."""

    def __init__(self, translator: Translator, to: str, source: str | None, join_lines: bool, as_json: bool) -> None:
        self.translator, self.to, self.source = translator, to, source
        self.join_lines, self.as_json = join_lines, as_json
        self.sentences = self.doubtful = 0
        self.notes = Counter[str]()
        translator.passages([], to, source)  # refuses a wrong language before any text is waited for

    def of_arguments(self, texts: list[str]) -> Iterator[str]:
        """Each is a text of its own, unless they are lines to be joined."""
        texts = with_whole_lines(["\n".join(texts)] if self.join_lines else texts, self.join_lines)
        yield self._written(self.translator.passages(texts, self.to, self.source), "\n")

    def of_document(self, blocks: Iterable[str]) -> Iterator[str]:
        """In JSON, each line is a text."""
        for block in blocks:
            texts = with_whole_lines([block], self.join_lines)
            texts = texts[0].splitlines() if self.as_json else texts
            yield self._written(self.translator.passages(texts, self.to, self.source, one_document=True), "")

    def _written(self, passages: list[Passage], end: str) -> str:
        for sentence in (sentence for passage in passages for sentence in passage.sentences):
            self.sentences += 1
            self.doubtful += sentence.confidence < DOUBTFUL
            self.notes.update(sentence.notes)
        results = (passage.whole() for passage in passages)
        if self.as_json:
            return "".join(json.dumps(asdict(result), ensure_ascii=False) + "\n" for result in results)
        return "".join(result.text + end for result in results)

    def report(self) -> None:
        for note, count in self.notes.most_common():
            logger.warning("%s (%s)", note, _sentences(count))
        if self.sentences:
            need = "needs" if self.doubtful == 1 else "need"
            logger.warning("%s of %s %s a person's check.", f"{self.doubtful:,}", _sentences(self.sentences), need)


def _sentences(count: int) -> str:
    return f"{count:,} sentence{'s' * (count != 1)}"
