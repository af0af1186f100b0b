"""The files are the truth: picking a run up where another tool, or a person, has left it."""

import re

from kaizen.engine import changes, instructions
from kaizen.engine.decisions import approval
from kaizen.engine.foreign import position, reviews, work
from kaizen.engine.machine import ROUND
from kaizen.engine.run import AWAITING, Run, digest
from kaizen.engine.workflow import ABANDONED, DONE, AgentStep
from kaizen.errors import KaizenError
from kaizen.store.names import DECISIONS, PLAN, STATE

_MOST_ROUNDS = 99  # two digits
_YES = r"(?i)(?<!not )\b(?:approved?|accepted|yes|go ahead)\b"
_NO = r"(?i)\b(?:reject(?:ed)?|revise|sent back|not approved|pending)\b"


def understood(run: Run) -> bool:
    """Whether the public keys are words that kaizen knows."""
    stage, awaiting = run.header.stage, run.header.awaiting
    if stage in (DONE, ABANDONED):
        return not awaiting
    return stage in ("plan", "build", "review") and awaiting in (None, "blocked", *AWAITING.values())


def catch_up(run: Run, foreign: bool) -> None:
    """Makes the engine's record agree with the public keys and the artifacts. A `foreign` run has no such record."""
    header, opened = run.header, run.state.opened
    if opened and opened.idle and work.new_reports(run):  # another tool was at work after all
        opened.idle = False
    if foreign or run.position != (header.stage, header.awaiting, header.iteration):
        _adopt(run, foreign)
    elif artifact := _answered_elsewhere(run):
        if not opened:
            _adopt(run, foreign)
        elif not opened.answer:
            opened.answer, opened.unread = artifact, True
    reviews.reread(run)


def _answered_elsewhere(run: Run) -> str:
    """The artifact of the step that is due, if someone wrote it and did not get as far as the state."""
    if run.ending or run.state.stop:
        return ""
    for step in run.workflow.agent_steps(in_round=run.round > 0).values():
        if step.stage == run.step.stage and _unseen(run, step) and position.whole(run, step):
            return step.artifact_in(run.round)
    return ""


def _unseen(run: Run, step: AgentStep) -> bool:
    if step.answer == "plan":
        return not run.state.feedback  # which a plan that was sent back always has
    return reviews.reviews_changed(run) if step.judges else bool(work.new_reports(run))


def _adopt(run: Run, foreign: bool) -> None:
    state, stage, awaiting = run.state, run.header.stage, run.header.awaiting
    if not understood(run):
        what = f"awaits {awaiting!r}" if awaiting else f"is at stage {stage!r}"
        raise KaizenError(
            f"Run {run.id} {what}, which kaizen does not know. Carry it on with the tool that wrote it, "
            f"set `stage` and `awaiting` in {run.path(STATE)}, or `kaizen abort --run {run.id}`."
        )
    run.record("adopted", stage=stage, awaiting=awaiting)
    held = bool(state.insist or (state.stop and state.stop.kind == "plan"))
    state.counts[ROUND] = _round(run)
    changes.capture(run, work.reported_paths(run))
    run.resume()
    state.opened, state.closed = None, False
    if stage != "review" or reviews.reviews_changed(run):
        state.settled = ""
    if stage in (DONE, ABANDONED):
        _end(run, stage)
    elif run.header.mode == "review-only":
        _resume_review(run, foreign)
    elif stage == "plan" or not (run.folder.read(PLAN).strip() or work.new_reports(run) or state.report):
        _resume_plan(run)
    else:
        _adopt_approval(run, held)
        position.place_work(run, foreign)
    if awaiting == "blocked" and not (run.ending or state.stop):
        run.stop("question", "another tool stopped here", f"What was decided? See `{run.path(DECISIONS)}`.")
    state.digests[DECISIONS] = digest(run.folder.read(DECISIONS))  # each decision counts once


def _round(run: Run) -> int:
    """The state may lag behind the files, and there is no round before a review."""
    steps = run.workflow.agent_steps(in_round=True).values()
    rounds = range(1, _MOST_ROUNDS + 1)
    written = [n for n in rounds if any((run.folder.path / step.artifact_in(n)).exists() for step in steps)]
    first = run.workflow.answering("review")
    stated = run.header.iteration if first and run.folder.read(first.artifact).strip() else 0
    return min(max([stated, *written]), _MOST_ROUNDS)


# Decisions


def _new_decisions(run: Run) -> str:
    text = run.folder.read(DECISIONS)
    new = digest(text) != run.state.digests.get(DECISIONS)
    return text if new and (position.has_body(text) or re.search(_YES, text)) else ""


def _refuses(decisions: str) -> bool:
    """The file is free prose, so only one that says no, and nowhere yes, is taken for a no."""
    return bool(re.search(_NO, decisions)) and not re.search(_YES, decisions)


def _adopt_approval(run: Run, held: bool) -> None:
    """Without one, the run goes back to its approval. One that kaizen `held` there needs a decision in any mode."""
    decisions, header = _new_decisions(run), run.header
    skipped = header.mode == "auto" or (header.mode == "approve" and not run.config.approvals.plan)
    if run.state.approval or _refuses(decisions) or not (decisions or (skipped and not held)):
        return
    track = header.track
    why = "it had taken the run past its approval"
    run.decided("Approval adopted", "another tool", why, f"Plan, as it was found: sha256:{run.plan_digest}")
    approval.grant(run, "another tool", seen=False)
    header.track, run.state.feedback = track or header.track, []
    run.note("The approval was adopted from another tool. It has no digest, and the plan's own commands were not run.")


# Where to carry on


def _end(run: Run, stage: str) -> None:
    state = run.state
    if stage == DONE and work.new_reports(run) and not any(run.reviews):
        run.note("Another tool called this run done, and no review is on record.")
    elif not state.report:
        run.note("Another tool ended this run, so the runner measured nothing of it.")
    state.step, state.closed = stage, True


def _resume_plan(run: Run) -> None:
    state, decisions = run.state, _new_decisions(run)
    state.approval, state.amendment, state.discussing = None, None, False
    if run.header.awaiting == AWAITING["plan"] and run.folder.read(PLAN).strip() and position.stop_for(run, "plan"):
        state.feedback = []
        return
    state.step, step = position.step_of(run, "plan")
    if re.search(_NO, decisions):
        state.insist = "An earlier plan was sent back, so this one needs your approval."
        if _written(run, PLAN) <= _written(run, DECISIONS):
            state.feedback = ["The person sent your plan back: see the decisions.", instructions.NEW_PLAN]
            return
    if position.whole(run, step):
        state.feedback = []
        run.move("done")


def _written(run: Run, name: str) -> int:
    path = run.folder.path / name
    return path.stat().st_mtime_ns if path.exists() else 0


def _resume_review(run: Run, foreign: bool) -> None:
    """A `review-only` run builds nothing but the fixes that a person asked for."""
    fixing = run.header.stage == "build" and run.round > 0
    if fixing and not (_new_decisions(run) or work.new_reports(run) or run.state.asked):
        run.state.counts[ROUND] -= 1
        fixing = False
    if not fixing:
        run.header.stage = "review"
    position.place_work(run, foreign)
