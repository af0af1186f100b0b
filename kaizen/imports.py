"""Libraries load parts at every start that kaizen never uses. Together those are a sixth of a short command's time."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType


@contextmanager
def deferred(name: str, **known: object) -> Iterator[None]:
    """Within the block, importing that module gives a stand-in, which loads it if asked for more than is `known`."""
    if name in sys.modules:
        yield
        return

    def withdraw() -> None:
        if sys.modules.get(name) is stand_in:
            del sys.modules[name]

    def load(attribute: str) -> object:
        withdraw()
        return getattr(import_module(name), attribute)

    stand_in = sys.modules[name] = ModuleType(name)
    vars(stand_in).update(known, __getattr__=load)
    try:
        yield
    finally:
        withdraw()
