"""Sunbird AI's SALT: where it is, and whom to credit."""

import os
from pathlib import Path

from ..model.errors import UsageError

LOCAL_COPY = "SALT_DATA_DIR"  # the environment variable that names a folder to use in place of the download
URL = (
    "https://raw.githubusercontent.com/SunbirdAI/salt-data-archive/"
    "a58f054ee111500bb52bd7b033ecb07d1a79f12c/v1.2/salt-{split}-v1.2.jsonl"
)
HUB_CONFIGS = {"Sunbird/salt": "text-all"}
LICENSE = "cc-by-sa-4.0"
CREDIT = "SALT, by Sunbird AI, Makerere AI Lab and their translators (Akera et al., AfricaNLP 2022). CC BY-SA 4.0."


def is_salt(source: str | Path) -> bool:
    return isinstance(source, str) and source.partition(":")[0] in ("salt", *HUB_CONFIGS)


def local_copy() -> Path | None:
    folder = os.environ.get(LOCAL_COPY)
    if folder and not Path(folder).is_dir():
        raise UsageError(f"{LOCAL_COPY} is {folder}, which is not a folder. Correct it, or unset it to download SALT.")
    return Path(folder) if folder else None


def download() -> dict[str, list[Path]]:
    """The files of each split, from the cache of `datasets` after the first time."""
    from datasets import DownloadConfig, DownloadManager  # not at the top: it is slow to import

    urls = {split: URL.format(split=split) for split in ("train", "dev", "test")}
    manager = DownloadManager(download_config=DownloadConfig(use_etag=False))  # pinned files need no second look
    try:
        return {split: [Path(file)] for split, file in manager.download(urls).items()}
    except Exception as error:  # each HTTP library under `datasets` has exceptions of its own
        raise UsageError(
            f"Could not download SALT from {urls['train']} ({type(error).__name__}). "
            f"Check the connection, or set {LOCAL_COPY} to a folder that holds its train, dev and test files."
        ) from error
