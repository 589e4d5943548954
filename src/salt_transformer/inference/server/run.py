"""Start the server, safely."""

import os
import socket
from typing import Any

from ...model.errors import UsageError
from ...translating.translator import Translator
from ..extras import require

KEY_VARIABLE = "SALT_TRANSFORMER_API_KEY"
MOST_CONNECTIONS = 1000


def serve(host: str, port: int, **options: Any) -> None:
    """Until Ctrl-C or SIGTERM, after which it finishes what it has accepted. `options` are `Translator`'s."""
    uvicorn, *_ = (require(module, "serve") for module in ("uvicorn", "fastapi", "python_multipart"))
    from .api import Api
    from .requests import LOOPBACK

    key = os.environ.get(KEY_VARIABLE) or None
    if host not in LOOPBACK and key is None:
        raise UsageError(f"Other machines could reach --host {host}. Set {KEY_VARIABLE} to a long secret first.")
    application = Api(Translator(**options), key).application()
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UsageError(f"Could not listen on {host}, port {port}: {error.strerror}. Give another --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"Listening on http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}", flush=True)
    # No access log, since a query may hold a user's text.
    config = uvicorn.Config(application, access_log=False, log_level="warning", limit_concurrency=MOST_CONNECTIONS)
    uvicorn.Server(config).run([listener])
