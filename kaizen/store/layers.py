"""Merges the config files key by key, and remembers where each value was written."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from kaizen.errors import KaizenError
from kaizen.resources import shipped
from kaizen.store import yamlfile
from kaizen.store.settings import config_files
from kaizen.store.yamlfile import Document, KeyPath

DEFAULTS = "config.default.yml"
# Groups whose keys the user names. Each holds lists of words.
FREE_GROUPS = ("agent.commands", "review.track_checks")
FILE_NAMES = ("backlog.file", "backlog.orphan_file")

_SAME_KEYS = {"review.track_checks.code": "review.track_checks.software"}
# The original tool's newer settings. Some look like slips for ours, and none is.
_ORIGINAL_KEYS = {
    *("auto_accept", "auto_guard", "board", "build", "dictation", "explore", "knowledge", "orchestration"),
    *("preset", "runner", "sources", "subagents", "ui", "review.executor"),
    *("git.generated", "git.land_check", "git.rebuild_on_land", "git.worktree_per_run"),
    *("agent.close", "agent.launch", "agent.agy", "agent.claude", "agent.codex", "agent.gemini", "agent.opencode"),
}


class Setting(NamedTuple):
    key: str
    value: Any
    document: Document | None = None  # None: from the command line
    path: KeyPath = ()  # the keys as that file spells them

    def where(self, *inside: str | int) -> str:
        """The start of a message about this setting, or about an item inside it."""
        return f"{self.document.name}:{self.document.line((*self.path, *inside))}: " if self.document else ""


class Layers:
    """Starts as the defaults. Each file or set of overrides that is added outranks what came before."""

    def __init__(self) -> None:
        self.shipped = yamlfile.load(shipped(DEFAULTS))
        self.groups = [key for key, value in self.shipped.data.items() if isinstance(value, dict)] + [*FREE_GROUPS]
        self.defaults = self.written(self.shipped)
        self.settings = dict(self.defaults)
        self.warnings: list[str] = []

    def add_file(self, document: Document) -> None:
        written = self.written(document).values()
        if is_foreign(document):
            self.warnings.append(f"{document.name} belongs to another product. Keys that are not kaizen's are skipped.")
            self.settings |= {each.key: each for each in written if self.has_default_type(each) and each.value != ""}
            return
        unknown: dict[str, Setting] = {}
        for setting in written:
            if key := self._unknown_part(setting.key):
                unknown.setdefault(key, setting)
            else:
                self._add(setting)
        self.warnings += [self._warning(key, setting) for key, setting in unknown.items()]

    def add_overrides(self, overrides: Mapping[str, object]) -> None:
        for key, value in overrides.items():
            self._add(Setting(self.known(key), value))

    def known(self, key: str) -> str:
        """The name under which a setting or group is kept. Anything else is refused."""
        if unknown := self._unknown_part(key):
            advice = self._meant(unknown) or "`kaizen config` lists the settings."
            raise KaizenError(f"{unknown!r} is not a setting. {advice}")
        return _SAME_KEYS.get(key, key)

    def written(self, document: Document) -> dict[str, Setting]:
        """What a file says, by dotted key, whether or not kaizen knows the key."""
        found: dict[str, Setting] = {}
        for setting in self._flatten(document, document.data, ()):
            if (first := found.setdefault(setting.key, setting)) is not setting:
                line = document.line(first.path)
                raise KaizenError(f"{setting.where()}{setting.key!r} is already set on line {line}. Remove one.")
        return found

    def data(self) -> dict[str, Any]:
        """The settings, nested as in a file."""
        data: dict[str, Any] = {}
        values = {key: setting.value for key, setting in self.settings.items()}
        for key in [*self.groups, *values]:
            *groups, name = split(key)
            holder = data
            for group in groups:
                holder = holder[group]
            holder[name] = values.get(key, {})
        return data

    def has_default_type(self, setting: Setting) -> bool:
        if _is_free(setting.key):
            kind: type = list
        elif setting.key in self.defaults:
            kind = type(self.defaults[setting.key].value)
        else:
            return False
        items = setting.value if isinstance(setting.value, list) else []
        return type(setting.value) is kind and all(isinstance(item, str) for item in items)

    def _flatten(self, document: Document, mapping: dict[str, Any], above: tuple[str, ...]) -> Iterator[Setting]:
        for name, value in mapping.items():
            path = (*above, name)
            key = ".".join(path)
            if key in self.groups and isinstance(value, dict):
                yield from self._flatten(document, value, path)
            else:
                yield Setting(_SAME_KEYS.get(key, key), value, document, path)

    def _add(self, setting: Setting) -> None:
        if setting.value is None or setting.value == "":
            return
        if setting.key in self.groups:
            raise KaizenError(f"{setting.where()}{setting.key} is a group of settings. {self.members(setting.key)}")
        if setting.key == "agent.default" and setting.value == "auto":  # the original tool's "whichever is installed"
            setting = setting._replace(value="")
        self.settings[setting.key] = setting

    def members(self, group: str) -> str:
        if group in FREE_GROUPS:
            return f"Set {group}.NAME to a list."
        return f"Set one of: {', '.join(f'{group}.{name}' for name in self.shipped.data[group])}."

    def _unknown_part(self, key: str) -> str:
        """The key as far as its first unknown word, or "" where it is known."""
        if key in self.defaults or key in self.groups or _is_free(key):
            return ""
        for length in (1, 2):
            head = ".".join(split(key)[:length])
            if head not in self.defaults and head not in self.groups:
                return head or '""'
        return key

    def _warning(self, key: str, setting: Setting) -> str:
        if key in _ORIGINAL_KEYS:
            return f"{setting.where()}{key!r} is a setting of the original kaizen tool and has no effect here."
        if meant := self._meant(key):
            raise KaizenError(f"{setting.where()}{key!r} is not a setting. {meant}")
        return f"{setting.where()}{key!r} is not a setting and is ignored."

    def _meant(self, key: str) -> str:
        known = [*self.groups, *(name for name in self.defaults if not _is_free(name))]
        names = [f"{name}.*" if name in self.groups else name for name in _near(key, known)]
        return f"Did you mean {' or '.join(names)}?" if names else ""


def merge(root: Path, overrides: Mapping[str, object] = {}) -> Layers:
    layers = Layers()
    for path in config_files(root):
        if os.path.exists(path):
            layers.add_file(yamlfile.load(Path(path)))
        if os.path.exists(other := path.removesuffix("yml") + "yaml"):
            layers.warnings.append(f"{other} is not read. Move its settings to {path}.")
    layers.add_overrides(overrides)
    return layers


def split(key: str) -> list[str]:
    """No setting lies deeper than a name in a free group, and that name may hold dots."""
    return key.split(".", 2)


def is_foreign(document: Document) -> bool:
    """kaizen-loop, an unrelated product, keeps its config under the same name."""
    sections = ("run", "scheduler", "policy", "commands")
    return "version" in document.data and any(isinstance(document.data.get(name), dict) for name in sections)


def _is_free(key: str) -> bool:
    return any(key.startswith(f"{group}.") and key != f"{group}." for group in FREE_GROUPS)


def _near(key: str, known: list[str]) -> list[str]:
    """The known keys that this one is a slip for, by the first kind of slip that fits any."""
    from difflib import get_close_matches

    group, _, name = key.rpartition(".")
    siblings = {_letters(other.rpartition(".")[2]): other for other in known if other.rpartition(".")[0] == group}
    return (
        [other for other in known if _letters(other) == _letters(key)]
        or [other for other in known if _letters(other.rpartition(".")[2]) == _letters(name)]
        or [siblings[match] for match in get_close_matches(_letters(name), siblings, n=1, cutoff=0.75)]
        or [other for other in siblings.values() if other.startswith(f"{key}_")]
        or [other for other in known if key.startswith(f"{other}.") and not siblings]
    )


def _letters(key: str) -> str:
    """Without case, punctuation or a plural."""
    return "".join(filter(str.isalnum, key.lower())).removesuffix("s")
