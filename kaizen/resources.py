"""Where the files that ship with kaizen are."""

from pathlib import Path


def shipped(name: str) -> Path:
    """A wheel holds them inside the package; a checkout, beside it."""
    package = Path(__file__).parent
    data = package / "_data"
    return (data if data.is_dir() else package.parent) / name
