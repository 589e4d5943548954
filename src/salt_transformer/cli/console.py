"""What the commands print: results on standard output, and everything else on standard error."""

import io
import logging
import sys
from pathlib import Path
from typing import Any

import transformers
from rich import box
from rich.console import Console
from rich.table import Table
from tqdm.auto import tqdm


class _AboveProgressBar(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tqdm.write(self.format(record), file=sys.stderr)


def set_up() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a redirected stream on Windows has a code page without ŋ
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    logger = logging.getLogger("salt_transformer")
    logger.setLevel(logging.INFO)
    logger.handlers = [_AboveProgressBar()]
    transformers.logging.disable_progress_bar()


def print_scores(scores: dict[str, Any]) -> None:
    table = Table("Direction", "BLEU", "chrF", "Sentences", box=box.MARKDOWN, show_edge=False)
    for column in table.columns[1:]:
        column.justify = "right"
    for name, row in {**scores["directions"], "mean": scores["mean"]}.items():
        table.add_row(name, f"{row['bleu']:.1f}", f"{row['chrf']:.1f}", str(row.get("sentences", "")))
    Console().print(table)
    print(f"BLEU: {scores['signatures']['bleu']}\nchrF: {scores['signatures']['chrf']}")


def print_run(record: dict[str, Any], output: Path) -> None:
    best = record["best"]
    ending = "Stopped early" if record["stopped_early"] else "Finished"
    print(f"{ending} after {record['steps']:,} steps and {record['minutes']:.1f} minutes.")
    print(f"{output} holds the weights of step {best['step']:,}: dev BLEU {best['bleu']:.1f}, chrF {best['chrf']:.1f}.")
