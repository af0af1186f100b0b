"""Lanes: parts of a project, each with a name and the paths that it owns."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations, product
from typing import TYPE_CHECKING, Any, NamedTuple

from kaizen.errors import KaizenError
from kaizen.evidence.scope import covers
from kaizen.store.home import Home

if TYPE_CHECKING:
    from kaizen.store.yamlfile import Document, KeyPath

FILE = ".kaizen/lanes.yml"
TRAILER = "Kaizen-Lane"
MAX_PATHS, MAX_PATH = 500, 200  # in the file, and characters in each
_NAME = r"[a-z][a-z0-9-]{0,30}"
_EXAMPLE = "lanes: {api: [src/api/], web: [src/web/]}"
NONE = f"There are no lanes. To get some, write `{FILE}`, such as `{_EXAMPLE}`."


class Lanes(NamedTuple):
    owned: dict[str, list[str]]
    shared: list[str]

    def allows(self, lane: str, path: str) -> bool:
        """A lane that does not exist owns nothing."""
        entries = [*self.owned.get(lane, ()), *self.shared]
        return not path.startswith("../") and any(covers(entry, path) for entry in entries)

    def _unshared(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if not any(covers(entry, path) for entry in self.shared)]

    def lane_of(self, touches: Sequence[str]) -> str:
        """The one that owns all of them that are not shared. Empty where there is none."""
        own = self._unshared(touches)
        return next((lane for lane in self.owned if own and all(self.allows(lane, path) for path in own)), "")

    def reached_by(self, touches: Sequence[str]) -> list[str]:
        own = self._unshared(touches)
        return [lane for lane, entries in self.owned.items() if overlap(entries, own)]

    def known(self, name: str | None) -> str:
        """No name is no lane."""
        if name and name not in self.owned:
            names = f"There are: {', '.join(self.owned)}."
            raise KaizenError(f"There is no lane {name!r}. {names}" if self.owned else NONE)
        return name or ""


def load(home: Home) -> Lanes:
    if not (home.root / FILE).exists():
        return Lanes({}, [])
    from kaizen.store import yamlfile
    from kaizen.store.files import read_text

    file = yamlfile.parse(read_text(home.root / FILE), FILE)
    for key in file.data.keys() - {"lanes", "shared"}:
        raise _fault(file, (key,), f"{key!r} is neither `lanes` nor `shared`. The form is `{_EXAMPLE}`.")
    if not isinstance(named := file.data.get("lanes") or {}, dict):
        raise _fault(file, ("lanes",), f"give each lane's name and its paths, such as `{_EXAMPLE}`.")
    for name, entries in named.items():
        if not re.fullmatch(_NAME, name):
            raise _fault(file, ("lanes", name), "a name is a small letter, then up to 30 of those, digits or dashes.")
        if not entries:
            raise _fault(file, ("lanes", name), f"the lane {name} owns nothing. List its paths, or remove it.")
    owned = {name: _paths(file, ("lanes", name), entries) for name, entries in named.items()}
    _refuse_overlap(file, owned)
    return Lanes(owned, _paths(file, ("shared",), file.data.get("shared") or []))


def _fault(file: "Document", at: "KeyPath", problem: str) -> KaizenError:
    return KaizenError(f"{file.name}:{file.line(at)}: {problem}")


def _paths(file: "Document", at: "KeyPath", value: object) -> list[str]:
    entries: list[Any] = value if isinstance(value, list) else [value]
    for index, entry in enumerate(entries):
        if not (isinstance(entry, str) and entry.strip()):
            raise _fault(file, (*at, index), "expected a path, or a list of them. Put one that is a number in quotes.")
        if entry[0] in "/~!" or "\\" in entry or ".." in entry.split("/") or len(entry) > MAX_PATH:
            problem = "should be a file, folder or glob within the project, with forward slashes, such as src/api/."
            raise _fault(file, (*at, index), f"{entry[:MAX_PATH]!r} {problem}")
    return entries


def _refuse_overlap(file: "Document", owned: dict[str, list[str]]) -> None:
    if sum(map(len, owned.values())) > MAX_PATHS:
        raise _fault(file, ("lanes",), f"the lanes have over {MAX_PATHS} paths. Name folders instead of their files.")
    for first, second in combinations(owned, 2):
        if pair := overlap(owned[first], owned[second]):
            problem = f"`{pair[1]}` of the lane {second} overlaps `{pair[0]}` of the lane {first}."
            at = ("lanes", second, owned[second].index(pair[1]))
            raise _fault(file, at, f"{problem} Narrow one of them, or move it to `shared`.")


def overlap(ours: Iterable[str], theirs: Iterable[str]) -> tuple[str, str] | None:
    """An entry of each that some one path could fall under. Entries are files, folders and globs, as in a manifest."""
    return next((pair for pair in product(ours, theirs) if _intersect(*pair)), None)


def _intersect(one: str, other: str) -> bool:
    return covers(one, other) or covers(other, one) or _meet(_parts(one), _parts(other), whole=True)


@cache
def _parts(entry: str) -> tuple[str, ...]:
    """A last part with an extension is taken for a file, or `*.md` would meet `*.py` in `a.md/b.py`."""
    parts = [part for part in entry.split("/") if part not in ("", ".")]
    anywhere = ["**"] if "/" not in entry and "*" in entry else []
    is_file = parts and "." in parts[-1][1:] and not entry.endswith("/")
    return (*anywhere, *parts, *([] if is_file else ["**"]))


def _meet(one: Sequence[str], other: Sequence[str], whole: bool) -> bool:
    """Whether one text fits both patterns: those of a `whole` path by parts, or those of a part by characters."""
    star, same = ("**", _same_part) if whole else ("*", _same_character)
    reached, due = set(), [(0, 0)]
    while due:
        if (at := due.pop()) in reached:
            continue
        reached.add(at)
        i, j = at
        left, right = one[i] if i < len(one) else "", other[j] if j < len(other) else ""
        if star in (left, right):
            due += [(i + bool(left), j), (i, j + bool(right))]
        elif left and right and same(left, right):
            due.append((i + 1, j + 1))
    return (len(one), len(other)) in reached


def _same_part(one: str, other: str) -> bool:
    return one == other or any(_meet(*pair, whole=False) for pair in product(_spellings(one), _spellings(other)))


@cache
def _spellings(part: str) -> list[list[str]]:
    """As characters, a class such as `[a-c]` being one, for each choice of `{a,b}`."""
    found = re.fullmatch(r"([^{]*)\{([^}]*)\}(.*)", part)
    choices = [found[1] + choice + found[3] for choice in found[2].split(",")] if found else [part]
    return [re.findall(r"(?s)\[[^\[\]]+\]|.", choice) for choice in choices]


def _same_character(one: str, other: str) -> bool:
    """Two classes are taken to meet."""
    narrow, wide = sorted((one, other), key=len)
    return "?" in (one, other) or len(narrow) > 1 or one == other or (len(wide) > 1 and covers(wide, narrow))
