"""A progress bar for work that may be long."""

import logging
from collections.abc import Iterable
from typing import Any

from tqdm.auto import tqdm


def progress_bar(work: str, unit: str, items: Iterable[Any] | None = None, total: int | None = None) -> Any:
    """It shows after two seconds, and only where our notes do: in the command, or if the logger is set to INFO."""
    quiet = not logging.getLogger("salt_transformer").isEnabledFor(logging.INFO)
    return tqdm(items, work, total, unit=unit, unit_scale=True, delay=2, mininterval=1, leave=False, disable=quiet)
