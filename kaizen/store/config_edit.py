"""`kaizen config`: shows settings with their sources, and changes one in place.

An edit splices text at the positions that the parser reports. Dumping the parsed file would reindent it.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from io import StringIO
from operator import getitem
from pathlib import Path
from typing import Any

from kaizen.errors import KaizenError
from kaizen.store import yamlfile
from kaizen.store.config import validate
from kaizen.store.files import BOM, line_end, plain, read_exact, write_atomic
from kaizen.store.layers import Layers, is_foreign, merge, split
from kaizen.store.settings import config_files

INDENT = 2


def describe(root: Path, key: str | None) -> list[tuple[str, Any, str]]:
    """Key, value and source of one setting, of a group's, or of all, in the order of the defaults."""
    layers = merge(root)
    wanted = f"{layers.known(key)}." if key else ""
    rows = []
    for name, value in _leaves(validate(layers).model_dump(), ""):
        if f"{name}.".startswith(wanted):
            document = layers.settings[name].document if name in layers.settings else None
            rows.append((name, value, document.name if document and document is not layers.shipped else "default"))
    if not rows:
        raise KaizenError(f"{key} is not set. `kaizen config {key} '[one, two]'` sets it.")
    return rows


def set_value(root: Path, key: str, value: str, *, user: bool = False) -> Path:
    """An empty value unsets the key. Other keys are not judged, so that a wrong value can be put right."""
    path = Path(config_files(root)[0 if user else -1])
    layers = Layers()
    key = layers.known(key)
    checked = _checked(layers, key, value)
    old = read_exact(path)
    document = yamlfile.parse(plain(old), str(path))
    if is_foreign(document):
        raise KaizenError(f"{path} belongs to another product. Set {key} in your own ~/.kaizen/config.yml.")
    written = layers.written(document)
    spelled = [str(name) for name in written[key].path] if key in written else []
    new = _edited(old, spelled, split(key), checked)
    if new is None or _values(layers, new) != _values(layers, old, {key: checked}):
        raise KaizenError(f"{path} is written in a way that kaizen cannot change safely. Set {key} there by hand.")
    if new != old:
        write_atomic(path, new)
    return path


