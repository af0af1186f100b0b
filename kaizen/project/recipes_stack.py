"""What a project is built with, as the manifests at its top say."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from kaizen.errors import KaizenError
from kaizen.store.files import read_text

Stack = dict[str, str]  # each name's major version; empty where none is stated
Found = Iterator[tuple[str, object]]  # names, and what is said of their versions


def stack_of(tree: Path) -> Stack:
    """A language counts as a dependency. A manifest that cannot be read tells the language and no more."""
    stack: Stack = {}
    for language, pattern, reader in _MANIFESTS:
        for path in filter(Path.is_file, sorted(tree.glob(pattern))):
            stack.setdefault(language, "")
            with suppress(KaizenError, OSError, ValueError, RecursionError):
                for name, version in reader(read_text(path)):
                    stack[_normal(name)] = stack.get(_normal(name)) or _major(version)
    return stack


def has(stack: Stack, wanted: Sequence[str]) -> bool:
    """Each is `name` or `name@major`. A version that either side leaves out stands in nobody's way."""
    for item in wanted:
        name, _, version = item.rpartition("@") if "@" in item[1:] else (item, "", "")
        found, major = stack.get(_normal(name)), _major(version)
        if found is None or (found and major and found != major):
            return False
    return True


def _normal(name: str) -> str:
    return re.sub(r"/v\d+$", "", name.strip().lower()).replace("_", "-").replace(".", "-")


def _major(version: object) -> str:
    stated = version.get("version", "") if isinstance(version, dict) else version
    found = re.match(r"[\s(]*+(?:[=~^>]{1,3})?\s*+v?(\d+)", str(stated))
    return found[1] if found else ""


def _at(data: object, *keys: str) -> list[Any]:
    """The values at a path of keys, where `*` is any key or item."""
    found = [data]
    for key in keys:
        tables = [dict(enumerate(each)) if isinstance(each, list) else each for each in found]
        found = [v for table in tables if isinstance(table, dict) for k, v in table.items() if key in ("*", k)]
    return found


def _tables(data: object, *paths: str) -> Found:
    for path in paths:
        for table in _at(data, *path.split(".")):
            yield from table.items() if isinstance(table, dict) else ()


def _toml(text: str) -> object:
    import tomllib

    return tomllib.loads(text)


def _requirements(text: str) -> Found:
    for line in text.split("\n"):
        if found := re.match(r"\s*+(\w[\w.-]*+)\s*+(?:\[[^\]]*+\])?(.*)", line):
            yield found[1], found[2]


def _pyproject(text: str) -> Found:
    data = _toml(text)
    for path in ("project.dependencies.*", "project.optional-dependencies.*.*", "dependency-groups.*.*"):
        yield from _requirements("\n".join(each for each in _at(data, *path.split(".")) if isinstance(each, str)))
    yield from _tables(data, "tool.poetry.dependencies", "tool.poetry.group.*.dependencies")


def _package(text: str) -> Found:
    return _tables(json.loads(text), "dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


def _cargo(text: str) -> Found:
    kinds = ("dependencies", "dev-dependencies", "build-dependencies")
    return _tables(_toml(text), *kinds, "workspace.dependencies", "target.*.dependencies")


def _go(text: str) -> Found:
    for line in text.split("\n"):
        match line.split():
            case ["require", name, version, *_] | [name, version, *_] if "." in name:
                yield name, version


_MANIFESTS: tuple[tuple[str, str, Callable[[str], Found]], ...] = (
    ("python", "pyproject.toml", _pyproject),
    ("python", "requirements*.txt", _requirements),
    ("python", "setup.py", lambda _text: iter(())),
    ("node", "package.json", _package),
    ("rust", "Cargo.toml", _cargo),
    ("go", "go.mod", _go),
)
