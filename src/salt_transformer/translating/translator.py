"""Load a model by its name, and translate with it."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ..data.languages import language_name, match_language
from ..data.parts import Source
from ..drafts import write_new
from ..engines.folders import ModelFolder
from ..engines.loading import load_engine
from ..model.errors import UsageError
from ..model.flow import Flow, Passage, Progress, Translation, check_texts, with_whole_lines
from ..model.segmentation import readable
from .aids import PeoplesAids
from .glossary import Glossary
from .job import Job, check_files
from .memory import Memory

MOST_BEAMS = 64


class Translator:
    """Threads may share one.

    Args:
        model: A folder, an export, a Hub id or `bundled`. It may also be an NLLB, M2M100, Marian or T5 model.
        memory: A corpus or a corrected review sheet. A sentence that is there gets the person's translation.
        glossary: A corpus of terms, each of which gets its given translation.
        engine: `ctranslate2` or `torch`. The default is the first wherever it can run the model.
        device: `cpu`, `cuda`, `cuda:N` or `mps`. The default is CUDA if there is one, and otherwise the CPU.
        beams: The beam size, in place of the model's own. 1 is greedy, and the fastest.
    """

    def __init__(
        self,
        model: str | Path | ModelFolder = "bundled",
        *,
        memory: Source | Sequence[Source] | None = None,
        glossary: Source | Sequence[Source] | None = None,
        engine: str | None = None,
        device: str | None = None,
        beams: int | None = None,
    ) -> None:
        if beams is not None and not 1 <= beams <= MOST_BEAMS:
            raise UsageError(f"beams must be from 1 to {MOST_BEAMS}, not {beams}.")
        self.folder = model if isinstance(model, ModelFolder) else ModelFolder(model)
        self.engine = load_engine(self.folder, device, engine)
        self.engine.abilities.check_translates()
        search: dict[str, Any] = {"num_beams": beams} if beams else {}
        self.flow = Flow(self.engine, language_name, **search)
        self.memory = Memory(memory) if memory else None
        if memory or glossary:
            self.flow.aids = PeoplesAids(self.engine, self.memory, Glossary(glossary) if glossary else None)

    @property
    def languages(self) -> list[str]:
        return list(self.engine.abilities.languages)

    def translate(
        self,
        texts: str | Iterable[str],
        tgt_lang: str | Sequence[str],
        src_lang: str | None = None,
        *,
        join_lines: bool = False,
    ) -> list[Translation]:
        """One result for each text, in the text's own layout. A language is a code or a name.

        Args:
            tgt_lang: The language to translate into, or a list with one for each text.
            src_lang: The texts' language. By default, each sentence's is detected.
            join_lines: Remove the line ends inside sentences, which text copied from a PDF has.
        """
        texts = with_whole_lines(_as_list(texts), join_lines)
        return [passage.whole() for passage in self.passages(texts, tgt_lang, src_lang)]

    def translate_file(
        self,
        input: str | Path,
        output: str | Path,
        tgt_lang: str,
        src_lang: str | None = None,
        *,
        column: str | None = None,
        review: str | Path | None = None,
        join_lines: bool = False,
    ) -> int:
        """Write a new file of the same kind. Returns how many of its sentences need a person's check.

        Args:
            column: The header of the column to translate, in a sheet.
            review: A new .xlsx file, for a person to check the sentences in.
        """
        source, result = Path(input).expanduser(), Path(output).expanduser()
        sheet = Path(review).expanduser() if review else None
        check_files(source, result, sheet, column)
        job = Job(self, tgt_lang, src_lang, join_lines, sheet)
        write_new(job.of_file(source, column), result)
        job.write_review()
        return job.doubtful

    def detect(self, texts: str | Iterable[str]) -> list[str | None]:
        """The code of each text's language. `None` if it has no words, or is in none of the model's."""
        check_texts(texts := _as_list(texts))
        if self.engine.detector is None:
            raise UsageError("This model has no statistics of its languages. One that `train` makes today has them.")
        return self.engine.detector.detect([readable(text) for text in texts])

    def passages(
        self,
        texts: Sequence[str],
        tgt_lang: str | Sequence[str],
        src_lang: str | None = None,
        one_document: bool = False,
        progress: Progress | None = None,
    ) -> list[Passage]:
        """As `Flow.translate`, for those who need each sentence's own result."""
        targets = self.code_of(tgt_lang) if isinstance(tgt_lang, str) else list(map(self.code_of, tgt_lang))
        return self.flow.translate(texts, targets, src_lang and self.code_of(src_lang), one_document, progress)

    def code_of(self, language: str) -> str:
        return match_language(language, self.engine.abilities.languages)


def _as_list(texts: str | Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)
