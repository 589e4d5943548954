"""Which languages a model translates between, and by which way."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .errors import UsageError


@dataclass(frozen=True)
class Abilities:
    """
    Args:
        directions: Such as `eng-lug`. Empty if they are not known.
        unlisted: Whether it may know pairs that `directions` lacks.
        stale: Those that its latest training left out.
        through_english: Those that it knows, but translates better by way of English.
        needs_source: Whether it has to be told a text's language.
        any_source: Whether it takes sources that `languages`, which are then its targets, lack.
    """

    languages: Sequence[str]
    directions: Sequence[str] = ()
    unlisted: bool = False
    stale: Sequence[str] = ()
    translates: bool = True
    needs_source: bool = False
    any_source: bool = False
    through_english: Sequence[str] = ()

    @classmethod
    def of(cls, config: Mapping[str, Any], languages: Sequence[str]) -> "Abilities":
        """From the fields of a `SaltConfig`."""
        directions, stale = (config.get(name) or () for name in ("directions", "stale_directions"))
        translates = config.get("trained_heads") != ["fill-mask"]
        unlisted, indirect = bool(config.get("unlisted_directions")), config.get("through_english") or ()
        return cls(languages, directions, unlisted, stale, translates, through_english=indirect)

    def check_translates(self) -> None:
        if not self.translates:
            raise UsageError("This is a masked language model. Start a translator from it with `train --init`.")

    def check_language(self, language: str) -> None:
        if language not in self.languages:
            raise UsageError(f"This model has no language '{language}'. Choose one of: {', '.join(self.languages)}.")

    def knows(self, source: str, target: str) -> bool:
        return f"{source}-{target}" in self.directions or self.unlisted or not self.directions

    def sources_for(self, target: str) -> list[str]:
        known = () if self.any_source else self.languages
        return [source for source in known if source != target and self.route(source, target)]

    def route(self, source: str, target: str) -> list[str]:
        """The languages to translate into in turn: `target` alone, another on the way to it, or none if it can't."""
        if self.knows(source, target):
            return ["eng", target] if f"{source}-{target}" in self.through_english else [target]
        for via in ("eng", *self.languages) if source != target else ():
            if self.knows(source, via) and self.knows(via, target):
                return [via, target]
        return []

    def check_direction(self, source: str | None, target: str) -> None:
        self.check_language(target)
        if source is not None and not self.any_source:
            self.check_language(source)
        if not (self.route(source, target) if source else self.sources_for(target) or not self.directions):
            asked = f"{source}-{target}" if source else f"translation into {target}"
            trained = ", ".join(self.directions)
            raise UsageError(f"This model was not trained on {asked}. Its directions are: {trained}.")
        if source is None and self.needs_source and len(self.sources_for(target)) != 1:
            raise UsageError("This model has to be told the text's language. Give --from (in Python, src_lang).")

    def warn_if_stale(self, source: str | None, target: str) -> None:
        if stale := [name for name in self.stale if name.endswith(f"-{target}") and name.startswith(source or "")]:
            message = f"This model was last trained without {', '.join(stale)}, and may have forgotten."
            warnings.warn(message, stacklevel=1)
