"""Plain text, a block at a time. It is handled as bytes, so that line ends stay as they came."""

import codecs
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from io import BufferedReader
from pathlib import Path
from typing import cast

from tqdm import tqdm

from ..limits import LONGEST_LINE
from ..model.errors import UsageError
from ..model.wrapped_lines import join_wrapped_lines

BLOCK_BYTES = 2**17  # about 2,000 sentences: enough to fill batches of like length


def read_blocks(path: Path | None) -> Iterator[str]:
    """The file, or standard input, in blocks of whole lines. A line is passed on as soon as it has arrived."""
    if path is None and sys.stdin.isatty():
        print("Type the text. To finish, press Ctrl-D (on Windows, Ctrl-Z and Enter).", file=sys.stderr)
    if path is None or not path.is_file():
        return _blocks(path)
    size = sum(map(len, _blocks(path)))  # a first pass finds a fault before the work, not halfway through it
    return _with_progress(_blocks(path), size)


def _blocks(path: Path | None) -> Iterator[str]:
    name = path or "Standard input"
    not_text = f"{name} is not UTF-8 text. Save it as plain text, with the encoding UTF-8."
    decoder, rest, is_first = codecs.getincrementaldecoder("utf-8-sig")(), "", True
    try:
        with path.open("rb") if path else nullcontext(sys.stdin.buffer) as file:
            while data := cast(BufferedReader, file).read1(BLOCK_BYTES):
                if is_first and (advice := _advice(data)):
                    raise UsageError(f"{name} {advice}")
                is_first = False
                if b"\0" in data:
                    raise UsageError(not_text)
                text = decoder.decode(data)
                if end := max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1:  # a last CR may be half of CRLF
                    yield rest + text[:end]
                    rest = ""
                rest += text[end:]
                if len(rest) > LONGEST_LINE:
                    raise UsageError(f"{name} has a line of over {LONGEST_LINE:,} characters. Break it into lines.")
            if rest := rest + decoder.decode(b"", final=True):
                yield rest
    except OSError as error:
        raise UsageError(f"Could not read {name}: {error.strerror}. Give a text file as --input.") from error
    except UnicodeDecodeError as error:
        raise UsageError(not_text) from error


def _advice(start: bytes) -> str | None:
    if start.startswith(b"%PDF-"):
        return "is a PDF. Copy its text into a file, save that as plain text in UTF-8, and give --join-lines."
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        return "is a Word file or the like. Save As .docx or .xlsx, and give that as --input."
    return None


def with_lines_joined(blocks: Iterable[str]) -> Iterator[str]:
    """A block's last line waits for the next block, which may carry on its sentence."""
    rest = ""
    for block in blocks:
        *lines, rest = join_wrapped_lines(rest + block).splitlines(keepends=True)
        if len(rest) > LONGEST_LINE:
            lines, rest = [*lines, rest], ""
        yield "".join(lines)
    yield rest


def _with_progress(blocks: Iterable[str], size: int) -> Iterator[str]:
    with tqdm(total=size, unit="character", unit_scale=True, disable=size <= BLOCK_BYTES, leave=False) as bar:
        for block in blocks:
            yield block
            bar.update(len(block))
