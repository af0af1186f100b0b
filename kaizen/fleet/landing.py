"""Bringing a finished run's branch onto its base. The merge and its checks are in a worktree that is thrown away."""

import shlex
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kaizen.engine import committing, findings, measuring, results, worktree
from kaizen.engine.report import report
from kaizen.engine.run import Run
from kaizen.engine.workflow import DONE
from kaizen.errors import KaizenError
from kaizen.evidence import repository
from kaizen.evidence.checks import Result, compare, run_check
from kaizen.evidence.credentials import find_credential
from kaizen.evidence.git import Git, fields
from kaizen.project import lanes, tasks_folder, worktrees
from kaizen.prose import listed
from kaizen.store.locks import landing_lock
from kaizen.store.names import REPORT

_KEY_LINES = 6  # within so many lines of its header, a private key is known for one
_FORWARD = ("merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures")
_MERGE = ("merge", "--quiet", "--no-edit", "--commit", "--no-squash", "--no-verify-signatures")


def land(run: Run) -> str:
    """Says what it did. A refusal has changed nothing, and after a crash it can simply be done again."""
    keys = run.header.model_dump()
    _refuse_unfinished(run)
    told = f"Run {run.id} has landed already."
    if not keys.get("landed"):
        _refuse_uncommitted(run)
        with landing_lock(run.home):
            keys["landed"], told = _merge(run, keys["base_branch"])
        run.header = run.header.model_copy(update={"landed": keys["landed"]})
        run.record("landed", base=keys["base_branch"], commit=keys["landed"])
        run.retract_landing_note()
        run.state.notes.append(told)
        run.folder.write(REPORT, report(run))
        run.save()
    # The branch goes first, because the folder is what shows that something is left to remove.
    if (tip := worktrees.tip(run.home, keys["branch"])) and worktrees.holds(run.home, keys["landed"], tip):
        Git(run.home.root).run("update-ref", "-d", f"refs/heads/{keys['branch']}", tip)
    worktrees.remove(run.home, run.id)
    return told


def _refuse_unfinished(run: Run) -> None:
    keys = run.header.model_dump()
    if not worktrees.remains(run.home, keys):
        why = "has landed already" if keys.get("landed") else "has no worktree, so there is nothing to land"
        raise KaizenError(f"Run {run.id} {why}.")
    if not run.state.closed:
        raise KaizenError(f"Run {run.id} is not finished. `kaizen run --run {run.id}` carries on.")
    if not keys.get("landed") and (run.state.step != DONE or run.state.undone):
        raise KaizenError(
            f"Run {run.id} was {'undone' if run.state.undone else 'abandoned'}, and does not land. "
            f"To throw its work away: {worktrees.removal(run.home, keys)}"
        )


def _refuse_uncommitted(run: Run) -> None:
    """The worktree is about to go. What the set-up and the checks left in it is nobody's."""
    state = run.state
    committing.commit(run, state.message or run.plan.title or state.title, {})  # it may have failed when the run ended
    run.save()
    now, known = run.snapshot(), state.measured or (state.diff.after if state.diff else "")
    since = set(run.changed(known, now) if known else ()) - set(state.litter)
    differing = run.changed(run.snapshots.of_commit("HEAD"), now).keys() & {*run.own_paths, *since}
    if loose := sorted(differing - Git(run.home.tree).ignored(differing)):
        why = next((f" {note}" for note in reversed(state.notes) if note.startswith("Not committed")), "")
        raise KaizenError(
            f"Run {run.id} has uncommitted changes in `{run.home.tree}`: {listed(loose)}. "
            f"Commit them there or take them out, then land again.{why}"
        )


def _merge(run: Run, base: str) -> tuple[str, str]:
    """The commit of the base that holds the run's work, and how it came to."""
    home, work = run.home, repository.head(run.home.tree)
    if not (old := worktrees.tip(home, base)):
        raise KaizenError(f"The base of run {run.id}, `{base}`, is gone. Bring it back, or merge the work by hand.")
    if worktrees.holds(home, old, work):
        return old, f"`{base}` already holds all the work of run {run.id}."
    _refuse_credential(run, f"{old}..{work}")
    with _trial(run, old) as tree:
        _merge_in(run, tree, base, work)
        merged = repository.head(tree)
        worktree.set_up(run, tree, f"`kaizen land --run {run.id}`")
        checked = [_check(run, tree, base, command) for command in measuring.blocking(run)]
    _advance(run, base, old, merged)
    measured = "; ".join(checked) or "no check is configured"
    return merged, f"Run {run.id} landed on `{base}` as {merged[:10]}. On the merged result, {measured}."


