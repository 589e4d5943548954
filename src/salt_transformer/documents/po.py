"""Gettext's PO. An entry that has no translation gets one, marked fuzzy so that no program shows it unchecked."""

from collections.abc import Sequence
from pathlib import Path

import polib

from ..data.languages import short_code
from ..model.errors import UsageError
from ..model.flow import Translation
from .document import Document, Wanted, read_text


class Po(Document):
    def __init__(self, path: Path, wanted: Wanted) -> None:
        self.target, (_, text) = wanted.target, read_text(path)
        try:
            self.file = polib.pofile(text + "\n", encoding="utf-8")  # with a line end, it is not taken for a path
        except (OSError, ValueError) as error:
            raise UsageError(f"{path} is not a PO file that can be read ({error}). Check it with msgfmt.") from error
        entries = (entry for entry in self.file if not entry.obsolete)
        self.entries = [entry for entry in entries if not entry.msgstr and not any(entry.msgstr_plural.values())]
        self.segments = [text for entry in self.entries for text in (entry.msgid, entry.msgid_plural)]

    def translated(self, results: Sequence[Translation]) -> bytes:
        header = self.file.metadata
        header["Content-Type"] = "text/plain; charset=UTF-8"
        header["Language"] = header.get("Language") or short_code(self.target)
        if any(entry.msgid_plural for entry in self.entries) and "INTEGER" in header.get("Plural-Forms", "INTEGER"):
            header["Plural-Forms"] = "nplurals=2; plural=(n != 1);"
        for entry, one, several in zip(self.entries, results[::2], results[1::2], strict=True):
            if entry.msgid_plural:
                entry.msgstr_plural = {form: (several if form else one).text for form in entry.msgstr_plural or (0, 1)}
            else:
                entry.msgstr = one.text
            entry.fuzzy = True
        return str(self.file).encode()
