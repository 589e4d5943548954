"""`load_corpus`: any source, as one `DatasetDict`."""

from collections.abc import Sequence

from datasets import DatasetDict

from .columns import row_of
from .parts import SPLITS, Languages, Part, Source, read_sources
from .splits import hold_out_dev
from .table import DatasetWriter


def load_corpus(source: Source, languages: Languages | None = None) -> DatasetDict:
    """Load parallel text, with one string column for each language, named by its ISO 639-3 code.

    Args:
        source: `salt`, a file (CSV, TSV, Excel, JSON Lines, Parquet or TMX), a folder of splits or of line-aligned
            files, or a Hub data set (`owner/name`, `owner/name:config`).
        languages: The languages to keep, such as `"eng,lug"`. They also name, in order, columns whose headers don't.

    Returns:
        `train`, `dev`, and `test` if the source has one. Text is as it was typed, and a missing cell is `""`.
    """
    return merge(read_sources(source, languages))


def load_corpora(
    sources: Source | Sequence[Source], languages: Languages | None = None, need_pairs: bool = True
) -> DatasetDict:
    """Several sources as one corpus.

    Args:
        languages: One list for all, or a comma-separated list for each.
        need_pairs: If false, a source may have a single language, and may be plain text.
    """
    return merge(read_sources(sources, languages, need_pairs))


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
