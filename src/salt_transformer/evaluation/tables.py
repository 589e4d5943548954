"""Scores as Markdown."""

from collections.abc import Iterable, Sequence
from io import StringIO
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table


def markdown_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    table = Table(*headers, box=box.MARKDOWN, show_edge=False)
    for column in table.columns[1:]:
        column.justify = "right"
    for row in rows:
        table.add_row(*row)
    Console(file=(text := StringIO()), width=200, force_terminal=False, force_jupyter=False).print(table)
    return text.getvalue()


def figures(scores: dict[str, Any] | None) -> list[str]:
    return [f"{scores[name]:.1f}" if scores else "-" for name in ("bleu", "chrf")]


def describe_evaluation(scores: dict[str, Any]) -> str:
    """`scores` is what `evaluate` returns."""
    rows = {**scores["directions"], "mean": scores["mean"]}
    sunbird = {**scores["sunbird_bleu"]["directions"], "mean": scores["sunbird_bleu"]["mean"]}
    text = markdown_table(
        ["Direction", "BLEU", "chrF", "Sentences", "Sunbird's BLEU"],
        [[name, *figures(row), str(row.get("sentences", "")), f"{sunbird[name]:.1f}"] for name, row in rows.items()],
    )
    text += f"\nBLEU: {scores['signatures']['bleu']}\nchrF: {scores['signatures']['chrf']}\n"
    text += "Sunbird's BLEU: in small letters, with no ASCII punctuation but the apostrophe\n"
    if scores["left_out"]:
        text += f"Rows left out, as trained on: {scores['left_out']:,}\n"
    if against := scores.get("against"):
        tests = {**against["directions"], "pooled": against["pooled"]}
        text += "\n" + markdown_table(
            ["Direction", "BLEU", "Other's", "p", "chrF", "Other's", "p"],
            [[name, *_test(test["bleu"]), *_test(test["chrf"])] for name, test in tests.items()],
        )
        text += f"\nThe other is {against['system']}."
        text += f"\n± is half of a 95% interval, from {against['samples']:,} paired samples. * marks p < 0.05.\n"
    return text


def _test(test: dict[str, Any]) -> list[str]:
    sides = [f"{test[side]['score']:.1f} ± {test[side]['margin']:.1f}" for side in ("model", "other")]
    return [*sides, f"{test['p']:.3f}{'*' if test['p'] < 0.05 else ' '}"]
