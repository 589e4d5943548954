"""Tags, emphasis, links, brackets, quotes and symbols. The model never sees them.

They are lifted off the sentence, and laid on the words of its translation that answer to the words that they held.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import regex

TAG = r"""</?[A-Za-z][\w:.-]*+(?:\s(?:[^<>"']|"[^"<>]{0,2000}+"|'[^'<>]{0,2000}+'){0,2000}+|/)?>"""
LINK_END = r"\]\[[^\[\]]{1,200}+\]|\]\((?:[^()\s]|\([^()\s]{0,200}+\)){0,2000}+(?:[ ]\"[^\"]{0,200}+\")?\)"
MARK = rf"""{TAG}|{LINK_END}|!\[|\*{{1,3}}|_{{1,3}}|~~|[\p{{Ps}}\p{{Pe}}"“”«»‹›]
  | (?<![\w'‘’])['‘](?=\w(?:[^'‘’]|\b['’]\b){{0,200}}+(?<!\s)['’](?!\w))|(?<!\s)['’](?!\w)"""
ASIDE_PLACES = [chr(0xF0000 + number) for number in range(20)]  # private-use characters, for `asides.py`
_VOID = {"br", "hr", "img", "input", "meta", "link", "wbr"}
_KINDS = {"![": "[", "]": "[", ")": "(", "”": '"', "“": '"', "„": '"', "»": "«", "›": "‹", "’": "'", "‘": "'"}
_END_MARKS = regex.compile(r"(?r)[\p{Terminal_Punctuation}…]*+")
LEAST_EVIDENCE = 1.0  # nats. With less, the words that a mark held were probably left out.

Span = tuple[int, int]  # of words: the first, and the one after the last
Evidence = Callable[[Span], Sequence[float]]  # how much each word of a translation depends on these of the source


@dataclass
class Mark:
    """
    Attributes:
        place: The number of words that begin before it.
        space: What stood between it and the word before it, or after it if it comes first.
        after_stop: Whether it followed a punctuation mark.
        side: 1 if it opens, -1 if it closes, and 0 if it stands alone.
    """

    text: str
    place: int
    space: str = ""
    after_stop: bool = False
    side: int = 0
    kind: str = ""


@dataclass
class _Pair:
    """Either mark may be in another sentence."""

    opener: Mark | None
    closer: Mark | None
    parent: "_Pair | None"
    source: Span = (0, 0)
    target: Span | None = None


def read_mark(text: str, before: str, after: str) -> tuple[int, str]:
    """Its side, and a name that it shares with its partner. `before` and `after` are the characters beside it."""
    if tag := regex.match(r"<(/?)([\w:.-]+)", text):
        return 0 if tag[2].lower() in _VOID or text.endswith("/>") else -1 if tag[1] else 1, tag[2].lower()
    if text[0] in "])" or regex.match(r"\p{Pe}", text):
        return -1, _KINDS.get(text[0], chr(ord(text[0]) - (2 if text == "}" else 1)))
    kind = _KINDS.get(text, text)
    if text in ("![", "«", "‹") or regex.match(r"\p{Ps}", text):
        return 1, kind
    opens, closes = bool(after.strip()) and not before.isalnum(), bool(before.strip()) and not after.isalnum()
    if opens and closes:  # between two other marks
        opens = not regex.match(r"[\p{Terminal_Punctuation}\p{Pe}]", after) and not _END_MARKS.match(before)[0]
    return 1 if opens else -1 if closes or text in "»›" else 0, kind


class Marks:
    def __init__(self, marks: list[Mark], words: int) -> None:
        self.marks, self.words = marks, words
        self.pairs: list[_Pair] = []  # each after the one that holds it
        self.holders: list[_Pair | None] = []  # of each mark
        self._match()

    def _match(self) -> None:
        partners, waiting = {}, list[int]()
        for number, mark in enumerate(self.marks):
            if mark.side > 0:
                waiting.append(number)
            elif mark.side < 0:  # an opener that was never closed, such as `<li>`, is passed over
                near = range(len(waiting) - 1, max(-1, len(waiting) - 9), -1)
                if (depth := next((at for at in near if self.marks[waiting[at]].kind == mark.kind), None)) is not None:
                    partners[waiting[depth]] = number
                    for unclosed in waiting[depth + 1 :]:
                        self.marks[unclosed].side = 0
                    del waiting[depth:]
                elif waiting:
                    mark.side = 0
        closed = set(partners.values())
        lone = [mark for number, mark in enumerate(self.marks) if mark.side < 0 and number not in closed]
        holder = None
        for mark in reversed(lone):
            self.pairs.append(holder := _Pair(None, mark, holder, (0, mark.place)))
        for number, mark in enumerate(self.marks):
            self.holders.append(holder)
            if mark.side > 0:
                closer = self.marks[partners[number]] if number in partners else None
                end = closer.place if closer else self.words
                self.pairs.append(holder := _Pair(mark, closer, holder, (mark.place, end)))
            elif mark.side < 0 and holder:
                holder = holder.parent

    def spans(self) -> set[Span]:
        """Those that `lay_on` may need evidence for."""
        spans = {pair.source for pair in self.pairs if pair.source[0] < pair.source[1]} - {(0, self.words)}
        return spans | {span for mark in self._loose() if 0 < mark.place < self.words for span in self._beside(mark)}

    def _beside(self, mark: Mark) -> list[Span]:
        """A symbol goes with the word before it. An aside follows a whole phrase, whose words may change places."""
        if mark.text in ASIDE_PLACES:
            return [(0, mark.place), (mark.place, self.words)]
        return [(mark.place - 1, mark.place)]

    def _word_before(self, mark: Mark, room: range, evidence: Evidence) -> int:
        before, *after = map(evidence, self._beside(mark))
        if not after:
            return best_run(before, room)[1] - 1
        leads = list(accumulate(before[at] - after[0][at] for at in room[:-1] or room))
        return room[leads.index(max(leads))]

    def _loose(self) -> list[Mark]:
        empty = (pair for pair in self.pairs if pair.source[0] >= pair.source[1])
        return [mark for mark in self.marks if not mark.side] + [m for p in empty for m in (p.opener, p.closer) if m]

    def lay_on(self, words: list[str], evidence: Evidence) -> tuple[str, bool]:
        """The translation with every mark, once and well nested; and whether it is unclear where some belong."""
        before, after, is_unclear = dict[int, int](), dict[int, int](), False  # the word that each mark stands at
        taken: dict[int, set[int]] = {}
        for pair in (pair for pair in self.pairs if pair.source[0] < pair.source[1]):
            outer = pair.parent.target if pair.parent else (0, len(words))
            used = taken.setdefault(id(pair.parent), set())
            free = [at for at in range(*outer or (0, 0)) if at not in used]
            if not free:  # it stays empty, at the end of what holds it
                is_unclear, holder = True, pair.parent
                while holder and not holder.target:
                    holder = holder.parent
                last = (holder.target[1] if holder and holder.target else len(words)) - 1
                after |= {id(pair.opener): last, id(pair.closer): last}
                continue
            if pair.source == (pair.parent.source if pair.parent else (0, self.words)) and not used:
                first, end = free[0], free[-1] + 1
            else:
                scores = evidence(pair.source)
                first, end = best_run(scores, free)
                is_unclear |= max(scores[first:end]) < LEAST_EVIDENCE
                first = free[0] if pair.opener is None else first
                end = free[-1] + 1 if pair.closer is None else end
            pair.target = first, end
            used.update(range(first, end))
            before[id(pair.opener)], after[id(pair.closer)] = first, end - 1

        starts, ends = [""] * len(words), [list[Mark]() for _ in words]
        for mark, holder in zip(self.marks, self.holders, strict=True):
            if id(mark) in before:
                starts[before[id(mark)]] += mark.text
            elif id(mark) in after:
                ends[after[id(mark)]].append(mark)
            elif mark.place == 0:
                starts[0] += mark.text + mark.space
            else:
                while holder and not holder.target:
                    holder = holder.parent
                room = range(*holder.target) if holder and holder.target else range(len(words))
                at_end = mark.place >= (holder.source[1] if holder else self.words)
                ends[room[-1] if at_end else self._word_before(mark, room, evidence)].append(mark)
        return " ".join(map(_marked, starts, words, ends)), is_unclear


def best_run(scores: Sequence[float], free: Sequence[int]) -> Span:
    """The neighbouring free words that together stand out the most."""
    cost = max(max(scores[at] for at in free) / 4, 0.3)
    best, best_total, first, total = (free[0], free[0] + 1), -float("inf"), free[0], 0.0
    for previous, at in zip([None, *free], free, strict=False):
        if total <= 0 or previous != at - 1:
            first, total = at, 0.0
        total += scores[at] - cost
        if total > best_total:
            best, best_total = (first, at + 1), total
    return best


def _marked(start: str, word: str, ends: list[Mark]) -> str:
    """A mark goes before the word's punctuation, unless it or an earlier one came after the source's."""
    cut = _END_MARKS.match(word).start() or len(word)
    inside = next((number for number, mark in enumerate(ends) if mark.after_stop), len(ends))
    texts = [mark.space * (not mark.side) + mark.text for mark in ends]
    first, second = "".join(texts[:inside]), "".join(texts[inside:])
    return start + word[:cut] + first + word[cut:] + second
