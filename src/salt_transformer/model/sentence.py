"""A sentence as the model sees it, and the way back from its translation."""

import re

from .engine import Request
from .literals import hide_literals, restore_literals
from .segmentation import is_all_capitals, sentence_case


class Sentence:
    def __init__(self, text: str) -> None:
        self.text = text
        hidden, self.literals = hide_literals(text)
        self.in_capitals = is_all_capitals(hidden)
        self.seen = sentence_case(hidden) if self.in_capitals else hidden

    def request(self, source: str | None, target: str) -> Request:
        """A small model is apt to write a number twice."""
        return Request(self.seen, source, target, without_repeats=bool(self.literals))

    def finish(self, translation: str) -> str:
        return restore_literals(translation.upper() if self.in_capitals else translation, self.seen, self.literals)

    def label(self, word: str) -> str:
        """A word of `seen`, or of its translation, as a reader would see it."""
        word = word.upper() if self.in_capitals else word
        return re.sub("[0-9]+", lambda number: self.literals.get(number[0], number[0]), word)
