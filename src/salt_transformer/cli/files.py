"""The text that `translate` reads and writes. It is handled as bytes, so that line ends stay as they came."""

import sys
from collections.abc import Sequence
from pathlib import Path

from ..model.errors import UsageError


def from_arguments(texts: Sequence[str]) -> str:
    """One line for each argument."""
    document = "".join(f"{text}\n" for text in texts)
    try:
        document.encode()
    except UnicodeEncodeError as error:
        raise UsageError("TEXT is not valid Unicode. Put it in a UTF-8 file, and give that as --input.") from error
    return document


def read_text(path: Path | None) -> str:
    """The file, or standard input."""
    if path is None and sys.stdin.isatty():
        print("Type the text, then press Ctrl-D (on Windows, Ctrl-Z and Enter).", file=sys.stderr)
    not_text = f"{path or 'Standard input'} is not UTF-8 text. Save it as plain text, with the encoding UTF-8."
    try:
        text = (path.read_bytes() if path else sys.stdin.buffer.read()).decode("utf-8-sig")
    except OSError as error:
        raise UsageError(f"Could not read {path}: {error.strerror}. Give a text file as --input.") from error
    except UnicodeDecodeError as error:
        raise UsageError(not_text) from error
    if "\0" in text:
        raise UsageError(not_text)
    return text


def check_new(path: Path) -> None:
    """Refuse a bad --output before the work, not after it."""
    if path.exists():
        raise UsageError(f"{path} already exists. Remove it, or give another --output.")
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent}. Create it, or give another --output.")


def write_text(text: str, path: Path | None) -> None:
    """To a new file, or to standard output."""
    if path is None:
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()
        return
    try:
        with path.open("xb") as file:
            file.write(text.encode())
    except OSError as error:
        raise UsageError(f"Could not write {path}: {error.strerror}. Give another --output.") from error
