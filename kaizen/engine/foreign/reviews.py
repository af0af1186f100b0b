"""Where the reviews are not as kaizen left them, the findings are what those files say."""

from kaizen.artifacts.backlog import Item, names, read_backlog
from kaizen.artifacts.review import read_review, write_review
from kaizen.engine import findings
from kaizen.engine.run import Run, digest
from kaizen.engine.state import Entry

_REVIEWS = "findings"  # the key of their digest


def reviews_changed(run: Run) -> bool:
    return run.state.digests.get(_REVIEWS, digest("")) != run.reviews_digest


def reread(run: Run) -> None:
    if not reviews_changed(run):
        return
    state, (first, *rechecks) = run.state, map(read_review, run.reviews)
    read = [Entry.of(finding, finding.number) for finding in first.findings]
    findings.apply_verdicts(read, first.verdicts)
    for recheck in rechecks:
        findings.apply_verdicts(read, recheck.verdicts)
        for finding in recheck.findings:
            # One that is known already was copied into the first review, and has been edited there if anywhere.
            if not any(findings.same(finding, entry) for entry in (*read, *state.findings)):
                number = max(finding.number, findings.next_number(read))
                read.append(Entry.of(finding, number))
    for entry in read:
        item = backlog_item(run, entry)
        if item and item.status in ("done", "rejected"):
            entry.status, entry.why = "fixed" if item.status == "done" else "rejected", "closed in the backlog"
    for line in (*first.unreadable, *first.strays):
        run.note(f"This line of the review could not be read as a finding: {line}")
    legible = bool(first.findings or first.says_none) and not (first.unreadable or first.strays)
    state.findings = _merged(state.findings, read, legible)
    for entry in findings.still_open(run):
        findings.grade(run, entry)
    acceptance = {line.id: line for review in (first, *rechecks) for line in review.acceptance}
    state.unverified = [line for line in acceptance.values() if line.result == "CANNOT VERIFY"]
    run.record("reread", findings=len(read))
    list_findings(run)


def backlog_item(run: Run, entry: Entry) -> Item | None:
    items = read_backlog(run.folder.read(run.config.backlog.file), run.config.backlog.statuses)
    return next((item for item in items if names(item, entry.number, entry.text)), None)


def list_findings(run: Run) -> None:
    """Adds to the first review the open findings that it lacks, since the original tool looks nowhere else."""
    if first := run.workflow.answering("review"):
        text = run.folder.read(first.artifact)
        review = read_review(text)
        listed = {finding.number for finding in review.findings}
        kept = [entry for entry in run.state.findings if entry.number in listed or entry.status == "open"]
        if text.strip() and not review.unreadable and any(entry.number not in listed for entry in kept):
            run.folder.write(first.artifact, write_review(text, kept))
    run.state.digests[_REVIEWS] = run.reviews_digest


def _merged(known: list[Entry], read: list[Entry], legible: bool) -> list[Entry]:
    """What only the engine knew is kept. A finding goes only if a `legible` review lacks it, and leaves a trace."""
    merged = {entry.number: entry for entry in read}
    for old in known:
        if new := next((entry for entry in read if findings.same(old, entry)), None):
            new.rule, new.theirs, new.picked = old.rule, old.theirs, old.picked
            if new.status == "open" and (old.rule or old.status == "backlog"):  # no review tells of these
                new.status, new.why = old.status, old.why
        elif old.number not in merged:
            if legible and old.status == "open" and not old.rule:
                old.status, old.why = "rejected", "it was removed from the review by hand"
            merged[old.number] = old
    return sorted(merged.values(), key=lambda entry: entry.number)
