"""kaizen's entry in a JSON settings file that is the user's."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from kaizen.errors import KaizenError
from kaizen.install import jsontext
from kaizen.install.jsontext import Keys
from kaizen.install.piece import Piece, State
from kaizen.install.place import WAS, Place
from kaizen.store.files import BOM, plain
from kaizen.store.specs import digest


class _Found(NamedTuple):
    keys: Keys
    value: object
    # One hook of a group that has others too. `keys` lead to the hook, and `value` is the group without the others.
    shared: bool = False


class Entry(Piece):
    def __init__(self, place: Place, row: Mapping[str, Any]) -> None:
        super().__init__(place, row)
        self.at: list[str] = row["at"]
        self.listed = "item" in row
        self.wanted = row["item" if self.listed else "value"]
        self.key = self._name(self.at)

    def state(self) -> State:
        found = self._find(self._text())
        return self.judge(_canonical(found.value), _canonical(self.wanted)) if found else "missing"

    def put(self) -> None:
        text = self._text()
        record = {self.key: digest(_canonical(self.wanted))}
        found = self._find(text)
        if found and not found.shared:
            text = jsontext.assign(text, found.keys, self.wanted)
        else:
            if found:  # it moves out, since a new matcher would change when the user's hooks run
                text = jsontext.cut(text, found.keys)
            keys, node = self._deepest(text)
            # `remove` could not tell these from what was made to hold the entry.
            if self.place.real(self.path).exists() and (self._is_bare(keys, node) or isinstance(node, str)):
                record[WAS + self._name(keys)] = jsontext.source(text, keys) if keys else self.place.read(self.path)
            text = self._added(text, keys, node)
        self.place.write(self.path, text)
        self.place.record |= record

    def remove(self) -> None:
        """With what was made to hold it. What was there before gets its old text back."""
        text = self._text()
        if self.row.get("required") and len(_parsed(text)) > 1:
            return None
        found = self._find(text)
        assert found
        keys = found.keys
        while keys:
            text = jsontext.cut(text, keys)
            keys = keys[:-1]
            node = json.loads(jsontext.source(text, keys))
            if (was := self.place.record.get(WAS + self._name(keys))) is not None:
                if _listing(_parsed(was)) == node:
                    text = jsontext.overwrite(text, keys, was) if keys else was
                return self.place.write(self.path, text)
            if not self._is_bare(keys, node):
                return self.place.write(self.path, text)
        return self.place.delete(self.path)

    def by_hand(self) -> str:
        return f"Merge this into it yourself:\n```json\n{json.dumps(self._nested(0), indent=2)}\n```"

    def _name(self, keys: Keys) -> str:
        return f"{self.path}#{'.'.join(map(str, keys))}"

    def _text(self) -> str:
        """A blank or missing file stands for an empty object."""
        text = self.place.read(self.path)
        if plain(text).strip():
            return text
        return BOM + "{}\n" if text.startswith(BOM) else "{}\n"

    def _deepest(self, text: str) -> tuple[list[str], Any]:
        """The longest start of `at` that the document has, and what is there."""
        keys: list[str] = []
        node = _parsed(text)
        for key in self.at:
            if not isinstance(node, dict):
                raise KaizenError(f"{'.'.join(keys) or 'its content'} is not an object")
            if key not in node:
                return keys, node
            keys.append(key)
            node = node[key]
        if self.listed and not isinstance(node, list | str):
            raise KaizenError(f"{'.'.join(keys)} is not a list")
        return keys, node

    def _find(self, text: str) -> _Found | None:
        """The entry, in whatever state."""
        keys, node = self._deepest(text)
        if keys != self.at:
            return None
        if not self.listed or node == self.wanted:
            return _Found(keys, node)
        if not isinstance(node, list):
            return None
        items = [each for index, item in enumerate(node) for each in _candidates([*keys, index], item)]
        same = [each for each in items if each.value == self.wanted or digest(_canonical(each.value)) == self.recorded]
        edited = [each for each in items if self.recorded and "kaizen" in _canonical(each.value)]
        return next(iter(same or edited), None)

    def _added(self, text: str, keys: list[str], node: object) -> str:
        if keys != self.at:
            return jsontext.append(text, keys, self.at[len(keys)], self._nested(len(keys) + 1))
        if isinstance(node, str):
            return jsontext.assign(text, keys, [node, self.wanted])
        return jsontext.append(text, keys, None, self.wanted)

    def _nested(self, depth: int) -> object:
        """The entry, within the keys of `at` from `depth` on."""
        value = [*self.row.get("implied", []), self.wanted] if self.listed else self.wanted
        for key in reversed(self.at[depth:]):
            value = {key: value}
        return value

    def _is_bare(self, keys: Keys, node: object) -> bool:
        """Whether it says no more than its absence would."""
        return not node or (keys == self.at and node == self.row.get("implied"))


def _candidates(keys: Keys, item: object) -> list[_Found]:
    """The item, or for a group of several hooks, each of them as if it had the group to itself."""
    match item:
        case {"hooks": [_, _, *_] as hooks, **rest}:
            return [
                _Found([*keys, "hooks", index], {**rest, "hooks": [hook]}, shared=True)
                for index, hook in enumerate(hooks)
            ]
    return [_Found(keys, item)]


def _parsed(text: str) -> Any:
    try:
        return json.loads(plain(text).strip(" \t\n") or "{}")
    except (ValueError, RecursionError) as error:
        raise KaizenError(f"it is not plain JSON, and may hold comments ({error})") from None


def _listing(value: object) -> object:
    """Hosts take one name for a list of one."""
    return [value] if isinstance(value, str) else value


def _canonical(value: object) -> str:
    return json.dumps(value, sort_keys=True)
