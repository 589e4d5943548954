"""Read a data set of the Hub."""

from collections.abc import Iterable, Iterator

import datasets

from ..model.errors import UsageError
from .columns import flatten
from .rows import Record


def read_hub(repo: str, config: str | None, names: dict[str, str]) -> dict[str, Iterable[Record]]:
    """`names` gives our name for each split that we know."""
    try:
        loaded = datasets.load_dataset(repo, config)
    except Exception as error:  # a missing or gated repository, a missing config, and any failure of the network
        raise UsageError(
            f"There is no folder {repo}, and it did not load as a Hub data set: {str(error).strip()[:400]}\n"
            f"Check the name. A gated data set needs `hf auth login`; a config is given as {repo}:CONFIG."
        ) from error
    splits: dict[str, Iterable[Record]] = {
        names[name]: _hub_records(rows, f"{repo}, {name}") for name, rows in loaded.items() if name in names
    }
    if not splits:
        raise UsageError(f"{repo} has no train, dev or test split, only: {', '.join(loaded)}. Save one as JSON Lines.")
    return splits


def _hub_records(rows: datasets.Dataset, name: str) -> Iterator[Record]:
    # As Arrow, so that a column of audio or pictures is not decoded.
    records = (record for batch in rows.with_format("arrow").iter(1000) for record in batch.to_pylist())
    return (flatten((f"{name}, row {number}", record)) for number, record in enumerate(records, start=1))
