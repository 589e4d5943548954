"""A request's fields, from JSON, a form or the query, as LibreTranslate takes them; and who may send one."""

import json
import secrets
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message

MOST_TEXT_BYTES, MOST_FILE_BYTES = 1_000_000, 20_000_000  # in a request's body
MOST_CHARACTERS, MOST_TEXTS = 50_000, 1000
LOOPBACK = ("127.0.0.1", "localhost", "::1")


def limited(request: Request, most: int) -> Request:
    """The same request, which is refused as soon as it is known to be larger."""
    refusal, size = HTTPException(413, f"Invalid request: the body may have {most:,} bytes"), 0
    if int(request.headers.get("content-length") or 0) > most:
        raise refusal

    async def receive() -> Message:
        nonlocal size
        message = await request.receive()
        if (size := size + len(message.get("body", b""))) > most:
            raise refusal
        return message

    return Request(request.scope, receive)


async def read_fields(request: Request) -> dict[str, Any]:
    if "json" not in request.headers.get("content-type", ""):
        return {**request.query_params, **await request.form(max_files=1, max_fields=20)}
    try:
        fields = json.loads(await request.body())
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise HTTPException(400, "Invalid JSON format")
    return {**request.query_params, **fields}


def check_sender(request: Request, fields: dict[str, Any], key: str | None) -> None:
    """With no key, only programs on this machine. A web page can reach loopback too, and shows it in these headers."""
    if key is None:
        if request.url.hostname not in LOOPBACK or request.headers.get("origin", "").startswith(("http", "null")):
            raise HTTPException(403, "To serve web pages or other host names, the server needs an API key")
        return
    given = fields.get("api_key") or request.headers.get("authorization", "").removeprefix("Bearer ")
    if not secrets.compare_digest(str(given).encode(errors="replace"), key.encode()):
        raise HTTPException(403, "Invalid API key")


def required(fields: dict[str, Any], name: str) -> str:
    if not fields.get(name) or not isinstance(fields[name], str):
        raise HTTPException(400, f"Invalid request: missing {name} parameter")
    return fields[name]


def texts_of(fields: dict[str, Any]) -> list[str]:
    texts = fields["q"] if fields.get("q") and isinstance(fields["q"], list) else [required(fields, "q")]
    if not all(isinstance(text, str) for text in texts):
        raise HTTPException(400, "Invalid request: q must be a text or a list of texts")
    if len(texts) > MOST_TEXTS or sum(map(len, texts)) > MOST_CHARACTERS:
        raise HTTPException(413, f"Invalid request: q may have {MOST_TEXTS:,} texts and {MOST_CHARACTERS:,} characters")
    return texts
