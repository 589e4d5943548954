"""Libraries that a plain install leaves out."""

from importlib import import_module
from typing import Any

from ..model.errors import UsageError


def require(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        module = module.partition(".")[0]
        raise UsageError(
            f'This needs {module}. In a clone of salt_transformer, run: pip install ".[{extra}]". '
            f"Elsewhere, run: pip install {module}"
        ) from error
