"""Figures with their units, dates, links, placeholders and codes: the words that must come through unchanged.

The model sees a short number in the place of each. It has learnt to copy those, and so it chooses where each one goes.
"""

from collections.abc import Iterable
from itertools import chain, count

import regex

_CURRENCY = "UGX|USD|KES|TZS|RWF|EUR|GBP"
_UNIT = rf"""(?:
    (?:[kcmµμnd]|mc)?[gmlL]|mL|(?:mi?)?mol|mmHg|[kM]?(?:Wh?|V|Hz|[Jj])|k?cal|[KMGT]B|IU|cc
  | ha|lbs?|oz|ft|mph|kph|ppm|tb?sp|°[ ]?[CF]?|℃|℉|%|\p{{Sc}}(?!\d)|{_CURRENCY}|/[=-]
  | (?i:[ap]\.m\.(?=[ ]\p{{Ll}}|,)|[ap]\.?m|o['’ ]?clock)
)[²³]?(?:/(?:[kmd]?[glL]|h|hr|s|min|day|ha))?(?![\p{{L}}\d'’])"""
# A form's line to write on. Three underscores beside a word are Markdown's emphasis, and four dots end a thought.
BLANK = r"""(?<!_)(?:_{2,}+(?:[/-]_{2,}+)++|_{4,}+|(?<!\S)___(?!\w))|(?<![.…])(?:[.…]{5,}+|…{2}[.…]*+)"""
PATTERN = rf"""
    `[^`\n]{{1,200}}+`   # code
  | {BLANK}
  | \$?\{{\{{?[^{{}}\n]{{0,100}}+\}}\}}?   # placeholders
  | (?<!\d)%(?:\d\$|\(\w{{1,60}}+\))?[-+0\#]?\d?(?:\.\d)?[sdif@](?!\p{{L}})
  | (?<!\w)\$[A-Za-z_]\w*+ | %\w{{1,60}}+%
  | <(?:https?|mailto):[^\s<>]{{1,2000}}+>
  | (?<!\S)=[A-Z]++\(\S{{1,200}}\)   # a formula
  | (?<![\w.+-])[\w.+-]++@\w[\w-]*+(?:\.\w[\w-]*+)*+   # an e-mail address
  | (?:   # a link
        (?<![A-Za-z\d])(?i:https?://|ftp://|www\.)
      | (?<![\w.-])(?:[A-Za-z\d-]{{1,63}}+\.){{1,5}}
        (?:
            (?i:com|org|net|edu|gov|info|(?:co|go|ac|or|ne|sc)\.[a-z]{{2}})\b
          | (?:africa|app|dev|int|ai|io|ug|tz|rw|uk)\b
          | (?!and/|s?he/|his/|her/)[a-z]{{2,6}}(?=/)
        )
    )
    (?:[.,;:!?'*]*+(?:[^\s<>"“”’()\[\].,;:!?'*—。，]|\([^\s()]*+\)))*+   # the rest, less the sentence's own marks
  | (?<![\w+])(?:[+0]\d++|\((?:0\d{{1,3}}|\d{{3}})\)|\d{{3}}(?=[ ]\d{{3}}[ ]\d{{4}}))   # a phone number, in groups
    (?:[ \u00a0-]?\(\d{{1,4}}\)\d*+|[ \u00a0-](?:\d{{2,}}+|\d(?=[ -]\d\d))){{1,7}}+(?!\w|[.,:]\d|/[1-9])
  | \*\d++(?:\*\d++){{0,9}}+\#   # a code to dial
  | (?<!\w)[@\#]\p{{L}}\w*+(?:[.@-]\w++)*+   # a mention, a hashtag
  | (?<!\w)[A-Za-z\d]++(?:_[A-Za-z\d]++)++(?!\w)   # snake_case
  | (?<!\w)(?:\d\d?(?:st|nd|rd|th)?[ ](?:of[ ])?\p{{Lu}}\p{{Ll}}{{2,12}}+\.?,?
      | (?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]*+\.?[ ]\d\d?(?:st|nd|rd|th)?,?)
    [ ](?:1[89]|20)\d\d(?!\w|[.,]\d)   # a date
  | (?:
        (?:[A-Z]{{0,2}}\p{{Sc}}|(?<!\w)(?:{_CURRENCY}|[UK]?[Ss]hs\.?))[ \u00a0\u202f]?   # £ 45
      | [\#+]|(?<![^\s(\["“])[-−.]|(?<![A-Za-z])(?:[A-Z]++|[A-Za-z]{{1,3}}+)   # -5, .5, B12
    )?
    \p{{N}}
    (?:
        \p{{N}}|(?:[A-Z]++|[A-Za-z]{{1,3}}+)(?![A-Za-z'’])   # 5mg and H1N1, but not "2weeks"
      | (?:[.,:/–-]|[ ][–-][ ])(?=\p{{N}})|(?<=\b\d{{1,3}})[ \u00a0\u202f](?=\d{{3}}\b)   # 25,000, 9:30, 25 000
      | (?<=\.\d{{1,9}})\.[x*](?!\w)   # 2.14.x
    )*+
    (?:[ \u00a0\u202f]?{_UNIT}|%)?
"""
LITERAL = regex.compile(PATTERN, regex.VERBOSE)
_DIGITS = regex.compile(r"( ?)([0-9]+)")
_NAMED = regex.compile(r"(?r)(?<!\p{L})\p{L}{1,20}-")  # matched backwards from a number, as in COVID-19
_WORD = regex.compile(r"[\p{Lu}\p{Ll}]{3}")  # fewer letters are an ending, as in 14th and 1990s
_SHORT = regex.compile(r"[1-9][0-9]?")  # such a number stands for itself, since the words around it may depend on it
_UNNAMED = regex.compile(r"%[^$(%]*|\{(?:[:!].*)?\}")
_STAND_INS = (47, 83, 62, 59, 38, 74, 96, 25)
_CASED = regex.compile(r"[\p{Lu}\p{Ll}]")


