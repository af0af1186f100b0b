"""`kaizen doctor`: what is in order and what is not. It writes nothing, and runs nothing that the config names."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kaizen.errors import KaizenError
from kaizen.evidence.git import Git, locate
from kaizen.hosts import table
from kaizen.install import adapters, hook_probe, startable
from kaizen.install.piece import Piece
from kaizen.install.place import Place
from kaizen.install.setup import UNHIDE, cause, hiding_rules, own_pieces
from kaizen.store.config import Config, validate
from kaizen.store.layers import merge

_STAGES = ("default", "plan", "build", "review")
_SANDBOX = "this is a host's sandbox, where kaizen can make no branch or commit, and start no host"


class Line(NamedTuple):
    area: str
    text: str
    fix: str = ""  # only a problem has one


def diagnose(root: Path) -> list[Line]:
    try:
        layers = merge(root)
        config = validate(layers)
    except (KaizenError, OSError) as error:
        lines = [Line("config", str(error), "Correct that. Checks and agents can be looked at only afterwards.")]
    else:
        lines = [Line("config", text) for text in ("valid", *layers.warnings)]
        lines += [*_checks(root, config), *_agents(root, config)]
    lines += [*_git(root), *_hosts()]
    if root != Path.home():
        lines += _adapters(root, everywhere=False)
    return [*lines, *_adapters(Path.home(), everywhere=True)]


def _checks(root: Path, config: Config) -> Iterator[Line]:
    if not config.checks.commands:
        yield Line("checks", 'none is set. To have the work measured: `kaizen config checks.commands "COMMAND"`')
    for command in config.checks.commands:
        if reason := startable.obstacle(root, command):
            fix = 'Install what is missing, or change the check: `kaizen config checks.commands "COMMAND"`'
            yield Line("checks", f"`{command}` cannot start: {reason}", fix)
        else:
            yield Line("checks", f"`{command}`: nothing seems to be missing")


def _agents(root: Path, config: Config) -> Iterator[Line]:
    for stage in _STAGES:
        if name := getattr(config.agent, stage):
            yield _agent(root, stage, name, config.agent.commands)


def _agent(root: Path, stage: str, name: str, commands: dict[str, list[str]]) -> Line:
    setting = f"agent.{stage} is {name}"
    other = f"choose another: `kaizen config agent.{stage} NAME`"
    if name in commands:
        if not startable.locate(root, commands[name][0]):
            return Line("agents", f"{setting}, and {commands[name][0]} is not found", f"Install it, or {other}")
    elif name in table.HOSTS:
        if not table.locate(name):
            fix = f"Install it (`{table.HOSTS[name].install}`), or {other}"
            return Line("agents", f"{setting}, which is not on PATH", fix)
    elif name != "self":
        return Line("agents", f"{setting}, which is no agent", f"Add it under agent.commands, or {other}")
    return Line("agents", setting)


def _git(root: Path) -> Iterator[Line]:
    try:
        version = Git(root).line("--version")
        repository = locate(root)
    except KaizenError as error:
        yield Line("git", str(error), "kaizen needs git for its snapshots, in a plain folder too.")
        return
    yield Line("git", version if repository else f"{version}; no repository here, so no branch and no commit")
    yield from (Line("git", rule, UNHIDE) for rule in hiding_rules(root))


def _hosts() -> Iterator[Line]:
    for name in table.HOSTS:
        yield Line("hosts", f"{name}: {table.locate(name) or 'not installed'}")
    if table.sandboxed():
        yield Line("hosts", _SANDBOX)


def _adapters(root: Path, *, everywhere: bool) -> Iterator[Line]:
    init = "kaizen init --global" if everywhere else "kaizen init"
    try:
        place = Place(root, everywhere=everywhere)
    except (KaizenError, OSError) as error:
        yield Line("adapters", str(error), f"Restore or delete it, then run `{init}`")
        return
    if not place.record:
        if not everywhere:
            yield Line("adapters", f"none in this folder. To use kaizen inside an agent: `{init}`")
        return
    yield from (_piece(piece, init) for piece in [*own_pieces(place), *adapters.wanted(place)])
    rows = [piece.row for piece in adapters.pieces(place) if "option" not in piece.row]
    for name in adapters.found(place):
        if name not in adapters.chosen(place) and any(name in row.get("hosts", ()) for row in rows):
            yield Line("adapters", f"{name} was found, and is not set up. To add it: `{init} --host {name}`")
    if not shutil.which("kaizen"):
        yield Line("adapters", "`kaizen` is not on PATH, so no agent can call it", "Add its folder to PATH.")
    yield from _hooks(place)


def _hooks(place: Place) -> Iterator[Line]:
    for name, options in adapters.chosen(place).items():
        if "hooks" not in options:
            continue
        if fault := hook_probe.fault(name):
            fix = "Install kaizen again, and have its folder on the PATH that the host starts with."
            yield Line("hooks", f"{name}: {fault}, so nothing is guarded", fix)
        else:
            yield Line("hooks", f"{name}: `kaizen-hook` answers, and stops `{hook_probe.COMMAND}`")
    rows = (piece.row for piece in adapters.wanted(place) if piece.row.get("option") == "hooks")
    yield from (Line("hooks", note) for note in dict.fromkeys(row["note"] for row in rows if "note" in row))


def _piece(piece: Piece, init: str) -> Line:
    name = piece.place.show(piece.key)
    try:
        state = piece.state()
    except (KaizenError, OSError) as error:
        return Line("adapters", f"{name} cannot be checked: {cause(error)}", piece.by_hand())
    text, fix = {
        "current": ("up to date", ""),
        "edited": ("edited, and so no longer refreshed", ""),
        "missing": ("kaizen's part is missing", f"Run `{init}`"),
        "stale": ("from another version of kaizen", f"Run `{init}`"),
        "foreign": ("not kaizen's", f"Move it away, then run `{init}`"),
    }[state]
    return Line("adapters", f"{name}: {text}", fix)
