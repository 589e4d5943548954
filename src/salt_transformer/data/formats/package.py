"""A workbook or a Word file is a zip of XML parts."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from ...limits import LARGEST_UNPACKED
from ...model.errors import UsageError
from .xml_limits import check_xml

_STRICT = b"purl.oclc.org/ooxml"  # the namespace of a variant in which other names are looked for in vain


@contextmanager
def checked_package(path: Path, kind: str, suffix: str) -> Iterator[ZipFile]:
    """Once it is known to be within the limits. What a damaged one raises while it is read becomes a message."""
    try:
        with ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED:
                raise UsageError(f"{path} unpacks to over {LARGEST_UNPACKED // 10**6:,} MB. Save it in smaller parts.")
            for part in archive.infolist():
                if part.filename.lower().endswith((".xml", ".rels")) and part.file_size:
                    with archive.open(part) as file:
                        check_xml(file, str(path))
            if _STRICT in archive.read("_rels/.rels"):
                raise UsageError(f"{path} is in Strict Open XML. Choose Save As, and then the ordinary {suffix}.")
            yield archive
    except UsageError:
        raise
    except (BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, RuntimeError, SyntaxError) as error:
        raise UsageError(
            f"{path} is not a {kind} that can be read ({error}). Save it again as {suffix}, without a password."
        ) from error
