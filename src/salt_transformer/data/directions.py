"""Directions, such as English to Luganda, and the pairs of sentences that a table has for each."""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

from ..model.errors import UsageError
from .table import Table, cell_sizes


class Direction(NamedTuple):
    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.source}-{self.target}"


Pair = tuple[str, str]
Pairs = dict[Direction, list[Pair]]


def sentence_pairs(table: Table, direction: Direction) -> list[Pair]:
    """The rows that have both sides."""
    pairs = zip(table[direction.source], table[direction.target], strict=True)
    return [(source, target) for source, target in pairs if source.strip() and target.strip()]


def available_directions(table: Table) -> list[Direction]:
    filled = {language: cell_sizes(column) > 0 for language, column in table.items()}
    return [Direction(*pair) for pair in permutations(table, 2) if (filled[pair[0]] & filled[pair[1]]).any()]


def target_characters(table: Table, directions: Sequence[Direction]) -> int:
    """In all the pairs of `directions`."""
    sizes = {language: cell_sizes(column) for language, column in table.items()}
    return sum(int(sizes[target][sizes[source] > 0].sum()) for source, target in directions)


def choose_directions(table: Table, wanted: str | Sequence[str]) -> list[Direction]:
    """`wanted` is a list such as `["eng-lug"]`, `all`, or `auto`.

    `auto` is to and from English, and every direction of a language that is never paired with English.
    """
    available = available_directions(table)
    if not available:
        raise UsageError(
            "Once dev and test are set aside, no training row has a sentence in two languages. Add more rows."
        )
    if wanted == "all":
        return available
    if wanted == "auto":
        with_english = {language for direction in available if "eng" in direction for language in direction}
        return [direction for direction in available if "eng" in direction or not with_english.issuperset(direction)]
    by_name = {str(direction): direction for direction in available}
    if missing := [name for name in wanted if name not in by_name]:
        raise UsageError(f"The data has no pairs for {', '.join(missing)}. Choose from: {', '.join(by_name)}.")
    return [by_name[name] for name in dict.fromkeys(wanted)]
