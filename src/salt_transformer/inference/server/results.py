"""Translated files, until they are fetched. They are only ever in memory."""

import asyncio
import secrets

from .queue import Busy

KEPT_SECONDS = 600
MOST_BYTES = 200_000_000


class Results:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}

    def check_room(self) -> None:
        if sum(map(len, self.files.values())) > MOST_BYTES:
            raise Busy

    def keep(self, content: bytes, suffix: str) -> str:
        """Its name can't be guessed, so fetching it needs no key."""
        self.files[name := f"{secrets.token_hex(16)}{suffix}"] = content
        asyncio.get_running_loop().call_later(KEPT_SECONDS, self.files.pop, name, None)
        return name
