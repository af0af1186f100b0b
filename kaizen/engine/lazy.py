"""The work map's parts of the engine, loaded on first use, so that a run that needs none of them pays for none."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def lazy(module: str, function: str) -> Callable[..., Any]:
    return lambda *args: getattr(import_module(f"kaizen.engine.{module}"), function)(*args)