def _leaves(data: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in data.items():
        if value and isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _checked(layers: Layers, key: str, text: str) -> Any:
    if key in layers.groups:
        raise KaizenError(f"{key} is a group of settings. {layers.members(key)}")
    is_text = key in layers.defaults and isinstance(layers.defaults[key].value, str)
    is_command = key == "checks.commands" and not re.match(r"\s*(\[(?! +[-!$\"])|- )", text)  # `[ -f x ]` is shell
    value = text if is_text or is_command else yamlfile.parse_value(text, f"the value for {key}")
    if value is None or value == "":
        return ""
    layers.add_overrides({key: value})
    value = reduce(getitem, split(key), validate(layers).model_dump())
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _values(layers: Layers, text: str, changes: Mapping[str, Any] = {}) -> dict[str, Any] | None:
    """What a file sets, to prove that an edit changed nothing else."""
    try:
        written = layers.written(yamlfile.parse(plain(text), ""))
    except KaizenError:
        return None
    return {key: setting.value for key, setting in written.items() if setting.value is not None} | dict(changes)


def _edited(old: str, spelled: Sequence[str], names: list[str], value: Any) -> str | None:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    text = old.removeprefix(BOM)
    try:
        # ruamel refuses tabs that YAML allows. Spaces in their place move no position.
        top = YAML(typ="safe", pure=True).compose(text.replace("\t", " "))
        editor = _Editor(text, _inline(value))
        new = editor.replace(top, spelled) if spelled else editor.add(top, names)
    except (YAMLError, KeyError):  # a key that only a merged alias gives has no line of its own
        return None
    return old[: len(old) - len(text)] + new


def _inline(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    if not isinstance(value, str):
        return str(value).lower()
    if re.fullmatch(r"[A-Za-z_][\w./-]*", value) and value.lower() not in ("true", "false", "null"):
        return value

    from ruamel.yaml import YAML

    dumper = YAML(typ="safe", pure=True)
    dumper.default_style = '"'  # type: ignore[assignment]
    dumper.width = yamlfile.MAX_CHARACTERS
    dumper.dump(value, quoted := StringIO())
    return quoted.getvalue().rstrip("\n")


class _Editor:
    """Each edit returns the whole new text."""

    def __init__(self, text: str, value: str) -> None:
        self.text = text
        self.value = value
        self.newline = line_end(text)

    def replace(self, node: Any, spelled: Sequence[str]) -> str:
        for name in spelled:
            key, node = _entries(node)[name]
        return self._put(key, node, f" {self.value}")

    def add(self, node: Any, names: list[str]) -> str:
        if node is None or node.id != "mapping":
            start = self.newline if self.text[-1:] not in ("", "\n") else ""
            return self.text + start + self._block(names, 0).removeprefix(self.newline) + self.newline
        for length in range(len(names) - 1, 0, -1):
            if entry := _entries(node).get(".".join(names[:length])):
                return self._add_under(*entry, names[length:], in_flow=node.flow_style)
        if node.flow_style:
            at = self.text.index("{", node.start_mark.index) + 1
            return self._splice(at, at, self._flow(names) + (", " if node.value else ""))
        at = self._line_end(self._end(node))
        return self._splice(at, at, self._block(names, node.value[0][0].start_mark.column))

    def _add_under(self, key: Any, node: Any, names: list[str], *, in_flow: bool) -> str:
        if node.id == "mapping" and node.value:
            return self.add(node, names)
        if in_flow:
            return self._put(key, node, f" {{{self._flow(names)}}}")
        return self._put(key, node, "", below=self._block(names, key.start_mark.column + INDENT))

    def _put(self, key: Any, node: Any, value: str, below: str = "") -> str:
        """Replaces a key's value. The comments that stood inside it follow its line."""
        start = self.text.find(":", key.end_mark.index) + 1
        end = max(start, self._end(node))
        gaps = [start, *(index for span in self._spans(node) for index in span), end]
        between = "\n".join(self.text[left:right] for left, right in zip(gaps[::2], gaps[1::2], strict=True))
        indent = self.newline + " " * (key.start_mark.column + INDENT)
        comments = "".join(indent + comment for comment in re.findall(r"#[^\r\n]*", between))
        stop = self._line_end(end)
        return self._splice(start, stop, value + self.text[end:stop] + comments + below)

    def _spans(self, node: Any) -> Iterator[tuple[int, int]]:
        """Where the scalars of a value are. An empty one is nowhere."""
        if node.id != "scalar":
            for child in node.value:
                for each in child if node.id == "mapping" else [child]:
                    yield from self._spans(each)
        elif node.value or node.style:
            start = node.start_mark.index
            yield start, start + len(self.text[start : node.end_mark.index].rstrip())

    def _end(self, node: Any) -> int:
        """The parser's own end of a block lies after the comments that introduce the next key."""
        if node.id == "scalar":
            return max((end for _, end in self._spans(node)), default=0)
        if node.flow_style:
            return int(node.end_mark.index)
        return max(map(self._end, node.value[-1] if node.id == "mapping" else node.value))

    def _block(self, names: list[str], column: int) -> str:
        lines = (f"{self.newline}{' ' * (column + INDENT * depth)}{_inline(name)}:" for depth, name in enumerate(names))
        return f"{''.join(lines)} {self.value}"

    def _flow(self, names: list[str]) -> str:
        return ": {".join(map(_inline, names)) + f": {self.value}" + "}" * (len(names) - 1)

    def _line_end(self, index: int) -> int:
        return index + len(self.text[index:].partition("\n")[0].removesuffix("\r"))

    def _splice(self, start: int, end: int, text: str) -> str:
        return self.text[:start] + text + self.text[end:]


def _entries(mapping: Any) -> dict[str, tuple[Any, Any]]:
    return {key.value: (key, value) for key, value in mapping.value}
