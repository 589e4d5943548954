"""One run of translating: texts or a file in, bytes out, and what a person should be told at the end."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..documents.document import Wanted
from ..documents.inline import OWN_TAG
from ..documents.kinds import check_options, format_of, open_document
from ..documents.text import read_blocks, with_lines_joined
from ..drafts import check_new, write_new
from ..model.confidence import DOUBTFUL
from ..model.errors import UsageError
from ..model.flow import Progress, Translation, with_whole_lines
from ..progress import progress_bar
from .review import review_sheet

if TYPE_CHECKING:
    from .translator import Translator


def check_files(source: Path | None, output: Path | None, review: Path | None, column: str | None) -> None:
    """Refuse them before the work, not after it."""
    check_options(source, output, column)
    if review and (review.suffix.lower() != ".xlsx" or review == output):
        raise UsageError("--review is a new .xlsx file of its own. Give a name such as review.xlsx.")
    for path, option in ((output, "--output"), (review, "--review")):
        if path:
            check_new(path, option)


class Job:
    """
    Attributes:
        sentences: How many there were, and `doubtful` how many of them need a person's check.
        notes: How many sentences got each.
    """

    def __init__(
        self, translator: "Translator", tgt_lang: str, src_lang: str | None, join_lines: bool, review: Path | None
    ) -> None:
        translator.passages([], tgt_lang, src_lang)  # refuses a wrong language before any text is waited for
        self.translator, self.join_lines, self.review = translator, join_lines, review
        self.target, self.source = translator.code_of(tgt_lang), src_lang and translator.code_of(src_lang)
        self.sentences = self.doubtful = 0
        self.notes = Counter[str]()
        self.reviewed: dict[str, Translation] = {}

    def of_texts(self, texts: list[str], as_json: bool) -> Iterator[bytes]:
        """Each is a text of its own, unless they are lines to be joined."""
        texts = with_whole_lines(["\n".join(texts)] if self.join_lines else texts, self.join_lines)
        yield _written(self._translate(texts, self.source, one_document=False), as_json, "\n")

    def of_file(self, path: Path | None, column: str | None = None, as_json: bool = False) -> Iterator[bytes]:
        """Or of standard input, which is plain text."""
        if path is None or format_of(path) is None:
            return self._of_plain_text(read_blocks(path), as_json)
        if as_json or self.join_lines:
            raise UsageError(f"--json and --join-lines are for plain text, and {path} is not. Leave them out.")
        document = open_document(path, Wanted(self.target, self.source, column))
        stated = document.language if document.language in self.translator.languages else None
        with progress_bar("Translating", "sentence") as bar:

            def show(done: int, total: int) -> None:
                bar.total = total
                bar.update(done - bar.n)

            results = self._translate(document.segments, self.source or stated, document.is_one_text, show)
        return iter([document.translated(results)])

    def _of_plain_text(self, blocks: Iterable[str], as_json: bool) -> Iterator[bytes]:
        """In JSON, each line is a text."""
        for block in with_lines_joined(blocks) if self.join_lines else blocks:
            texts = with_whole_lines([block], self.join_lines)
            yield _written(self._translate(texts[0].splitlines() if as_json else texts, self.source, True), as_json, "")

    def _translate(
        self, texts: Sequence[str], source: str | None, one_document: bool, progress: Progress | None = None
    ) -> list[Translation]:
        passages = self.translator.passages(texts, self.target, source, one_document, progress)
        for text, result in (pair for passage in passages for pair in passage.pairs()):
            self.sentences += 1
            self.doubtful += result.confidence < DOUBTFUL
            self.notes.update(result.notes)
            if self.review and result.src_lang != self.target:
                self.reviewed[OWN_TAG.sub("", text).strip()] = replace(
                    result, text=OWN_TAG.sub("", result.text).strip()
                )
        return [passage.whole() for passage in passages]

    def write_review(self) -> None:
        if self.review:
            flow = copy(self.translator.flow)
            flow.aids = None
            write_new([review_sheet(self.reviewed, self.target, flow, self.translator.memory)], self.review)


def _written(results: list[Translation], as_json: bool, end: str) -> bytes:
    if as_json:
        return "".join(json.dumps(asdict(result), ensure_ascii=False) + "\n" for result in results).encode()
    return "".join(result.text + end for result in results).encode()
