"""Let Ctrl-C and SIGTERM stop a run between steps, so that it can save first."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

ECHO_SECONDS = 1.0  # a launcher passes on a signal that its processes have had already


@contextmanager
def stopping_politely(stop: threading.Event) -> Iterator[None]:
    """The first signal sets `stop`. A later one interrupts at once."""
    first = 0.0

    def handle(*_: Any) -> None:
        nonlocal first
        if not stop.is_set():
            first = time.monotonic()
            stop.set()
        elif time.monotonic() - first > ECHO_SECONDS:
            raise KeyboardInterrupt

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler or signal.SIG_DFL)
