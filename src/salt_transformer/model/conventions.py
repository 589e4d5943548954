"""What a language's words do to a figure or a sentence. These are data, in a model's config: see docs/text.md."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import regex

_FIGURE = r"(?P<figure>\d{1,9}(?:[.,:]\d{1,3}){0,3})(?![\w%]|[.,:]\d)"
_TIME = regex.compile(r"(1[0-2]|0?[1-9])(?:[:.]([0-5]\d))?")


class Conventions:
    """Those of all a model's languages together. The words differ, so a text's language need not be known."""

    def __init__(self, languages: Mapping[str, Mapping[str, Any]] | None = None) -> None:
        self.languages = languages = languages or {}

        def listed(name: str) -> dict[str, str]:
            return {word.lower(): code for code, facts in languages.items() for word in facts.get(name, ())}

        self.clocks, self.multipliers = listed("clock"), listed("multipliers")
        self.joiners, self.negations = set(listed("joiners")), set(listed("negations"))
        lengths, hours = list(listed("durations")) or ["\0"], list(listed("hours"))
        words = [*self.clocks, *hours, *self.multipliers]
        self.duration = regex.compile(r"(?i)\b\L<lengths> \L<hours> (\d+)", lengths=lengths, hours=hours or ["\0"])
        # A word, and the figure that it changes.
        self.expression = regex.compile(
            rf"(?i)(?<!\b\L<lengths> )(?<!\w)(?P<word>\L<words>) {_FIGURE}" if words else "(?!)",
            **({"lengths": lengths, "words": words} if words else {}),
        )

    def first_hour(self, language: str | None) -> int:
        """The time of day from which it counts hours."""
        return self.languages.get(language or "", {}).get("first_hour", 0)

    def with_durations(self, source: str, translation: str, target: str | None) -> str:
        """One word may be both "hours" and "o'clock", and so a model may make a time of day of a length of time."""
        facts = self.languages.get(target or "", {})
        for figure in self.duration.findall(source) if facts.keys() >= {"whole_hour", "some_hours"} else ():
            time, length = (facts[name].replace("{}", figure) for name in ("whole_hour", "some_hours"))
            translation = length.join(regex.split(rf"(?<!\d){regex.escape(time)}(?!\d)", translation))
        return translation

    def render(self, expression: regex.Match, target: str | None) -> tuple[str, str]:
        """The words that the model should still see, and the rest: as a reader of `target` needs it, or as typed."""
        word, figure = expression["word"].lower(), expression["figure"]
        if word in self.multipliers and regex.fullmatch(r"\d+(\.\d\d?)?", figure):
            value = Decimal(figure) * self.languages[self.multipliers[word]]["multipliers"][word]
            return "", f"{value.normalize():,f}"
        pattern = self.languages.get(target or "", {}).get("whole_hour")
        if word in self.clocks and pattern and (time := _TIME.fullmatch(figure)):
            hour = (int(time[1]) + self.first_hour(self.clocks[word]) - self.first_hour(target) - 1) % 12 + 1
            shown = f"{hour}:{time[2]}" if time[2] else pattern.replace("{}", str(hour))
            return expression["word"].rpartition(" ")[0] + " ", shown
        before, space, last = expression["word"].rpartition(" ")
        return before + space, f"{last} {figure}"
