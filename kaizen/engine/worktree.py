"""Readying a run's worktree: the checkout, the set-up command, and the edits of one that was lost."""

import os
import re
from pathlib import Path

from kaizen import process
from kaizen.engine.run import Run
from kaizen.errors import KaizenError
from kaizen.evidence.checks import tail
from kaizen.evidence.commands import starts
from kaizen.evidence.credentials import redact
from kaizen.project import worktrees
from kaizen.prose import listed
from kaizen.store.files import replace

_LAST_WORDS = 1500  # characters of a set-up command's output
_RULE = "This run has a git worktree of its own: `{}`. Read, change and run things in that folder, and nowhere else."


class Unready(KaizenError):
    """The worktree cannot be used, and the next one would fare no better."""


def ready(run: Run, usable: bool = True) -> None:
    """Does nothing for a run without one. It need not be `usable` for a run that is only to be abandoned."""
    home, header = run.home, run.header.model_dump()
    if home.tree == home.root:
        return
    if (rule := _RULE.format(home.tree)) not in run.workflow.rules:  # never saved: it holds for this machine alone
        run.workflow = run.workflow.model_copy(update={"rules": [*run.workflow.rules, rule]})
    if not worktrees.has(header):
        return
    # No agent has been in the worktree while this mark is there, so a crash is mended by starting again.
    mark = home.worktrees / f".{run.id}.unready"
    if mark.exists() or not (home.worktrees / run.id).exists():
        replace(mark, b"", durable=True)
        worktrees.add(home, run.id, header["base_sha"], header["branch"])
        home.tree.mkdir(parents=True, exist_ok=True)
        _restore(run)
        if usable:
            set_up(run, home.tree, f"`kaizen run --run {run.id}`")
        mark.unlink()
    worktrees.check_link(home, run.id)


def _restore(run: Run) -> None:
    """Edits that were never committed went with the folder, but the snapshots have them."""
    on_the_branch = run.ending and run.state.committed == len(run.state.edits)
    if (diff := run.state.diff) and diff.paths and not on_the_branch and (run.home.snapshots / run.id).is_dir():
        from kaizen.evidence.revert import Span, revert

        latest = run.state.undone.after if run.state.undone else ""
        revert(run.snapshots, [Span(latest or diff.after, run.snapshot(), diff.paths)])
        run.disturb()


def set_up(run: Run, tree: Path, again: str) -> None:
    """`again` is the command that tries once more."""
    if command := run.config.worktree.setup:
        log, wall = run.log("setup.log"), run.config.checks.timeout_minutes * 60
        env = {"KAIZEN_ROOT": str(run.home.root), "KAIZEN_RUN_ID": run.id}
        run.site.listener({"event": "checking", "step": "set-up", "command": command})
        ended = process.run(["sh", "-c", command], cwd=tree, log=log, wall=wall, env=env)
        if ended.code or ended.timed_out:
            how = "ran out of time" if ended.timed_out else f"failed with exit {ended.code}"
            words = redact(tail(log, _LAST_WORDS)).strip()
            raise Unready(f"`{command}` (worktree.setup) {how}. Mend that, then {again}.\n{words}".strip())
    for check in run.config.checks.commands:
        if absent := _absent(check, run.home.root, tree):
            raise Unready(
                f"The check `{check}` needs {listed(absent)}, and a worktree holds only what is committed. "
                f'Commit it, or have it made in each worktree: `kaizen config worktree.setup "COMMAND"`. Then {again}.'
            )


def _absent(check: str, root: Path, tree: Path) -> list[str]:
    """The programs and scripts with which a check begins, and that only the main checkout has.

    Its later commands may use what its first has made.
    """
    first = re.split(r"[;&|\n]", check)[0]
    words = [word for word in re.split(r"[\s=:'\"]+", first) if "/" in word]
    programs = [w for w in words if w.endswith("bin") or ((root / w).is_file() and os.access(root / w, os.X_OK))]
    named = [*programs, *(start.file for start in starts(first) if start.kind == "script")]
    paths = dict.fromkeys(map(os.path.normpath, named))
    return [path for path in paths if os.path.exists(root / path) and not os.path.exists(tree / path)]
