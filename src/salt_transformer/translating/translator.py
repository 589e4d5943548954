"""Load a model by its name, and translate with it."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ..data.languages import language_name, match_language
from ..engines.folders import ModelFolder
from ..engines.loading import load_engine
from ..model.errors import UsageError
from ..model.flow import Flow, Passage, Progress, Translation, check_texts, with_whole_lines
from ..model.segmentation import readable

MOST_BEAMS = 64


class Translator:
    """Threads may share one.

    Args:
        model: A folder, an export, a Hub id or `bundled`. It may also be an NLLB, M2M100, Marian or T5 model.
        engine: `ctranslate2` or `torch`. The default is the first wherever it can run the model.
        device: `cpu`, `cuda`, `cuda:N` or `mps`. The default is CUDA if there is one, and otherwise the CPU.
        beams: The beam size, in place of the model's own. 1 is greedy, and the fastest.
    """

    def __init__(
        self,
        model: str | Path = "bundled",
        *,
        engine: str | None = None,
        device: str | None = None,
        beams: int | None = None,
    ) -> None:
        if beams is not None and not 1 <= beams <= MOST_BEAMS:
            raise UsageError(f"beams must be from 1 to {MOST_BEAMS}, not {beams}.")
        self.folder = ModelFolder(model)
        self.engine = load_engine(self.folder, device, engine)
        self.engine.abilities.check_translates()
        search: dict[str, Any] = {"num_beams": beams} if beams else {}
        self.flow = Flow(self.engine, language_name, **search)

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
