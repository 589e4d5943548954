"""The format of a file, by its name."""

from importlib import import_module
from pathlib import Path

from ..limits import LARGEST_DOCUMENT
from ..model.errors import UsageError
from .document import Document, Wanted

# Each is imported when it is needed, with its library.
_FORMATS = {
    "word.Word": (".docx", ".docm"),
    "delimited.Delimited": (".csv", ".tsv", ".tab"),
    "forms.open_workbook": (".xlsx", ".xlsm"),
    "subtitles.Subtitles": (".srt", ".vtt"),
    "html.Html": (".html", ".htm", ".xhtml"),
    "markdown.Markdown": (".md", ".markdown"),
    "po.Po": (".po", ".pot"),
}
_SHEETS = ("delimited.Delimited", "forms.open_workbook")
PACKED = (*_FORMATS["word.Word"], *_FORMATS["forms.open_workbook"])
_REFUSED = {
    "Copy its text into a file, save that as plain text in UTF-8, and give --join-lines": (".pdf",),
    "Save As .docx, and give that": (".doc", ".odt", ".rtf", ".pages"),
    "Save As .xlsx, and give that": (".xls", ".ods", ".numbers"),
    "Put its texts in a column of a sheet, or in a PO file": (
        *(".json", ".jsonl", ".xml", ".yaml", ".yml", ".toml", ".ini", ".properties", ".strings", ".resx", ".arb"),
        *(
            ".xlf",
            ".xliff",
            ".tmx",
            ".pptx",
            ".ppt",
            ".odp",
            ".epub",
            ".svg",
            ".ipynb",
            ".tex",
            ".ass",
            ".ssa",
            ".ttml",
        ),
    ),
}


def format_of(path: Path) -> str | None:
    """`None` for plain text."""
    suffix = path.suffix.lower()
    if advice := next((advice for advice, suffixes in _REFUSED.items() if suffix in suffixes), None):
        raise UsageError(f"{path} is a {suffix[1:].upper()} file, which translating would corrupt. {advice}.")
    return next((name for name, suffixes in _FORMATS.items() if suffix in suffixes), None)


def check_options(path: Path | None, output: Path | None, column: str | None) -> None:
    kind = path and format_of(path)
    if column is not None and kind not in _SHEETS:
        raise UsageError("--column is for a CSV, TSV or Excel file. Give one as --input, or leave it out.")
    if not (path and kind):
        return
    if output is None and path.suffix.lower() in PACKED:
        raise UsageError(f"Give --output, a new {path.suffix} file for the translation of {path}.")
    interchangeable = _FORMATS[kind] if kind in ("html.Html", "markdown.Markdown", "po.Po") else ()
    if output and output.suffix.lower() not in (path.suffix.lower(), *interchangeable):
        raise UsageError(f"The translation of {path} is a {path.suffix} file too. Give an --output that ends so.")


def open_document(path: Path, wanted: Wanted) -> Document:
    module, name = str(format_of(path)).split(".")
    try:
        if path.stat().st_size > LARGEST_DOCUMENT:
            raise UsageError(f"{path} is over {LARGEST_DOCUMENT // 10**6} MB. Save it in smaller parts.")
        return getattr(import_module(f".{module}", __package__), name)(path, wanted)
    except OSError as error:
        raise UsageError(f"Could not read {path}: {error.strerror}. Check --input.") from error
