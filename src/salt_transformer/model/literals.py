"""Figures, links and e-mail addresses: the parts of a sentence that must come through unchanged.

The model sees a short number in the place of each. It has learnt to copy those, and so it chooses where each one goes.
"""

from itertools import chain, count

import regex

LITERAL = regex.compile(
    r"""
    (?<![\w.+-])[\w.+-]++@\w[\w-]*+(?:\.\w[\w-]*+)*+   # an e-mail address
  | (?:   # a link
        (?<![A-Za-z\d])(?i:https?://|ftp://|www\.)
      | (?<![\w.-])(?:[A-Za-z\d-]{1,63}+\.){1,5}
        (?:
            (?i:com|org|net|edu|gov|info|(?:co|go|ac|or|ne|sc)\.[a-z]{2})\b
          | (?:africa|app|dev|int|ai|io|ug|tz|rw|uk)\b
          | (?!and/|s?he/|his/|her/)[a-z]{2,6}(?=/)
        )
    )
    (?:[.,;:!?'*]*+(?:[^\s<>"“”’()\[\].,;:!?'*—。，]|\([^\s()]*+\)))*+   # the rest, less the sentence's own marks
  | (?<![\w+])(?:[+0]\d++|\((?:0\d{1,3}|\d{3})\)|\d{3}(?=[ ]\d{3}[ ]\d{4}))   # a phone number, in groups
    (?:[ \u00a0-]?\(\d{1,4}\)\d*+|[ \u00a0-](?:\d{2,}+|\d(?=[ -]\d\d))){1,7}+(?!\w|[.,:]\d|/[1-9])
  | \*\d++(?:\*\d++){0,9}+\#   # a code to dial
  | (?:[\p{Sc}\#+]|(?<![^\s(\["“])[-−.]|(?<![A-Za-z])(?:[A-Z]++|[A-Za-z]{1,3}+))?   # $5, -5, .5, B12
    \p{N}
    (?:
        \p{N}|(?:[A-Z]++|[A-Za-z]{1,3}+)(?![A-Za-z])   # 5mg and H1N1, but the word of "2weeks" is to be translated
      | [.,:/–-](?=\p{N})|(?<=\b\d{1,3})[ \u00a0\u202f](?=\d{3}\b)   # 25,000, 9:30, 25 000
    )*+
    (?:%|/[=-]|°[CF]?)?
    """,
    regex.VERBOSE,
)
_DIGITS = regex.compile(r"( ?)([0-9]+)")
_NAMED = regex.compile(r"(?r)(?<!\p{L})\p{L}{1,20}-")  # matched backwards from a number, as in COVID-19
_WORD = regex.compile(r"[\p{Lu}\p{Ll}]{3}")  # fewer letters are an ending, as in 14th and 1990s
_SHORT = regex.compile(r"[1-9][0-9]?")  # such a number stands for itself, since the words around it may depend on it
_STAND_INS = (47, 83, 62, 59, 38, 74, 96, 25)
_CASED = regex.compile(r"[\p{Lu}\p{Ll}]")


def hide_literals(sentence: str) -> tuple[str, dict[str, str]]:
    """The sentence with a number in the place of each literal, and the literal that each number stands for."""
    found = set(LITERAL.findall(sentence))
    if not found:
        return sentence, {}
    literals: dict[str, str] = {}
    spare = (number for number in map(str, chain(_STAND_INS, count(101))) if number not in found)

    def stand_in(match: regex.Match) -> str:
        number = match[0] if _SHORT.fullmatch(match[0]) and match[0] not in literals else next(spare)
        literals[number] = match[0]
        touches_another = sentence[match.end() : match.end() + 1] and LITERAL.match(sentence, match.end())
        return f"{number} " if touches_another else number

    return LITERAL.sub(stand_in, sentence), literals


def restore_literals(translation: str, source: str, literals: dict[str, str]) -> str:
    """Put each literal back, exactly once, whatever the model did. `source` is what `hide_literals` gave."""
    if not literals:
        return translation
    written = {match[2] for match in _DIGITS.finditer(translation)}
    missing = [number for number in literals if number not in written]
    placed = set()

    def mend(match: regex.Match) -> str:
        """A number that is repeated, or badly copied, is taken for a missing one, or else removed."""
        number = match[2]
        if number not in literals:
            is_slip = any(number[0] == n[0] for n in literals) or any(len(number) == len(n) > 1 for n in missing)
            if not is_slip or _NAMED.match(translation, 0, match.start(2)):
                return match[0]  # the model's own, perhaps for a number that the source spells out
        if number not in literals or number in placed:
            if not missing:
                return ""
            number = missing.pop(0)
        placed.add(number)
        return match[1] + number

    words = _DIGITS.sub(mend, translation).split()
    for number in missing:  # it goes as far into the translation as it was into the source
        before = next(match.start(2) for match in _DIGITS.finditer(source) if match[2] == number)
        place = round(len(words) * before / max(1, len(source) - len(number) - 1))
        ends_with_mark = bool(words) and not words[-1][-1].isalnum()
        name = _NAMED.match(source, 0, before)
        words.insert(min(place, len(words) - ends_with_mark), (name[0] if name else "") + number)
    text = " ".join(words)

    def put_back(match: regex.Match) -> str:
        if match[2] not in literals:
            return match[0]
        before = " " if match.start(2) and _CASED.match(text, match.start(2) - 1) else match[1]
        return before + literals[match[2]] + (" " if _WORD.match(text, match.end()) else "")

    return _DIGITS.sub(put_back, text)