def misplaced_numbers(source: str, translation: str) -> int:
    """How many are missing, repeated or invented."""
    wanted, written = (regex.findall("[0-9]+", text) for text in (source, translation))
    return len({*wanted} ^ {*written}) + len(written) - len({*written})


class StandIns:
    """
    Attributes:
        literals: What each number stands for.
    """

    def __init__(self, literals: Iterable[str]) -> None:
        self.literals: dict[str, str] = {}
        taken = set(literals)
        self.spare = (number for number in map(str, chain(_STAND_INS, count(101))) if number not in taken)

    def hide(self, literal: str) -> str:
        number = literal if _SHORT.fullmatch(literal) and literal not in self.literals else next(self.spare)
        self.literals[number] = literal
        return number

    def missing(self, translation: str) -> list[str]:
        written = {match[2] for match in _DIGITS.finditer(translation)}
        return [number for number in self.literals if number not in written]

    def mend(self, translation: str) -> str:
        """A number that is repeated or invented is taken for a missing one, or else removed."""
        missing, placed = self.missing(translation)[::-1], set()

        def mended(match: regex.Match) -> str:
            number = match[3]
            if number not in self.literals or number in placed:
                if not missing or (match[2] and number not in self.literals):
                    return ""
                number = missing.pop()
            placed.add(number)
            return match[1] + (match[2] or "") + number

        return regex.sub(r"( ?)((?<=\p{L})-)?([0-9]+)", mended, translation).strip()

    def keep_order(self, translation: str) -> None:
        """A program fills in `%s` and `{}` in turn, so they must come in the source's order."""
        numbers = [number for number, literal in self.literals.items() if _UNNAMED.fullmatch(literal)]
        written = [number for _, number in _DIGITS.findall(translation) if number in numbers]
        self.literals.update(zip(written, [self.literals[number] for number in numbers], strict=True))

    def with_its_name(self, number: str, source: str) -> str:
        """`COVID-19` for 19."""
        name = _NAMED.match(source, 0, next(found.start(2) for found in _DIGITS.finditer(source) if found[2] == number))
        return (name[0] if name else "") + number

    def put_back(self, text: str) -> str:
        def literal(match: regex.Match) -> str:
            before = " " if match.start(2) and _CASED.match(text, match.start(2) - 1) else match[1]
            return before + self.literals.get(match[2], match[2]) + (" " if _WORD.match(text, match.end()) else "")

        return _DIGITS.sub(literal, text)
