"""Keep what was written to a temporary file within reach, and out of memory."""

import mmap
from typing import IO


def memory_map(file: IO[bytes]) -> mmap.mmap | bytes:
    """What has been written to `file`. The mapping outlives the file's closing."""
    file.flush()
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if file.tell() else b""
