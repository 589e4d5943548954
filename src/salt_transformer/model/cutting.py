"""Cut a sentence into the parts that the model is given, and join their translations again."""

from collections.abc import Callable, Mapping
from itertools import chain

from .asides import Asides
from .engine import Engine
from .reading import WORD
from .segmentation import cut_to_fit, readable, statements
from .sentence import Sentence

LONGEST_PART = 5000  # characters, marks included
LONGEST_LABEL = 100  # characters of a text that may be nothing but a name
Parts = list[str | Sentence]  # a string is kept as it is


def looks_like_a_name(engine: Engine, text: str) -> bool:
    return len(text) < LONGEST_LABEL and engine.reading.is_name(readable(text))


class Cut:
    """
    Args:
        terms_in: The stretches of a piece that have a required translation. Each goes to the model whole, even if it
            looks like a name or an acronym, or holds an aside.

    Attributes:
        sentences: The parts that the model is given, with those of the asides last.
        names: The parts that are kept as names, though they may be words that the model never saw. In an aside, a
            capital is sign enough.
    """

    def __init__(
        self, engine: Engine, text: str, source: str | None, target: str, terms_in: Callable[[str], list[str]]
    ) -> None:
        self.engine, self.source, self.target, self.terms_in = engine, source, target, terms_in
        self.asides, self.names = Asides(text, terms_in), list[str]()
        self.rows = [self._statements(self.asides.rest)]
        for aside in self.asides.texts:
            has_words = _has_plain_words(aside.lower() if text.isupper() else aside) or terms_in(aside)
            self.rows.append(self._statements(aside, is_aside=True) if has_words else [aside])
        self.sentences = [part for part in chain(*self.rows) if isinstance(part, Sentence)]

    def joined(self, translations: Mapping[Sentence, str]) -> str:
        rest, *asides = ("".join(it if isinstance(it, str) else translations[it] for it in row) for row in self.rows)
        return self.asides.put_back(rest, asides)

    def _statements(self, text: str, is_aside: bool = False) -> Parts:
        pieces, parts = list(statements(text)), Parts()
        for number, (piece, has_words) in enumerate(pieces):
            is_name = has_words and looks_like_a_name(self.engine, piece) and not self.terms_in(piece)
            if is_name and not is_aside:
                self.names.append(" ".join(WORD.findall(readable(piece))))
            carries_on = (is_aside or number > 0) and not piece[:1].isupper()
            is_cut = is_aside or number < len(pieces) - 1
            parts += self._fitting(piece, carries_on, is_cut) if has_words and not is_name else [piece]
        return parts

    def _fitting(self, text: str, carries_on: bool, is_cut: bool) -> Parts:
        engine, reading, source, target = self.engine, self.engine.reading, self.source, self.target
        whole = Sentence(text, reading, source, target, carries_on, is_cut) if len(text) < LONGEST_PART else None
        if whole and engine.fits(whole.seen):
            return [whole if whole.has_words else text]

        def fits(part: str, stretch: float) -> bool:
            could = len(part) < LONGEST_PART and engine.fits(" ".join("a" * len(part.split())), 2 * stretch)  # quick
            return could and engine.fits(Sentence(part, reading, source, target).seen, stretch)

        pieces = list(cut_to_fit(text, fits, reading.conventions))
        parts = (
            Sentence(piece, reading, source, target, carries_on or number > 0, is_cut or number < len(pieces) - 1)
            for number, (piece, _) in enumerate(pieces)
        )
        return [part if part.has_words else part.text for part in parts]


def parts_to_draw(engine: Engine, text: str, source: str | None, target: str) -> list[Sentence]:
    """What the model is given of a sentence, with no sign of where its asides stand. A name alone counts too."""
    cut = Cut(engine, text, source, target, lambda piece: [piece] * looks_like_a_name(engine, text))
    return [
        Sentence(cut.asides.left_out(part.text), engine.reading, source, target, part.carries_on, part.is_cut)
        for part in cut.sentences
    ]


def _has_plain_words(text: str) -> bool:
    """Not only acronyms, or a unit such as `kg`."""
    words = [word for word in WORD.findall(readable(text)) if len(word) > 1 and word[1:] == word[1:].lower()]
    return any(len(word) > 2 or not word.isascii() or f"{word} " in text for word in words)
