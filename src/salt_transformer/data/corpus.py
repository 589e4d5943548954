"""`load_corpus`: any source, as one `DatasetDict`."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from datasets import DatasetDict

from ..model.errors import UsageError
from .columns import Columns, choose_columns, named_columns, row_of
from .formats.plain_text import is_plain_text, read_sentences, text_language
from .languages import parse_languages
from .rows import Rows, Survey
from .sources import read_source
from .splits import hold_out_dev
from .table import DatasetWriter

Source = str | Path
Languages = str | Sequence[str]
SPLITS = ("train", "dev", "test")


def load_corpus(source: Source, languages: Languages | None = None) -> DatasetDict:
    """Load parallel text, with one string column for each language, named by its ISO 639-3 code.

    Args:
        source: `salt`, a file (CSV, TSV, Excel, JSON Lines, Parquet or TMX), a folder of splits or of line-aligned
            files, or a Hub data set (`owner/name`, `owner/name:config`).
        languages: The languages to keep, such as `"eng,lug"`. They also name, in order, columns whose headers don't.

    Returns:
        `train`, `dev`, and `test` if the source has one. Text is as it was typed, and a missing cell is `""`.
    """
    return merge([_read(source, languages)])


def load_corpora(
    sources: Source | Sequence[Source], languages: Languages | None = None, need_pairs: bool = True
) -> DatasetDict:
    """Several sources as one corpus.

    Args:
        languages: One list for all, or a comma-separated list for each.
        need_pairs: If false, a source may have a single language, and may be plain text.
    """
    return merge(read_sources(sources, languages, need_pairs))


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
                f"{source} is plain text, which only `pretrain` reads. "
                'Save a sheet of translations as .xlsx or as "CSV UTF-8". For line-aligned files, give their folder.'
            )
        return _read_plain_text(Path(source).expanduser(), codes)
    # One survey for all the splits, or a file with its keys in another order would swap the languages.
    survey: Survey = {}
    records = read_source(source, codes)
    splits = {split: Rows(records[split], survey) for split in SPLITS if split in records}
    if empty := [split for split, rows in splits.items() if not rows.count]:
        name = source if len(splits) == 1 else f"The {empty[0]} split of {source}"
        raise UsageError(f"{name} has no rows. Give a file with a sentence and its translations in each row.")
    columns = choose_columns(survey, codes, str(source), fewest)
    for split, rows in splits.items():
        if rows.headers.isdisjoint(columns):
            raise UsageError(f"The {split} split of {source} has none of {', '.join(columns)}. Rename its columns.")
    # Every language counts, so that choosing among them does not move a training row into dev.
    return Part(splits, columns, list(named_columns(survey) | columns))


def merge(parts: Sequence[Part], origins: list[int] | None = None) -> DatasetDict:
    """`origins` is given the number of the part that each training row came from."""
    languages = list(dict.fromkeys(language for part in parts for language in part.columns.values()))
    has_test = any("test" in part.splits for part in parts)
    writers = {split: DatasetWriter(languages) for split in SPLITS if has_test or split != "test"}
    for origin, (splits, columns, dev_headers) in enumerate(parts):
        for split, rows in splits.items():
            held_out = hold_out_dev(rows, dev_headers) if split == "train" and "dev" not in splits else set()
            for number, record in enumerate(rows):
                if any(map(str.strip, (row := row_of(record, columns)).values())):
                    writers["dev" if number in held_out else split].add(row)
                    if origins is not None and split == "train" and number not in held_out:
                        origins.append(origin)
    return DatasetDict({split: writer.finish() for split, writer in writers.items()})
