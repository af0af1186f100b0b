"""`kaizen init`: sets a project or the home folder up, and overwrites nothing of the user's."""

import errno
import json
import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from kaizen.errors import KaizenError
from kaizen.install.block import Block
from kaizen.install.piece import File, Piece
from kaizen.install.place import Place
from kaizen.resources import shipped
from kaizen.store.files import read_text
from kaizen.store.specs import INSTALLED, digest

CONFIG = ".kaizen/config.yml"
IGNORE = ".kaizen/.gitignore"
RUN_DATA = ("runs", "snapshots", "worktrees", "cache", "locks")
UNHIDE = f"Remove that line: {IGNORE} already hides the run data."

_WHOLE_FOLDER = (
    r"(/|\*\*/)?\.kaizen\*?(/\*{0,2}|/\*\*/\*)?"  # .kaizen, /.kaizen/, .kaizen/*, **/.kaizen/** and the like
)
_CONFIG_TEXT = """\
# This project's settings. `kaizen config` lists them all, and `kaizen config KEY VALUE` changes one.

checks:
  # Shell commands that kaizen runs before the build and after every writing step.
"""


class Outcome(NamedTuple):
    """Files are named by their path in the project."""

    written: list[str]
    refreshed: list[str]
    kept: list[str]  # edited by the user or foreign, and left alone
    checks: list[str]
    notes: list[str]
    problems: list[str]  # what could not be installed, and what to do about it


def init(
    root: Path,
    *,
    minimal: bool = False,
    hosts: Collection[str] = (),
    options: Collection[str] = (),
    everywhere: bool = False,
) -> Outcome:
    """`minimal` is for every start: the config and the ignore rules, with checks reported only when just found.

    With `everywhere`, `root` is the home folder, which gets the skill alone.
    """
    if os.path.lexists(root / ".kaizen") and not (root / ".kaizen").is_dir():
        raise KaizenError(f"{root / '.kaizen'} is not a folder, and kaizen keeps its files there. Move it away.")
    place = Place(root, everywhere=everywhere, recorded=not minimal)
    outcome = Outcome(written=[], refreshed=[], kept=[], checks=[], notes=[], problems=[])
    if minimal:
        if not place.has(CONFIG):
            _write_config(place, outcome)
        _install(ignore_rules(place), outcome)
        return outcome

    from kaizen.install import adapters

    adapters.choose(place, hosts, options)
    if not everywhere:
        if place.has(CONFIG):
            _read_config(place, outcome)
        else:
            _write_config(place, outcome)
        outcome.notes.extend(f"{rule}. {UNHIDE}" for rule in hiding_rules(root))
    try:
        for piece in [*own_pieces(place), *adapters.wanted(place)]:
            _install(piece, outcome)
    finally:
        _save(place, outcome)
    return outcome


def ignore_rules(place: Place) -> Piece:
    return Block(place, {"path": IGNORE, "text": "".join(f"/{name}/\n" for name in RUN_DATA), "comment": "# {}"})


def own_pieces(place: Place) -> list[Piece]:
    """What a project's .kaizen folder gets, besides the config."""
    if place.everywhere:
        return []
    specs = sorted(shipped("spec").glob("spec*.md"))
    rows = [{"path": f".kaizen/{spec.name}", "text": read_text(spec)} for spec in specs]
    return [ignore_rules(place), *(File(place, row) for row in rows)]


def cause(error: KaizenError | OSError) -> str:
    return (error.strerror if isinstance(error, OSError) and error.strerror else str(error)).rstrip(".")


def _install(piece: Piece, outcome: Outcome) -> None:
    name = piece.place.show(piece.path)
    try:
        state = piece.state()
        if state in ("missing", "stale"):
            piece.put()
    except (KaizenError, OSError) as error:
        sandboxed = isinstance(error, OSError) and error.errno == errno.EROFS
        advice = "From a sandbox, ask the person to run this command in a terminal." if sandboxed else piece.by_hand()
        outcome.problems.append(f"{name} was left alone: {cause(error)}. {advice}")
        return
    if state == "current":
        piece.adopt()
    else:
        names = {"missing": outcome.written, "stale": outcome.refreshed}.get(state, outcome.kept)
        if name not in names:
            names.append(name)
    if state == "missing" and "note" in piece.row and piece.row["note"] not in outcome.notes:
        outcome.notes.append(piece.row["note"])
    if state == "foreign":
        meanwhile = ", which uses its own text instead" if piece.path.startswith(".kaizen/") else ""
        outcome.notes.append(
            f"{piece.place.show(piece.key)} was not written by this kaizen{meanwhile}. "
            "To get kaizen's own, move it away and run `kaizen init` again."
        )


def _save(place: Place, outcome: Outcome) -> None:
    try:
        if place.save():
            names = outcome.refreshed if place.stored else outcome.written
            names.append(place.show(INSTALLED))
    except (KaizenError, OSError) as error:
        outcome.problems.append(f"{place.show(INSTALLED)} could not be written: {cause(error)}. Mend that first.")


def _found_checks(root: Path) -> list[str]:
    from kaizen.install.detect import find_checks

    return find_checks(root)


def _config_text(checks: list[str]) -> str:
    if not checks:  # an empty list would outrank the user's own file
        return _CONFIG_TEXT + '  # commands: ["make test"]\n'
    items = "".join(f"    - {json.dumps(check, ensure_ascii=False)}\n" for check in checks)
    return f"{_CONFIG_TEXT}  commands:\n{items}"


def _write_config(place: Place, outcome: Outcome) -> None:
    outcome.checks.extend(_found_checks(place.root))
    text = _config_text(outcome.checks)
    place.write(CONFIG, text)
    place.record[CONFIG] = digest(text)
    outcome.written.append(CONFIG)


def config_is_untouched(place: Place) -> bool:
    """`start` writes a config too and keeps no record, so what it would write now also counts."""
    written = (digest(_config_text(checks)) for checks in ([], _found_checks(place.root)))
    return digest(read_text(place.root / CONFIG)) in (place.record.get(CONFIG), *written)


def _read_config(place: Place, outcome: Outcome) -> None:
    from kaizen.store.layers import merge

    try:
        if not config_is_untouched(place):
            outcome.kept.append(CONFIG)
        layers = merge(place.root)
    except (KaizenError, FileNotFoundError) as error:
        outcome.notes.append(str(error))
        return
    outcome.notes.extend(layers.warnings)
    setting = layers.settings["checks.commands"]
    outcome.checks.extend(map(str, setting.value if isinstance(setting.value, list) else [setting.value]))
    if setting.document is layers.shipped and (found := _found_checks(place.root)):
        from shlex import quote

        command = f"kaizen config checks.commands {quote(json.dumps(found, ensure_ascii=False))}"
        outcome.notes.append(f"No check is set. To use what the project's files suggest: {command}")


def hiding_rules(root: Path) -> list[str]:
    path = root / ".gitignore"
    lines = path.read_text("utf-8-sig", "replace").splitlines() if path.is_file() else []
    return [
        f".gitignore:{number}: `{line.rstrip()}` hides files that are meant to be shared, such as memory.md"
        for number, line in enumerate(lines, 1)
        if re.fullmatch(_WHOLE_FOLDER, line.rstrip())
    ]
