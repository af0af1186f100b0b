"""What changed in the working tree, and whose change it is."""

from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from kaizen.engine.run import Run
from kaizen.engine.state import Edit, Head
from kaizen.engine.workflow import AgentStep
from kaizen.evidence import repository
from kaizen.evidence.audit import FileChange
from kaizen.evidence.credentials import redact
from kaizen.evidence.scope import covers
from kaizen.evidence.trees.store import SUBMODULE
from kaizen.evidence.trees.transfer import versions
from kaizen.prose import listed

MAX_READ_BYTES = 4 << 20  # of one file whose content is judged
_PIECE, _LARGEST_PIECE = 1 << 18, 1 << 22  # bytes of a patch that are held at once


def patch(run: Run, edit: Edit, paths: list[str], limit: int) -> str:
    """Fit to be quoted: cut to `limit`, and with no credential in it."""
    return redact(run.snapshots.patch(edit.before, edit.after, paths, limit))


def save_patch(run: Run, edit: Edit, paths: list[str], target: Path) -> None:
    """All of it, with no credential in it. A piece ends where a hunk does, so that no key is split in two."""
    with target.open("w", encoding="utf-8", newline="") as file:
        piece = bytearray()
        for line in run.snapshots.patch_lines(edit.before, edit.after, paths):
            if len(piece) > _LARGEST_PIECE or (len(piece) > _PIECE and line.startswith(b"@@")):
                file.write(redact(piece.decode(errors="replace")))
                piece.clear()
            piece += line
        file.write(redact(piece.decode(errors="replace")))


def contents(run: Run, diff: Edit, paths: list[str]) -> Iterator[FileChange]:
    wanted = set(paths)
    found = [change for path, change in run.changed(diff.before, diff.after).items() if path in wanted]
    ids = [blob for change in found for blob in (change.old, change.new) if blob]
    blobs = (content for _, content in run.snapshots.blobs(ids, MAX_READ_BYTES))
    for change in found:
        old, new = (next(blobs) if blob else None for blob in (change.old, change.new))
        if (change.old and old is None) or (change.new and new is None):
            old, new = (b"" if blob else None for blob in (change.old, change.new))  # too large to be read
        yield FileChange(change.path, old, new)


def original(run: Run, diff: Edit, path: str) -> bytes | None:
    """Any file as it was before `diff`. None where it was absent or is too large to be read."""
    store = run.snapshots.store
    file = versions(store, diff.before, {path}).get(path) if store.inside(path) else None
    if not file or file.mode == SUBMODULE:  # which has no content here
        return None
    [(_, content)] = run.snapshots.blobs([file.id], MAX_READ_BYTES)
    return content


def _allowed(run: Run, paths: Iterable[str]) -> set[str]:
    """Those that the manifest lets the run change. What is only to be read claims nothing: the person may edit it."""
    entries = [entry.path for entry in run.plan.manifest if entry.action != "read"]
    entries += run.unit.files if run.unit else []
    return {path for path in paths if any(covers(entry, path) for entry in entries)}


def only_read(run: Run, paths: Iterable[str]) -> set[str]:
    """Those that the manifest names one by one, to be read."""
    return {entry.path for entry in run.plan.manifest if entry.action == "read"}.intersection(paths)


def attribute(run: Run, before: str, after: str, named: Iterable[str]) -> Edit:
    """A changed path is the run's if the manifest allows it, or one of `named` does, or it was the run's already."""
    names = _normal(run, named) | set(run.own_paths)
    # What a check left behind is nobody's, even inside a folder that is named.
    litter = set(run.state.litter) - names - {entry.path for entry in run.plan.manifest}
    paths = set(run.changed(before, after)) - litter
    ours = _among(paths, names) | _allowed(run, paths)
    return Edit(before=before, after=after, paths=sorted(ours), others=sorted(paths - ours))


def _normal(run: Run, named: Iterable[str]) -> set[str]:
    return {run.home.show(Path(run.home.tree, name)) for name in named} - {"."}


def _among(paths: Iterable[str], names: set[str]) -> set[str]:
    """A name may be a folder's."""
    return {path for path in paths if path in names or names.intersection(map(str, PurePosixPath(path).parents))}


def add_edit(run: Run, edit: Edit) -> None:
    """Also brings `diff`, the run's net change, up to date."""
    wanted = {*edit.paths, *edit.others}
    run.snapshots.keep([change for path, change in run.changed(edit.before, edit.after).items() if path in wanted])
    run.state.edits.append(edit)
    run.state.diff = net(run, run.state.edits)


def net(run: Run, edits: list[Edit]) -> Edit:
    """Several edits as one."""
    before, after = edits[0].before, edits[-1].after
    changed = set(run.changed(before, after))
    ours = changed & {path for edit in edits for path in edit.paths}
    others = changed & {path for edit in edits for path in edit.others}
    return Edit(before=before, after=after, paths=sorted(ours), others=sorted(others - ours))


