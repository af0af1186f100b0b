"""The table of what is installed for each host, and the pieces that follow from a choice of hosts."""

import json
import tomllib
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any, NamedTuple

from kaizen.errors import KaizenError
from kaizen.install.block import Block
from kaizen.install.entry import Entry
from kaizen.install.piece import File, Link, Piece
from kaizen.install.place import HOST, Place
from kaizen.resources import shipped
from kaizen.store.files import read_text

KINDS: dict[str, type[Piece]] = {"file": File, "block": Block, "link": Link, "entry": Entry}


class Host(NamedTuple):
    title: str
    call: str
    signs: list[str]


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(read_text(shipped("adapters") / "table.toml"))


def hosts() -> dict[str, Host]:
    return {name: Host(**row) for name, row in _table()["hosts"].items()}


def found(place: Place) -> list[str]:
    """The hosts that are installed, or used in this place. None is started."""
    from shutil import which

    from kaizen.hosts.table import inside

    return [
        name for name, host in hosts().items() if name == inside() or any(map(place.has, host.signs)) or which(name)
    ]


def chosen(place: Place) -> dict[str, set[str]]:
    """The hosts that `init` has set up, each with its options."""
    return {name: set(place.record[HOST + name].split()) for name in hosts() if HOST + name in place.record}


def choose(place: Place, names: Collection[str], options: Collection[str]) -> None:
    """Adds to what was chosen before, so that a later `init` keeps all of it fresh."""
    for name in names:
        if name not in hosts():
            raise KaizenError(f"There is no host {name!r}. Use one of {', '.join(hosts())}.")
        place.record[HOST + name] = " ".join(sorted({*options, *chosen(place).get(name, ())}))
    for option in options:
        served = {name for piece in pieces(place) if piece.row.get("option") == option for name in piece.row["hosts"]}
        if served.isdisjoint(names):
            advice = "Use it in a project, without --global" if place.everywhere else "Name a host with --host NAME"
            raise KaizenError(f"--{option} has nothing to install for the hosts chosen. {advice}.")


def pieces(place: Place) -> list[Piece]:
    """All that can be installed there."""
    rows = (each for row in _table()["pieces"] if place.column in row for each in _for_each_event(row))
    return [KINDS[row["kind"]](place, row) for row in rows]


def _for_each_event(row: dict[str, Any]) -> list[dict[str, Any]]:
    if "events" not in row:
        return [row]
    rows = []
    for event, matcher in row["events"].items():
        command = row.get("command", _table()["command"]).format(host=row["hosts"][0], event=event)
        item = json.loads(json.dumps(row["item"]).replace('"{command}"', json.dumps(command)))
        if matcher:
            item = {"matcher": matcher, **item}
        rows.append(row | {"at": [*row["at"], event], "item": item})
    return rows


def wanted(place: Place) -> list[Piece]:
    choice = chosen(place)
    return [piece for piece in pieces(place) if _is_chosen(piece.row, choice) and _is_needed(piece)]


def _is_chosen(row: Mapping[str, Any], choice: Mapping[str, set[str]]) -> bool:
    if "hosts" not in row:
        return True
    return any(name in choice and ("option" not in row or row["option"] in choice[name]) for name in row["hosts"])


def _is_needed(piece: Piece) -> bool:
    return "when_exists" not in piece.row or any(map(piece.place.has, piece.row["when_exists"]))
