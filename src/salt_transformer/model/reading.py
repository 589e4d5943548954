"""What a model can read: the characters and the words that it was trained on."""

import unicodedata
from collections.abc import Iterable

import regex

from .conventions import Conventions
from .detection import Detector

WORD = regex.compile(r"[\p{L}\p{M}]++(?:['’ꞌʼ][\p{L}\p{M}]++)*+")
SHORT_WORD = 3  # letters. A heading may leave such a word in small letters.
_STOPS = regex.compile(r"[\p{Terminal_Punctuation}…¿¡]")


class Reading:
    """
    Args:
        tokens: The vocabulary. Without it, every letter counts as known.
    """

    def __init__(
        self, tokens: Iterable[str] = (), detector: Detector | None = None, conventions: Conventions | None = None
    ) -> None:
        self.detector, self.conventions = detector, conventions or Conventions()
        tokens = [token.removeprefix("▁") for token in tokens if not token.startswith("<")]
        alone = "".join(token for token in tokens if len(token) == 1)
        # A letter that is in no longer token was hardly seen, unless its script has a letter for a whole word.
        letters = "".join(token for token in tokens if len(token) > 1) + "".join(regex.findall(r"\p{Lo}", alone))
        self.letters = {*letters.lower(), *letters.upper(), *"'’ꞌꞋʼ"} if tokens else None
        self.stops = {*_STOPS.findall(alone), *".,;:!?'’‘/-"} if tokens else None

    def knows_mark(self, mark: str) -> bool:
        return mark in self.stops if self.stops else mark in "'’‘/-" or bool(_STOPS.match(mark))

    def spelt(self, word: str) -> str | None:
        """`word` in letters that the model knows. `None` for a name with others, and for a word of another script."""
        if self.letters is None or all(letter.isascii() or letter in self.letters for letter in word):
            return word
        word = unicodedata.normalize("NFC", word)
        for facts in self.conventions.languages.values():
            for letter, others in facts.get("respell", {}).items():
                word = word.replace(letter, others)
        bare = (letter if letter in self.letters else unicodedata.normalize("NFD", letter)[0] for letter in word)
        if word.islower():  # a stray accent
            word = regex.sub(r"\p{M}", lambda mark: mark[0] * (mark[0] in (self.letters or ())), "".join(bare))
        return word if word and all(letter.isascii() or letter in self.letters for letter in word) else None

    def is_common(self, word: str, context: str) -> bool:
        """Whether it is known as an ordinary word of the language of the text around it."""
        if self.detector is None or not self.detector.is_common(word, None):
            return False
        return self.detector.is_common(word, self.detector.detect([context])[0])

    def has_needless_capital(self, word: str, language: str | None) -> bool:
        return word != "I" and word[0].isupper() and word[1:] == word[1:].lower() and self._is_ordinary(word, language)

    def untranslated(self, text: str, translation: str, source: str | None, target: str) -> set[str]:
        """The ordinary words of `text` that are in `translation` too, and that training never saw in its language."""
        if (detector := self.detector) is None:
            return set()
        copied = set(WORD.findall(text)).intersection(WORD.findall(translation.lower()))
        return {word for word in copied if self._is_ordinary(word, source) and not detector.is_common(word, target)}

    def _is_ordinary(self, word: str, language: str | None) -> bool:
        """In `language`, and a name in none."""
        return self.detector is not None and all(self.detector.is_common(word, where) for where in (language, None))

    def in_sentence_case(self, text: str, language: str | None) -> str:
        """A heading's ordinary words in small letters. The model would copy them, as it does names."""
        words = [word for word in WORD.findall(text) if len(word) == 1 or not word.isupper()]
        if len(words) < 2 or any(word.islower() and len(word) > SHORT_WORD for word in words) or not self.detector:
            return text
        capitalised = [word for word in words[1:] if word[0].isupper()]
        if 2 * len(capitalised) < len(words) - 1:
            return text
        ordinary = self.detector.ordinary(capitalised, language) - {"I", *words[-1:] * (len(words[-1]) == 1)}  # Plan A
        start = WORD.search(text).end()
        return text[:start] + WORD.sub(lambda word: word[0].lower() if word[0] in ordinary else word[0], text[start:])

    def is_name(self, text: str) -> bool:
        """Whether it is nothing but a name or two."""
        words = WORD.findall(text)
        if self.detector is None or not 0 < len(words) <= 3 or not all(word[0].isupper() for word in words):
            return False
        readable = all(word.upper() != word.lower() for word in words) and any(map(self.spelt, words))
        return readable and not self.detector.ordinary(words)
