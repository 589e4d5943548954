"""What a column's header says about its language.

Thousands of short words are also the codes of languages, so a header is trusted only as far as it is unmistakable.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from .languages import is_familiar, meanings
from .local_names import LOCAL_NAMES

IDENTIFIER = re.compile(r"(?i)(?:.*[ _-])?(?:id|no)")
_SUFFIX = re.compile(r"(?i)[ _-](?:source[ _-])?text$")  # the Hub's SALT has lug_text and eng_source_text
# Everyday headers that are also some language's code or name. They count only when the user asks for that language.
_EVERYDAY = re.compile(
    r"(?i)(?:id|no|nr|sn|to|is|src|tgt|trg|idx|key|ref|row|num|seq|uid|sid|pid|tag|url|doc|set|cat|age|sex|tts|asr"
    r"|wav|txt|raw|mt|ts|pos|spk|seg|org|loc|ver|new|old|end|day|male|label)(?:[ _-].*)?"
)
_DECLARED = re.compile(r"\[(\w+)\] *")
_LANGUAGE_WORD = re.compile(r"lang(?:uage)?(?:code|id)?|locale")
_TEXT_WORD = re.compile(r"string|text|sentence|segment|term|phrase")
_SIDES = {"src": "source", "tgt": "target", "trg": "target", "translation": "target", "translated": "target"}


def declared(code: str) -> str:
    """The header for text whose language the file states, so that nothing is guessed: `cat` is then Catalan."""
    return f"[{code}]"


def possible_languages(header: str) -> list[str]:
    """All that `header` could mean, if the user says that it is a language."""
    match = _DECLARED.fullmatch(header)
    return meanings(match[1] if match else _SUFFIX.sub("", header.strip()))


def header_languages(header: str) -> list[str]:
    """Usually one or none. There are more if languages share the name."""
    everyday = _EVERYDAY.fullmatch(header.strip()) or IDENTIFIER.fullmatch(header.strip())
    return [] if everyday else possible_languages(header)


def is_unmistakable(header: str) -> bool:
    """A name in full, or the code of a familiar language. `Pl` and `Def` are as likely a plural and a definition."""
    codes, letters = header_languages(header), len(header.strip())
    if letters < 3:
        return any(code == "eng" or code in LOCAL_NAMES for code in codes)
    return any(letters > 3 or is_familiar(code) or "qaa" <= code <= "qtz" for code in codes)


def doubtful_headers(headers: Sequence[str]) -> list[str]:
    """Of headers that could be languages: beside two unmistakable ones, the others that are written in another way."""

    def manner(header: str) -> tuple[int, bool, bool]:
        return len(header.strip()), header.islower(), header.isupper()

    sure = [header for header in headers if is_unmistakable(header)]
    return [header for header in headers if len(sure) > 1 and manner(header) not in map(manner, sure)]


@lru_cache(maxsize=64)
def labelled_columns(headers: tuple[str, ...]) -> dict[str, str]:
    """For a table that names its languages in cells: `{"sourceString": "sourceLang", "targetString": "targetLang"}`."""
    labels: dict[str, str] = {}
    texts: dict[str, str] = {}
    for header in sorted(headers, key=lambda header: not _TEXT_WORD.search(header.casefold())):
        name = re.sub(r"[\W_]", "", header.casefold())
        found, word = (labels, _LANGUAGE_WORD) if _LANGUAGE_WORD.search(name) else (texts, _TEXT_WORD)
        side = word.sub("", name)
        found.setdefault(_SIDES.get(side, side), header)
    columns = {texts[side]: label for side, label in labels.items() if side in texts}
    return columns if len(columns) > 1 else {}
