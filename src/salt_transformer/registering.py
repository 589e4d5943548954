"""Register our classes with transformers as soon as it is imported, whether that is before or after this package.

Importing it takes seconds, which translating with CTranslate2 need not spend.
"""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any


@contextmanager
def _without_collection() -> Iterator[None]:
    """Importing torch and transformers makes a million lasting objects, which the collector would search many times."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _register() -> None:
    with _without_collection():
        from .model.registration import register

        register()


class _Watcher:
    """Waits for the import of transformers to end. If a file of `model/` began that import, it waits for that file
    too, since registering imports them all. A ready-made post-import hook would find it half made."""

    def __init__(self) -> None:
        self.finding = False
        self.depth = 0

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        if self.finding or not (name == "transformers" or name.startswith(f"{__package__}.model.")):
            return None
        self.finding = True
        try:
            spec: Any = find_spec(name)
        finally:
            self.finding = False
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        def execute_and_register(module: ModuleType) -> None:
            self.depth += 1
            try:
                execute(module)
            finally:
                self.depth -= 1
            if not self.depth and "transformers" in sys.modules and self in sys.meta_path:
                sys.meta_path.remove(self)
                _register()

        spec.loader.exec_module = execute_and_register
        return spec


def register_with_transformers() -> None:
    if "transformers" in sys.modules:
        _register()
    else:
        sys.meta_path.insert(0, _Watcher())
