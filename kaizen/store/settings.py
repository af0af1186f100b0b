"""The merged config as plain data, for commands and hooks that cannot afford to import YAML or pydantic."""

from __future__ import annotations

import os

TYPE_CHECKING = False  # importing typing and pathlib would double the cost of a warm call
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Any

MAX_CACHE_BYTES = 4_000_000


def peek(root: Path | str) -> dict[str, Any]:
    """Writes nothing. Without a cache it checks keys and types, and leaves ranges to `load_config`."""
    return _cached(root) or _merged(root)


def warmed(root: str) -> dict[str, Any]:
    """For a caller that comes hundreds of times: it fills the cache where that is cold."""
    if found := _cached(root):
        return found
    if not os.path.isdir(os.path.join(root, ".kaizen")):
        return _merged(root)

    from pathlib import Path

    from kaizen.store.config import load_config

    return load_config(Path(root))[0].model_dump()


def parse_json(data: bytes) -> Any:
    """As `json.loads`, by its own scanner. Importing `json` loads `re`, which takes half as long as starting Python."""
    try:
        from _json import make_scanner

        text = data.decode().strip(" \t\r\n")
        value, end = make_scanner(_Scanning)(text, 0)  # type: ignore[arg-type]
        if end == len(text):
            return value
    except Exception:  # that module is private, so whatever goes wrong in it, `json` has the last word
        pass

    import json

    return json.loads(data)


class _Scanning:
    strict, object_hook, object_pairs_hook = True, None, None
    parse_int, parse_float, parse_constant = int, float, float


def config_files(root: Path | str) -> list[str]:
    """The user's, then the project's. In the home folder they are one."""
    folders = dict.fromkeys([os.path.expanduser("~"), os.path.abspath(root)])
    return [os.path.join(folder, ".kaizen", "config.yml") for folder in folders]


def stamp(root: Path | str, defaults: str) -> list[Any]:
    """Changes with any source of the config. This module is one, so another kaizen's cache never matches."""
    return [[path, *_identity(path)] for path in (__file__, defaults, *config_files(root))]


def remember(root: Path, defaults: str, stamped: list[Any], config: dict[str, Any]) -> None:
    """Best effort, and not atomic: a reader that meets half a cache takes it for none."""
    import json

    path = _cache_file(root)
    folder = os.path.dirname(path)
    if not os.path.isdir(os.path.dirname(folder)) or os.path.islink(folder) or _cached(root) == config:
        return
    try:
        os.makedirs(folder, exist_ok=True)
        if os.path.lexists(path):
            os.unlink(path)  # a cloned repository may have put a link here
        with open(path, "x", encoding="utf-8") as file:
            json.dump({"defaults": defaults, "stamp": stamped, "config": config}, file)
    except OSError:
        pass


def _cache_file(root: Path | str) -> str:
    return os.path.join(root, ".kaizen", "cache", "config.json")


def _identity(path: str) -> list[int]:
    """No repository can forge the inode or the change time, and no copy keeps them."""
    try:
        stat = os.stat(path)
    except OSError:
        return []
    return [stat.st_mtime_ns, stat.st_size, stat.st_ctime_ns, stat.st_ino]


def _cached(root: Path | str) -> dict[str, Any] | None:
    path = _cache_file(root)
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            cache = parse_json(file.read(MAX_CACHE_BYTES))
        return {**cache["config"]} if cache["stamp"] == stamp(root, cache["defaults"]) else None
    except (OSError, ValueError, LookupError, TypeError, OverflowError, RecursionError):
        return None


def _merged(root: Path | str) -> dict[str, Any]:
    from pathlib import Path

    from kaizen.store.layers import FILE_NAMES, merge

    layers = merge(Path(root))
    # Callers open the files that these name, so another name must be checked first.
    renamed = any(layers.settings[key].value != layers.defaults[key].value for key in FILE_NAMES)
    if not renamed and all(map(layers.has_default_type, layers.settings.values())):
        return layers.data()

    from kaizen.store.config import validate

    return validate(layers).model_dump()
