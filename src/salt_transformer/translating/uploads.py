"""Translate a file that someone has sent. Nothing of it stays on the disk."""

import os
import re
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ..documents.kinds import check_options
from ..model.errors import UsageError
from .job import Job
from .translator import Translator


class TranslatedFile(NamedTuple):
    name: str
    content: bytes
    sentences: int
    doubtful: int


def translate_upload(
    translator: Translator, name: str, content: bytes, target: str, source: str | None, column: str | None
) -> TranslatedFile:
    given = PureWindowsPath(name)  # which knows both kinds of slash
    stem, suffix = re.sub(r"[^\w -]", "_", given.stem)[:60], re.sub("[^a-z0-9.]", "", given.suffix.lower())[:10]
    with TemporaryDirectory() as folder:
        (path := Path(folder, f"upload{suffix}")).write_bytes(content)
        try:
            check_options(path, path, column)
            job = Job(translator, target, source, join_lines=False, review=None)
            translated = b"".join(job.of_file(path, column))
        except UsageError as error:
            raise UsageError(str(error).replace(f"{folder}{os.sep}upload", stem)) from error
    return TranslatedFile(f"{stem}.{job.target}{suffix}", translated, job.sentences, job.doubtful)
