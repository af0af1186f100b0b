"""`kaizen init`: sets a project's .kaizen folder up, and overwrites nothing of the user's."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from kaizen.errors import KaizenError
from kaizen.install.block import put_block
from kaizen.install.owned import OwnedFiles, Result
from kaizen.resources import shipped
from kaizen.store.files import read_text, write_atomic
from kaizen.store.specs import INSTALLED

CONFIG = ".kaizen/config.yml"
IGNORE = ".kaizen/.gitignore"
RUN_DATA = ("runs", "snapshots", "worktrees", "cache", "locks")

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

    def record(self, name: str, result: Result) -> None:
        if result != "current":
            {"written": self.written, "refreshed": self.refreshed}.get(result, self.kept).append(name)


def init(root: Path, *, minimal: bool = False) -> Outcome:
    """`minimal` is for every start: the config and the ignore rules, with checks reported only when just found."""
    if os.path.lexists(root / ".kaizen") and not (root / ".kaizen").is_dir():
        raise KaizenError(f"{root / '.kaizen'} is not a folder, and kaizen keeps its files there. Move it away.")
    outcome = Outcome([], [], [], [], [])
    if not os.path.lexists(root / CONFIG):
        _write_config(root, outcome)
    elif not minimal:
        _read_config(root, outcome)
    outcome.record(IGNORE, put_block(root, IGNORE, "".join(f"/{name}/\n" for name in RUN_DATA), "# {}"))
    if not minimal:
        _copy_specs(root, outcome)
        outcome.notes.extend(_hiding_rules(root))
    return outcome


def _found_checks(root: Path) -> list[str]:
    from kaizen.install.detect import find_checks

    return find_checks(root)


def _config_text(checks: list[str]) -> str:
    items = "".join(f"    - {json.dumps(check, ensure_ascii=False)}\n" for check in checks)
    # No key where none was found: an empty list would outrank the user's own file.
    return _CONFIG_TEXT + (f"  commands:\n{items}" if checks else '  # commands: ["make test"]\n')


def _write_config(root: Path, outcome: Outcome) -> None:
    outcome.checks.extend(_found_checks(root))
    write_atomic(root / CONFIG, _config_text(outcome.checks))
    outcome.record(CONFIG, "written")


def _read_config(root: Path, outcome: Outcome) -> None:
    from kaizen.store.layers import merge

    found = _found_checks(root)
    try:
        if read_text(root / CONFIG) not in (_config_text(found), _config_text([])):
            outcome.record(CONFIG, "edited")
        layers = merge(root)
    except (KaizenError, FileNotFoundError) as error:
        outcome.notes.append(str(error))
        return
    outcome.notes.extend(layers.warnings)
    setting = layers.settings["checks.commands"]
    outcome.checks.extend(map(str, setting.value if isinstance(setting.value, list) else [setting.value]))
    if found and setting.document is layers.shipped:
        from shlex import quote

        command = f"kaizen config checks.commands {quote(json.dumps(found, ensure_ascii=False))}"
        outcome.notes.append(f"No check is set. To use what the project's files suggest: {command}")


def _copy_specs(root: Path, outcome: Outcome) -> None:
    files = OwnedFiles(root)
    for source in sorted(shipped("spec").glob("spec*.md")):
        name = f".kaizen/{source.name}"
        result = files.put(name, read_text(source))
        outcome.record(name, result)
        if result == "foreign":
            outcome.notes.append(
                f"{name} was not written by this kaizen, which uses its own text instead. "
                "For a copy that you can edit, move that file away and run `kaizen init` again."
            )
    outcome.record(INSTALLED, files.save())


def _hiding_rules(root: Path) -> list[str]:
    path = root / ".gitignore"
    lines = path.read_text("utf-8-sig", "replace").splitlines() if path.is_file() else []
    return [
        f".gitignore:{number}: `{line.rstrip()}` hides files that are meant to be shared, such as memory.md. "
        f"Remove that line: {IGNORE} already hides the run data."
        for number, line in enumerate(lines, 1)
        if re.fullmatch(r"(/|\*\*/)?\.kaizen\*?(/\*{0,2}|/\*\*/\*)?", line.rstrip())
    ]
