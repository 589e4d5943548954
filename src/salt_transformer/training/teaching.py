"""`--teacher`: another model translates real text, and the pairs join the corpus, for both directions."""

import json
import logging
import time
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

from ..data.directions import Direction, Pairs
from ..data.parts import Part
from ..data.rows import Rows
from ..engines.loading import load_engine
from ..model.engine import Engine
from ..model.errors import UsageError
from ..progress import progress_bar
from .defaults import DEFAULT_MINUTES
from .preparing.monolingual import Texts, shares, texts_hash, translate_share, ways_from
from .processes import Processes
from .writing.card import describe_sources
from .writing.folder import LESSON, RunFolder
from .writing.made_pairs import read_pairs, write_pairs, write_whole

logger = logging.getLogger(__name__)

TIME_SHARE = 0.6  # of a budget in minutes. A large teacher translates far more slowly than its pupil learns.
LEAST_ROUND_TRIP = 0.7  # so that a good teacher loses few of its costly pairs
SAVING_SECONDS = 60


class Lesson:
    """The teacher's work for one run. It is stored as it goes, so a run that is stopped does not start it again.

    Args:
        request: What it is made from. A folder that holds the lesson for another request is refused.

    Attributes:
        seconds: That earlier commands spent on it.
    """

    def __init__(
        self, teacher: str, texts: Texts, request: dict[str, Any], folder: RunFolder, device: str | None
    ) -> None:
        self.teacher, self.texts, self.device = teacher, texts, device
        self.notes, self.path = folder.path / LESSON, folder.private / "taught.jsonl"
        self.state: dict[str, Any] = {"request": request, "shares": 0, "seconds": 0.0, "finished": False}
        self.pairs: Pairs = {}
        try:
            stored = json.loads(self.notes.read_bytes())
            is_ours = stored["request"] == request
        except (OSError, ValueError, TypeError, KeyError):
            stored, is_ours = None, not folder.record
        if not is_ours:
            raise UsageError(
                f"{folder.path} holds a run with another --teacher, other text or other languages. "
                "Repeat its command to carry it on, or give a new folder as --output."
            )
        if stored and (pairs := read_pairs(self.path)) is not None:
            self.state, self.pairs = stored, pairs
        self.seconds = self.state["seconds"]

    def work(self, languages: Sequence[str], minutes: float | None, seed: int) -> Iterator[None]:
        """A share at a time. With no `minutes`, all the text is translated."""
        if self.state["finished"]:
            return
        started = saved = time.monotonic()
        engine = load_engine(self.teacher, self.device)
        ways = self._ways(engine, languages)
        logger.info("%s is translating the text: %s.", self.teacher, ", ".join(map(str, ways)))
        work = shares(engine, self.texts, ways, str(seed), None)[self.state["shares"] :]
        for way, sentences in progress_bar("Translating", "batch", work):
            if minutes and self.state["seconds"] > 60 * TIME_SHARE * minutes and self.state["shares"] >= len(ways):
                break
            pairs = [*self.pairs.get(way, ()), *translate_share(engine, way, sentences, LEAST_ROUND_TRIP)]
            self.pairs[way] = list(dict.fromkeys(pairs))  # a kill may have come between saving the two files
            self.state |= {"shares": self.state["shares"] + 1, "seconds": self.seconds + time.monotonic() - started}
            if time.monotonic() - saved > SAVING_SECONDS:
                self._save()
                saved = time.monotonic()
            yield None
        if not any(self.pairs.values()):
            raise UsageError(f"{self.teacher} only copied the text, or found it too long. Check the text's language.")
        self.state["finished"] = True
        self._save()

    def _ways(self, engine: Engine, languages: Sequence[str]) -> list[Direction]:
        abilities = engine.abilities
        abilities.check_translates()
        known = [
            Direction(source, target)
            for source, target in permutations(dict.fromkeys([*self.texts, *languages]), 2)
            if target in abilities.languages and (abilities.any_source or source in abilities.languages)
        ]
        ways = ways_from(self.texts, [direction for direction in known if abilities.route(*direction)])
        if lacking := [language for language in self.texts if all(way.source != language for way in ways)]:
            others = ", ".join(language for language in languages if language != lacking[0]) or "another language"
            raise UsageError(
                f"{self.teacher} does not translate {lacking[0]} into {others}. "
                "Give another --teacher, or leave that text out."
            )
        return ways

    def _save(self) -> None:
        if not self.notes.exists():  # it marks the folder as a run's, so it comes first
            write_whole(self.notes, json.dumps(self.state | {"shares": 0, "seconds": 0.0, "finished": False}))
        write_pairs(self.path, self.pairs)
        write_whole(self.notes, json.dumps(self.state))


def taught_parts(pairs: Pairs, given: Sequence[Part]) -> list[Part]:
    """A source for each direction. A part of it is held out as dev only where people's translations are lacking."""
    parts = []
    for way, rows in sorted(pairs.items()):
        splits = {"train": Rows((("", dict(zip(way, pair, strict=True))) for pair in rows), {})}
        if any(set(way) <= set(part.columns.values()) for part in given):
            splits["dev"] = Rows((), {})
        parts += [Part(splits, dict(zip(way, way, strict=True)), [way.source])] * bool(rows)
    return parts


def teach(
    teacher: str,
    texts: Texts,
    languages: Sequence[str],
    settings: dict[str, Any],
    folder: RunFolder,
    device: str | None,
    processes: Processes,
) -> tuple[Pairs, float]:
    """The teacher's pairs, and the seconds that earlier commands spent on them."""

    def work() -> Iterator[tuple[Pairs, float] | None]:
        request = {"teacher": describe_sources([teacher]), "text": texts_hash(texts), "languages": sorted(languages)}
        lesson = Lesson(teacher, texts, request, folder, device)
        minutes = None if "steps" in settings else settings.get("minutes", DEFAULT_MINUTES)
        yield from lesson.work(languages, minutes, settings.get("seed", 0))
        yield lesson.pairs, lesson.seconds

    steps = work()
    while (result := processes.on_main(lambda: next(steps))) is None:  # a share at a time, or a wait times out
        pass
    return result
