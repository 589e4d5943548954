"""The layout of a saved folder has a number, so that a release never misreads a later one's."""

from .errors import UsageError

FORMAT_VERSION = 1


def check_format(version: int) -> None:
    if version > FORMAT_VERSION:
        raise UsageError(
            f"This model is in format {version}, and this release of salt_transformer reads formats "
            f"up to {FORMAT_VERSION}. Upgrade salt_transformer."
        )
