"""What the commands print: results on standard output, and everything else on standard error."""

import errno
import io
import logging
import os
import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import Any

from tqdm import tqdm

from ..counts import counted, doubts_in_words
from ..model.errors import UsageError

MOST_NOTES = 20  # --json and --review have them all


class _AboveProgressBar(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tqdm.write(self.format(record), file=sys.stderr)


def _is_first_process() -> bool:
    """Under `torchrun` or `accelerate launch`, one speaks for all."""
    return os.environ.get("RANK", "0") == "0"


def _show_warning(message: Warning | str, *args: Any, **kwargs: Any) -> None:
    logging.getLogger("salt_transformer").warning("Warning: %s", message)


def set_up() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a redirected stream on Windows has a code page without ŋ
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    logger = logging.getLogger("salt_transformer")
    logger.setLevel(logging.INFO if _is_first_process() else logging.ERROR)
    logger.handlers = [_AboveProgressBar()]
    warnings.showwarning = _show_warning
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")  # transformers reads it too, as it is imported
    if transformers := sys.modules.get("transformers"):
        transformers.logging.disable_progress_bar()


@contextmanager
def checked_output() -> Iterator[None]:
    """Files that we write have messages of their own. This is for standard output, sent to a disk that is full."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        sys.stdout = io.StringIO()  # or Python tries again as it exits
        raise UsageError(f"Could not write the output: {error.strerror}. Make room, and try again.") from error


def print_run(record: dict[str, Any], output: Path) -> None:
    from ..evaluation.tables import figures, markdown_table
    from ..training.commands import OBJECTIVES

    if not _is_first_process():
        return
    best = record["best"]
    ending = "Stopped early" if record["stopped_early"] else "Finished"
    print(f"{ending} after {record['steps']:,} steps and {record['minutes']:.1f} minutes.")
    scores = OBJECTIVES[record["command"]].describe_scores(best)
    print(f"{output} holds the weights of step {best['step']:,}: dev {scores}.")
    if "before" in record:
        table = markdown_table(
            ["Direction", "BLEU before", "chrF before", "BLEU after", "chrF after"],
            [[name, *figures(record["before"].get(name)), *figures(row)] for name, row in best["directions"].items()],
        )
        print(table, end="")
    if kept := record.get("kept"):
        print(
            f"The base model's {len(kept)} rehearsed directions were checked on sentences that it made. "
            f"Against its own translations, which would score 100, chrF is now {fmean(kept.values()):.0f}."
        )


def check_arguments(texts: Sequence[str]) -> None:
    try:
        "".join(texts).encode()
    except UnicodeEncodeError as error:
        raise UsageError("TEXT is not valid Unicode. Put it in a UTF-8 file, and give that as --input.") from error


def print_blocks(blocks: Iterable[bytes]) -> None:
    """As they come, and with their own line ends."""
    for block in blocks:
        with tqdm.external_write_mode():
            sys.stdout.buffer.write(block)
            sys.stdout.buffer.flush()


def print_doubts(notes: Counter[str], doubtful: int, sentences: int) -> None:
    for note, count in notes.most_common(MOST_NOTES):
        print(f"{note} ({counted(count)})", file=sys.stderr)
    if sentences:
        print(doubts_in_words(doubtful, sentences), file=sys.stderr)