def _refuse_credential(run: Run, commits: str) -> None:
    """One that a later commit took out would still land, in the history."""
    if not any(e.rule.startswith(findings.CREDENTIAL) and e.status != "rejected" for e in run.state.findings):
        return
    added: deque[str] = deque(maxlen=_KEY_LINES)
    with Git(run.home.root).stream("log", "-p", "--format=", "--no-color", "--no-textconv", commits, "--") as patch:
        for line in filter(lambda line: line.startswith(b"+"), patch):
            added.append(line[1:].decode(errors="replace"))
            if kind := find_credential("".join(added)):
                raise KaizenError(
                    f"A commit of run {run.id} adds a credential ({kind}), so it does not land. "
                    f"Rewrite its commits without that, in `{run.home.tree}`, and revoke it if it is real."
                )


@contextmanager
def _trial(run: Run, commit: str) -> Iterator[Path]:
    name = f"{run.id}.landing"
    try:
        worktrees.add(run.home, name, commit)
        (tree := worktrees.tree(run.home, name)).mkdir(parents=True, exist_ok=True)
        yield tree
    finally:
        worktrees.remove(run.home, name)


def _merge_in(run: Run, tree: Path, base: str, work: str) -> None:
    """A lane's work always gets a merge commit, whose trailer speaks for all of it, commits by hand included."""
    lane, branch = run.state.lane, run.header.model_dump()["branch"]
    message = f"Merge branch '{branch}' into {base}\n\nKaizen-Run: {run.id}"
    if lane:
        message += f"\n{lanes.TRAILER}: {lane}"
    try:
        Git(tree, trusted=True).run(*_MERGE, "--no-ff" if lane else "--ff", "--message", message, work)
    except KaizenError:
        if not (conflicts := fields(Git(tree).run("diff", "-z", "--name-only", "--diff-filter=U"))):
            raise
        raise KaizenError(
            f"Run {run.id} conflicts with `{base}` in {listed(conflicts)}. Nothing was changed. {_mend(run, base)}"
        ) from None


def _mend(run: Run, base: str) -> str:
    return f"In `{run.home.tree}`: `git merge {shlex.quote(base)}`, put it right, and commit. Then land again."


def _check(run: Run, tree: Path, base: str, command: str) -> str:
    """What was failing when the run was accepted does not stop it now. A new failure gets a second try."""

    def measure() -> Result:
        run.site.listener({"event": "checking", "step": "landing", "command": command})
        wall = run.config.checks.timeout_minutes * 60
        result = run_check(command, tree, run.log("landing.log"), wall, {}, lambda _line: None)
        run.record("checked", step="landing", **result.model_dump(include={"command", "status", "seconds", "log"}))
        return result

    def worse(result: Result) -> bool:
        result.sandboxed = bool(accepted and accepted.sandboxed)  # or a failure would pass as not comparable
        return compare(accepted, result).verdict == "new failure"

    accepted = run.state.results.get(command)
    if worse(result := measure()):
        if worse(result := measure()):
            run.save()
            raise KaizenError(
                f"Merged with `{base}`, run {run.id} fails a check: {results.describe(result)}. Nothing was changed. "
                f"The log is `{run.folder.log(result.log)}`. {_mend(run, base)}"
            )
        result.flaky = True
    return results.describe(result, compare(accepted, result))


def _advance(run: Run, base: str, old: str, merged: str) -> None:
    """git itself refuses to write over uncommitted work, and to move a branch that is being rebased."""
    from concurrent.futures import ThreadPoolExecutor

    if worktrees.tip(run.home, base) != old:
        raise KaizenError(f"`{base}` moved while the checks ran, so nothing was changed. `kaizen land` tries again.")
    if checkout := _checkout_of(run.home.root, base):
        command = [*_FORWARD, merged]
    else:
        command = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", ".", f"{merged}:refs/heads/{base}"]
    try:
        with ThreadPoolExecutor(1) as aside:  # so that an interrupt cannot leave the person's files half updated
            aside.submit(Git(checkout or run.home.root, trusted=True).run, *command).result()
    except KaizenError as error:
        raise KaizenError(f"Run {run.id} did not land on `{base}`, and nothing was changed. {error}") from None


def _checkout_of(root: Path, branch: str) -> Path | None:
    for entry in Git(root).line("worktree", "list", "--porcelain").split("\n\n"):
        lines = entry.split("\n")
        if f"branch refs/heads/{branch}" in lines:
            return Path(lines[0].removeprefix("worktree "))
    return None


def push(run: Run) -> None:
    """The base goes to its remote with the task's new status, or another clone would do the task again."""
    root, base = run.home.root, run.header.model_dump()["base_branch"]
    git = Git(root, {"GIT_TERMINAL_PROMPT": "0"}, trusted=True)
    with landing_lock(run.home):
        if run.task_id and git.line("branch", "--show-current") == base:
            repository.commit(root, [f"{tasks_folder.FOLDER}/{run.task_id}.md"], f"Mark {run.task_id} as done")
        remote = git.line("config", f"branch.{base}.remote", ok=(0, 1)) or "origin"
        try:
            git.run("push", "--quiet", "--", remote, f"refs/heads/{base}:refs/heads/{base}")
        except KaizenError as error:
            raise KaizenError(f"Run {run.id} landed, but `{base}` was not pushed. {error}") from None
