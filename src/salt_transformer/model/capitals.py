"""Read a sentence a second time, with its opening word in small letters, and keep the better translation.

A vocabulary may have `keep` whole, and spell `Keep` as `K ee p`. The model takes such pieces for a name, and copies
them. Small letters are not always better: the word may be a name after all, and few sources in training began so.
"""

from collections.abc import Callable, Mapping, Sequence

from .choosing import Choice
from .engine import Engine, Request
from .reading import WORD
from .sentence import Sentence

Ask = Callable[[list[Request]], Mapping[Request, Choice]]


def best_readings(engine: Engine, sentences: Sequence[Sentence], ask: Ask) -> list[tuple[Sentence, Choice]]:
    """Each sentence as it is best read, with its translation."""
    openings = [sentence.opening_words() for sentence in sentences]
    forms = list({form for row in openings for word in row.values() for form in (word, word.lower())})
    tokens = dict(zip(forms, engine.token_counts(forms), strict=True)) if forms else {}
    splits = [{at: word for at, word in row.items() if tokens[word.lower()] < tokens[word]} for row in openings]
    readings = [
        [it, it.with_small_letters(split)] if split else [it] for it, split in zip(sentences, splits, strict=True)
    ]
    choices = ask([reading.request() for row in readings for reading in row])

    def best(row: list[Sentence], split: Mapping[int, str]) -> tuple[Sentence, Choice]:
        """A copy is sure of itself, so confidence can't be left to judge one. But only a word that is frequent enough
        to have a token of its own is surely no name, as `Grace` may be."""
        frequent = {word.lower() for word in split.values() if tokens[word.lower()] == 1}

        def merit(found: tuple[Sentence, Choice]) -> tuple[int, float]:
            return len(frequent.difference(WORD.findall(found[1].text.lower()))), found[1].confidence

        return max(((reading, choices[reading.request()]) for reading in row), key=merit)

    return list(map(best, readings, splits))
