"""What to say when a command needs an extra that is not installed."""

from collections.abc import Iterator
from contextlib import contextmanager

from kaizen.errors import KaizenError


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Around an import. The message names the clone, since a name would be fetched from whoever holds it on PyPI."""
    try:
        yield
    except ImportError as error:
        if (error.name or "").partition(".")[0] == "kaizen":
            raise
        source = f'"/path/to/your/clone[{extra}]"'
        raise KaizenError(
            f"This needs kaizen's extra `{extra}` ({error}). "
            f"Install it: `pipx install --force {source}`, or `pip install {source}`"
        ) from None
