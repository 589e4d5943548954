"""`load_corpus`: any source, as one `DatasetDict`."""

from collections.abc import Sequence
from pathlib import Path

from datasets import Dataset, DatasetDict, Features, Value

from ..model.errors import UsageError
from .columns import Table, choose_columns, flatten, named_columns, to_table
from .languages import parse_languages
from .plain_text import is_plain_text, read_sentences, text_language
from .sources import read_source
from .splits import hold_out_dev

Source = str | Path
Languages = str | Sequence[str]


def load_corpus(source: Source, languages: Languages | None = None) -> DatasetDict:
    """Load parallel text, with one string column for each language, named by its ISO 639-3 code.

    Args:
        source: `salt`, a JSON Lines file, a folder of splits, or a Hub data set (`owner/name`, `owner/name:config`).
        languages: The languages to keep, such as `"eng,lug"`. They also name, in order, columns whose headers don't.

    Returns:
        `train`, `dev`, and `test` if the source has one. Text is as it was typed, and a missing cell is `""`.
    """
    return _merge([_read(source, languages)])


def load_corpora(
    sources: Source | Sequence[Source], languages: Languages | None = None, need_pairs: bool = True
) -> DatasetDict:
    """Several sources as one corpus.

    Args:
        languages: One list for all, or a comma-separated list for each.
        need_pairs: If false, a source may have a single language, and may be plain text.
    """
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
    return _merge([_read(source, names, need_pairs) for source, names in zip(sources, lists, strict=True)])


def as_list(sources: Source | Sequence[Source]) -> list[Source]:
    return [sources] if isinstance(sources, (str, Path)) else list(sources)


def _read_plain_text(path: Path, codes: Sequence[str] | None) -> dict[str, Table]:
    language = text_language(path, codes)
    if not (rows := list(read_sentences(path, language))):
        raise UsageError(f"{path} has no words. Give a file of running text.")
    splits = zip(("train", "dev"), hold_out_dev(rows, [language]), strict=True)
    return {split: to_table(records, {language: language}) for split, records in splits}


def _read(source: Source, languages: Languages | None, need_pairs: bool = True) -> dict[str, Table]:
    fewest = 2 if need_pairs else 1
    codes = None if languages is None else parse_languages(languages, fewest)
    if is_plain_text(source):
        if need_pairs:
            raise UsageError(
                f"{source} is plain text, which only `pretrain` reads. "
                "Save sentences and their translations as JSON Lines (.jsonl), with one object in each line."
            )
        return _read_plain_text(Path(source).expanduser(), codes)
    splits = {split: list(map(flatten, records)) for split, records in read_source(source).items()}
    if empty := [split for split, rows in splits.items() if not rows]:
        name = source if len(splits) == 1 else f"The {empty[0]} split of {source}"
        raise UsageError(f"{name} has no rows. Give a file with a sentence and its translations in each row.")
    # One choice for all the splits, or a file with its keys in another order would swap the languages.
    rows = [row for split in ("train", "dev", "test") for row in splits.get(split, [])]
    columns = choose_columns(rows, codes, str(source), fewest)
    for split, records in splits.items():
        if not any(header in cells for _, cells in records for header in columns):
            raise UsageError(f"The {split} split of {source} has none of {', '.join(columns)}. Rename its columns.")
    if "dev" not in splits and "train" in splits:
        # Every language counts, so that choosing among them does not move a training row into dev.
        splits["train"], splits["dev"] = hold_out_dev(splits["train"], list(named_columns(rows) | columns))
    return {split: to_table(records, columns) for split, records in splits.items()}


def _merge(sources: Sequence[dict[str, Table]]) -> DatasetDict:
    languages = list(dict.fromkeys(name for tables in sources for table in tables.values() for name in table))
    features = Features({language: Value("string") for language in languages})
    corpus = DatasetDict()
    for split in ("train", "dev", "test"):
        tables = [source[split] for source in sources if split in source]
        if tables or split != "test":
            merged: Table = {language: [] for language in languages}
            for table in tables:
                blank = [""] * len(next(iter(table.values())))
                for language, column in merged.items():
                    column.extend(table.get(language, blank))
            corpus[split] = Dataset.from_dict(merged, features)
    return corpus
