"""Commits, where they were asked for: on the run's own branch, and of the run's own changes only."""

from collections.abc import Mapping

from kaizen.engine import changes, findings
from kaizen.engine.run import Run
from kaizen.engine.state import Edit
from kaizen.errors import KaizenError
from kaizen.evidence import repository
from kaizen.evidence.git import Git
from kaizen.prose import listed

_SUBJECT = 72


def _branch_wanted(run: Run) -> str:
    if run.state.report or run.in_worktree:  # a worktree has its branch already
        return ""
    return f"kaizen/{run.id}" if run.config.git.branch_before_implement or run.state.commit_units else ""


def branch_notice(run: Run) -> str:
    """For the approval."""
    if not (name := _branch_wanted(run)) or not repository.in_git(run.home.tree):
        return ""
    return f"If you are on the default branch, the build first switches to a new one, `{name}`."


def branch(run: Run) -> None:
    """Before the first writing step."""
    if not (name := _branch_wanted(run)):
        return
    try:
        if made := repository.branch_off(run.home.tree, name, from_any=run.state.commit_units):
            run.note(f"The work is on a new branch, `{made}`.")
    except KaizenError as error:
        run.note(f"No branch was made. To get one: `git switch -c {name}`. The cause: {_cause(run, error)}")


def commit(run: Run, message: str, trailers: Mapping[str, object]) -> str:
    """Returns the commit's id. A refusal is noted and stops nothing. Doing it twice, as after a crash, makes one."""
    state, tree = run.state, run.home.tree
    # In a worktree, what the person has mended by hand in the run's files is part of its work.
    edits = [edit for edit in state.edits[state.committed :] if edit.is_own or (run.in_worktree and not edit.found)]
    if not (edits and repository.in_git(tree)):
        return ""
    run.save()
    committed, own = run.snapshots.of_commit("HEAD"), {path for edit in edits for path in edit.paths}
    if run.in_worktree:
        own |= {path for edit in edits for path in edit.others} & set(run.own_paths)
    paths = sorted(own.intersection(run.changed(committed, run.snapshot())) - Git(tree).ignored(own))
    trailers = {**trailers, "Lane": state.lane} if state.lane else trailers
    subject, _, body = message.partition("\n")
    if len(subject) > _SUBJECT:
        subject, body = subject[: _SUBJECT - 3].rsplit(" ", 1)[0] + "...", message
    lines = [f"Kaizen-{key}: {' '.join(str(value).split())}" for key, value in {"Run": run.id, **trailers}.items()]
    try:
        if paths:
            _refuse_unsafe(run, edits, committed, paths)
            text = "\n\n".join(filter(None, [subject, body.strip(), "\n".join(lines)]))
            run.note(f"Committed as {repository.commit(tree, paths, text)[:10]}. Nothing was pushed.")
    except KaizenError as error:
        run.note(f"Not committed: {_cause(run, error)}")
        return ""
    run.disturb()  # a commit hook may have rewritten files
    state.committed, state.checkout = len(state.edits), changes.head(run)
    return state.checkout.commit


def _cause(run: Run, error: KaizenError) -> str:
    return "the host's sandbox keeps `.git` read-only, so do it in a terminal." if run.site.sandboxed else str(error)


def _refuse_unsafe(run: Run, edits: list[Edit], committed: str, paths: list[str]) -> None:
    now = repository.branch(run.home.tree)
    if run.state.branch not in ("", now) and run.id not in now:  # a branch named after the run is its own
        place = "HEAD is detached" if now == "HEAD" else f"`{now}` is checked out"
        raise KaizenError(f"the work began on `{run.state.branch}`, and now {place}.")
    unsettled = [entry for entry in run.state.findings if entry.status in ("open", "backlog")]
    if any(entry.rule.startswith(findings.CREDENTIAL) for entry in unsettled):
        raise KaizenError("a credential is still in the diff. Take it out, then commit by hand.")
    # Between the last commit and now, nobody but the run may have touched them.
    shared, left_at = set(), dict.fromkeys(paths, committed)
    for edit in [*edits, Edit(before=run.snapshot(), after="", paths=paths)]:
        for path in left_at.keys() & edit.paths:
            if path in run.changed(left_at[path], edit.before):
                shared.add(path)
            left_at[path] = edit.after
    if run.in_worktree:  # only what was there before the run's first edit, such as the set-up's, is not its work
        shared &= set(run.changed(committed, edits[0].before))
    if shared:
        raise KaizenError(f"{listed(sorted(shared))} also holds uncommitted work that is not the run's.")