def unrecorded(run: Run, reported: Iterable[str] = ()) -> Edit | None:
    """What has changed in the open writing step so far. None where no such step is open."""
    if not (opened := run.open_write):
        return None
    assert isinstance(run.step, AgentStep)
    if opened.idle and not run.in_worktree:
        return watched(run, opened.tree, run.snapshot())
    edit = attribute(run, opened.tree, run.snapshot(), [*opened.edited, *reported])
    if run.in_worktree:  # all that happens there is the run's
        edit.paths, edit.others = sorted([*edit.paths, *edit.others]), []
    edit.may_change = run.step.may_change
    return edit


def capture(run: Run, reported: Iterable[str] = ()) -> Edit | None:
    """Puts on the record what the open writing step has changed so far."""
    state, edit = run.state, unrecorded(run, reported)
    if not (edit and state.opened):
        return None
    state.opened.tree = edit.after
    if edit.paths or edit.others:
        add_edit(run, edit)
    if edit.paths and state.undone:
        state.undone = None
        run.note("The run went on after an undo, so the work from before it is not part of the result.")
    if (now := head(run)) != state.checkout:
        state.checkout = now
        run.note("HEAD moved during a writing step: someone made a commit or switched the branch.")
    return edit


def rest(run: Run) -> None:
    """No agent is at work on the open step any more, and the person may edit until one is."""
    if capture(run) and run.state.opened:
        run.state.opened.idle = True


def account(run: Run, reported: Iterable[str]) -> None:
    """A report also speaks for what its step changed before a question or a new approval cut it short."""
    state, names = run.state, _normal(run, reported)
    for edit in state.edits[state.reported :]:
        if not edit.between and (owned := _among(edit.others, names)):
            edit.paths, edit.others = sorted({*edit.paths, *owned}), sorted(set(edit.others) - owned)
            state.diff = net(run, state.edits)
    capture(run, names)
    state.reported = len(state.edits)


def watched(run: Run, before: str, after: str) -> Edit:
    """The part of a difference that bears on the run: paths of its diff or its manifest."""
    edit = attribute(run, before, after, ())
    return Edit(before=before, after=after, others=sorted({*edit.paths, *only_read(run, edit.others)}), between=True)


def catch_up(run: Run) -> list[str]:
    """Takes in what others have done to the run's files since its last edit, without making it the run's own."""
    if not run.state.diff:
        return []
    edit = watched(run, run.state.diff.after, run.snapshot())
    if edit.others:
        add_edit(run, edit)
    return edit.others


def head(run: Run) -> Head:
    return Head(repository.head(run.home.tree), repository.branch(run.home.tree))


def settle(run: Run) -> None:
    """From here on, results and reviews speak of this tree, and a change to it is noticed."""
    run.state.settled, run.state.checkout = run.snapshot(), head(run)


def guard(run: Run) -> None:
    """Stops the run while the tree differs, in a way that matters, from the one that it has to go on from."""
    state, stop = run.state, run.state.stop
    held = stop if stop and stop.kind == "changed" else None
    under_way = state.opened and (not state.opened.idle or (stop and stop.kind == "question"))
    if state.settled:
        edit, reason = _since_settled(run)
    elif state.diff and run.step.stage != "plan" and not under_way:
        edit, reason = _since_switch(run, state.diff)
    else:
        return
    if not reason:
        if held:
            run.resume()
    elif not (held and held.edit == edit):
        run.stop("changed", reason, edit=edit)


def _since_settled(run: Run) -> tuple[Edit, str]:
    state, now = run.state, head(run)
    if state.stop and state.stop.kind != "changed" and now.commit == state.checkout.commit:
        state.checkout = now  # the person has only given the work another branch while it waited for them
    edit = watched(run, state.settled, run.snapshot())
    when = "during or after the review" if run.workflow.answering("review") else "after the checks"
    if edit.others:
        return edit, f"{listed(edit.others)} changed {when}"
    return edit, f"HEAD moved {when}{_way_back(run)}" if now != state.checkout else ""


def _since_switch(run: Run, diff: Edit) -> tuple[Edit, str]:
    """Between two steps, another branch may have been checked out, which lacks the work that was committed."""
    edit, then, now = Edit(before=diff.after, after=diff.after), run.state.checkout, head(run)
    if then.branch not in ("", now.branch) and then.commit != now.commit:
        edit = watched(run, diff.after, run.snapshot())
    return edit, f"{listed(edit.others)} changed with the branch{_way_back(run)}" if edit.others else ""


def _way_back(run: Run) -> str:
    before = run.state.checkout.branch
    return "" if before in ("", "HEAD", repository.branch(run.home.tree)) else f" (`git switch {before}` goes back)"


def take_back(run: Run, edit: Edit, paths: list[str], why: str = "Undone at your word") -> Edit:
    """Undoes `edit` for `paths`, keeping a patch of what is lost. Returns the change that this made."""
    from kaizen.evidence.revert import Span, revert

    before = run.snapshot()
    with (kept := run.log("undone.patch")).open("wb") as file:
        file.writelines(run.snapshots.patch_lines(edit.before, edit.after, paths))
    revert(run.snapshots, [Span(edit.before, edit.after, paths)])
    run.disturb()
    run.note(f"{why}: {listed(paths)}. What was taken out is in `{run.home.show(kept)}`.")
    own = set(edit.paths).intersection(paths)  # undoing someone else's change does not make the file the run's
    return Edit(before=before, after=run.snapshot(), paths=sorted(own), others=sorted(set(paths) - own))
