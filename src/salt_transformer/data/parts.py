"""Read each source, and work out what its columns are. This needs no `datasets`, so translating can use it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..model.errors import UsageError
from .columns import Columns, choose_columns, named_columns
from .formats.plain_text import is_plain_text, read_sentences, text_language
from .languages import parse_languages
from .rows import Rows, Survey
from .sources import read_source

Source = str | Path
Languages = str | Sequence[str]
SPLITS = ("train", "dev", "test")


def read_sources(
    sources: Source | Sequence[Source], languages: Languages | None = None, need_pairs: bool = True
) -> list["Part"]:
    sources = as_list(sources)
    if not sources:
        raise UsageError("Give at least one source of data, with --data.")
    lists: list[Languages | None] = [languages or None]
    if languages and not isinstance(languages, str):
        only_text = all(map(is_plain_text, sources))  # then `eng`, `lug` is a language for each file
        if only_text or any("," in names for names in languages):
            lists = list(languages)
    if len(lists) == 1:
        lists *= len(sources)
    if len(lists) != len(sources):
        raise UsageError(f"Give --languages once, or once for each --data ({len(sources)}); not {len(lists)} times.")
    return [_read(source, names, need_pairs) for source, names in zip(sources, lists, strict=True)]


def as_list(sources: Source | Sequence[Source]) -> list[Source]:
    return [sources] if isinstance(sources, (str, Path)) else list(sources)


class Part(NamedTuple):
    """One source, read and understood."""

    splits: dict[str, Rows]
    columns: Columns
    dev_headers: list[str]  # those whose text decides which rows are held out, if the source has no dev split


def _read_plain_text(path: Path, codes: Sequence[str] | None) -> Part:
    language = text_language(path, codes)
    if not (rows := Rows(read_sentences(path, language), {})).count:
        raise UsageError(f"{path} has no words. Give a file of running text.")
    return Part({"train": rows}, {language: language}, [language])


def _read(source: Source, languages: Languages | None, need_pairs: bool = True) -> Part:
    try:
        return _understand(source, languages, need_pairs)
    except OSError as error:
        raise UsageError(
            f"Could not read {error.filename or source}: {error.strerror or error}. "
            "Check the file, its permissions, and that the folder for temporary files has room."
        ) from error


def _understand(source: Source, languages: Languages | None, need_pairs: bool) -> Part:
    fewest = 2 if need_pairs else 1
    codes = None if languages is None else parse_languages(languages, fewest)
    if is_plain_text(source):
        if need_pairs:
            raise UsageError(
                f"{source} is plain text, which is for `pretrain`, or for --monolingual. "
                'Save a sheet of translations as .xlsx or as "CSV UTF-8". For line-aligned files, give their folder.'
            )
        return _read_plain_text(Path(source).expanduser(), codes)
    # One survey for all the splits, or a file with its keys in another order would swap the languages.
    survey: Survey = {}
    records = read_source(source, codes)
    splits = {split: Rows(records[split], survey) for split in SPLITS if split in records}
    if empty := [split for split, rows in splits.items() if not rows.count]:
        name = source if len(splits) == 1 else f"The {empty[0]} split of {source}"
        raise UsageError(
            f"{name} has no rows. Give a file with a sentence and its translations in each row. "
            "In a review sheet, only the rows that were changed or ticked count."
        )
    columns = choose_columns(survey, codes, str(source), fewest)
    for split, rows in splits.items():
        if rows.headers.isdisjoint(columns):
            raise UsageError(f"The {split} split of {source} has none of {', '.join(columns)}. Rename its columns.")
    # Every language counts, so that choosing among them does not move a training row into dev.
    return Part(splits, columns, list(named_columns(survey) | columns))
