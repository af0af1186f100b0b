"""The plan's approval: what the person is shown, what they answered, and when a yes no longer holds."""

from kaizen.artifacts.plan import read_plan
from kaizen.engine import changes, committing, instructions, measuring
from kaizen.engine.decision import KILL, Choice, Decision, Option, numbered, picked
from kaizen.engine.decisions import amendment, questions
from kaizen.engine.machine import REAPPROVE
from kaizen.engine.run import Run
from kaizen.engine.state import Amendment, Approval, Stop
from kaizen.errors import KaizenError
from kaizen.prose import bullets, changed_lines, fenced, listed, paragraphs, section
from kaizen.store.names import PLAN

EARLIER = "logs/earlier-plan.md"  # the plan as the person last saw it
_DIFF_LINES = 80


def reconsider(run: Run) -> None:
    """Sends the run back to the approval if what was approved is not what would be built."""
    if run.state.criteria and not run.ending:
        from kaizen.engine import tasking

        tasking.guard_gate(run)
    if run.ending or run.step.stage == "plan" or run.header.mode == "review-only" or not run.workflow.approval:
        return
    approval, checks = run.state.approval, run.config.checks.commands
    if not approval:
        reason = "No approval is on record."
    elif approval.digest != run.plan_digest:
        reason = "The plan changed after it was approved."
    elif approval.checks != checks:
        reason = f"The checks changed after the approval. They were: {listed(approval.checks) or 'none'}."
    else:
        return
    withdraw(run, reason)
    run.move(REAPPROVE)
    enter(run, wanted=True)  # at once, since the verb that noticed may be refused and go no further


def withdraw(run: Run, reason: str) -> None:
    changes.capture(run)
    state = run.state
    state.approval = state.amendment = None
    state.settled, state.insist, state.discussing = "", reason, False


def enter(run: Run, wanted: bool) -> None:
    """Asks, unless the approval is off or the person has already said yes to this."""
    state = run.state
    if state.amendment and _amend(run, state.amendment):
        return
    if wanted or state.insist or state.engaged or run.header.mode == "plan-only":
        asked = "\n".join(question.text for question in questions.still_open(run).values())
        run.stop("plan", "the plan needs your approval", asked)
    elif state.drift:
        run.stop("changed", f"{listed(state.drift.others)} changed during planning", edit=state.drift)
    else:
        why = "the mode is auto" if run.header.mode == "auto" else "approvals.plan is off"
        questions.take_answers(run, {}, True, run.plan.questions)
        _approve(run, "Plan approved", "the request itself", why, seen=False)


def _amend(run: Run, asked: Amendment) -> bool:
    """Approves the amended plan in the person's name, if their yes covers it."""
    state, old = run.state, read_plan(run.folder.read(EARLIER))
    state.amendment = None
    beyond = amendment.unasked(old, run.plan, asked)
    if questions.still_open(run):
        beyond.append("a new question")
    if beyond:
        state.insist = f"The amended plan is not just what you asked for. It has {' and '.join(beyond)}."
    if beyond or state.drift or asked.checks != run.config.checks.commands:
        return False
    for item in amendment.proofs_gone(old, run.plan):
        run.note(f"The amended plan no longer has this gate item ({item.tier}): {item.text}")
    _approve(run, "Plan approved as amended", asked.by, asked.note, seen=True)
    run.record("amended", work=run.plan.work)
    return True


def describe(run: Run, stop: Stop) -> Decision:
    plan, state = run.plan, run.state
    work, suggestions = numbered(plan.work), numbered(plan.suggestions)
    own = "" if run.workflow.name == "default" else run.workflow.name
    facts = {
        "Workflow": own,
        "Track": plan.track or run.header.track,
        "Goal": plan.goal,
        "Top risk": next(iter(plan.risks), ""),
    }
    commands = dict.fromkeys([*run.config.checks.commands, *amendment.commands(plan), *measuring.own_commands(run)])
    leave = [f"`{entry.path}` ({entry.action})" for entry in plan.manifest if entry.action in ("weaken", "delete")]
    drifted = state.drift.others if state.drift else []
    text = paragraphs(
        state.insist,
        section("The planner says", state.reply),
        section("What changed in the plan", _difference(run)),
        section("Changed while it was being planned", bullets(f"`{path}`" for path in drifted)),
        "\n".join(f"**{label}:** {value}" for label, value in facts.items() if value),
        section("Work list", "\n".join(f"{item.number}. {item.text}" for item in work)),
        section("The task is done when", bullets(state.criteria)),
        section("Softened", bullets(state.softened)),
        section("May be deleted or weakened", bullets(leave)),
        section("Commands that will be run", fenced("\n".join(commands)) or "None, so nothing will be measured."),
        section("Suggested, and not included", "\n".join(f"{item.number}. {item.text}" for item in suggestions)),
        section("Answered", bullets(f"{question} {answer}" for question, answer in state.answers.items())),
        committing.branch_notice(run),
        f"The whole plan, with its reasoning: `{run.path(PLAN)}`",
    )
    title = f"Plan: {plan.title or state.title}"
    return Decision("plan", title, text, _options(run), work, suggestions, questions.still_open(run))


def _options(run: Run) -> list[Option]:
    if answers := " ".join(f"--answer {number}=N" for number in questions.still_open(run)):
        options = [
            Option("approve", "approve --recommended", "builds it, with the recommended answers"),
            Option("approve", f"approve {answers}", 'builds it, with option N or "your own words"'),
        ]
    else:
        options = [Option("approve", "approve", "builds it")]
    yes = options[0].arguments
    if run.workflow.answering("card"):
        options.append(Option("approve", f"{yes} --commit", "builds it, and commits each unit on the run's own branch"))
    if len(run.plan.work) > 1:
        options.append(Option("approve", f"{yes} --drop N", "builds it without work item N"))
    if run.plan.suggestions:
        options.append(Option("approve", f"{yes} --take N", "builds it with suggestion N"))
    options.append(Option("approve", f'{yes} --note "TEXT"', "adds your words for the builder; these flags combine"))
    ask = Option("ask", 'ask "TEXT"', "puts a question or a change to the planner")
    return [*options, ask, Option("reject", 'reject "REASON"', "asks for a new plan"), KILL]


def _difference(run: Run) -> str:
    earlier, current = run.folder.read(EARLIER), run.folder.read(PLAN)
    if not earlier or earlier == current:
        return ""
    lines = changed_lines(earlier, current)
    shown = fenced("\n".join(lines[:_DIFF_LINES]), "diff")
    if len(lines) <= _DIFF_LINES:
        return shown
    return paragraphs(shown, f"and {len(lines) - _DIFF_LINES} more lines: compare `{run.path(EARLIER)}`")


def decide(run: Run, decision: Decision, choice: Choice) -> None:
    state = run.state
    state.engaged = True
    if choice.action == "approve":
        _say_yes(run, decision, choice)
        return
    state.discussing, state.reply = choice.action == "ask", ""
    if state.discussing:
        run.decided("Said at the approval", choice.by, choice.text)
        run.folder.write(EARLIER, run.folder.read(PLAN))
        state.feedback = [
            f"The person is looking at your plan, and says: {choice.text}",
            instructions.DISCUSS,
        ]
    else:
        run.decided("Plan sent back", choice.by, choice.text)
        run.folder.write(EARLIER, "")
        state.answers, state.dropped, state.taken, state.insist = {}, [], [], ""
        state.feedback = [f"The person sent your plan back: {choice.text}", instructions.NEW_PLAN]
    run.move("reject")


def _say_yes(run: Run, decision: Decision, choice: Choice) -> None:
    state = run.state
    if not run.folder.read(PLAN).strip():
        raise KaizenError(
            f'{run.path(PLAN)} is empty or missing. Put it back, or get a new one: kaizen reject "REASON"'
        )
    dropped = picked(decision.items, choice.drop, "work item")
    taken = picked(decision.suggestions, choice.take, "suggestion")
    if dropped and len(dropped) == len(decision.items) and not taken:
        raise KaizenError("That drops all the work. To abandon the run: kaizen abort")
    questions.take_answers(run, choice.answers, choice.recommended, run.plan.questions)
    state.commit_units = state.commit_units or choice.commit
    if not (dropped or taken):
        _approve(run, "Plan approved", choice.by, choice.text, seen=True)
        return
    asked = [*(f"Drop: {item}" for item in dropped), *(f"Take: {item}" for item in taken)]
    run.decided("Changes asked for at the approval", choice.by, choice.text, *asked, *questions.answer_lines(run))
    run.folder.write(EARLIER, run.folder.read(PLAN))
    checks = run.config.checks.commands
    state.amendment = Amendment(by=choice.by, note=choice.text, dropped=dropped, taken=taken, checks=checks)
    state.dropped += dropped
    state.taken += taken
    state.drift, state.reply = None, ""
    state.feedback = [instructions.AMEND, *asked]
    run.move("reject")


def _approve(run: Run, what: str, by: str, why: str, seen: bool) -> None:
    state = run.state
    commits = ["Each unit is committed on the run's own branch."] if state.commit_units else []
    run.decided(what, by, why, f"Plan: sha256:{run.plan_digest}", *questions.answer_lines(run), *commits)
    run.defer([(item, "suggested by the plan") for item in run.plan.suggestions if item not in state.taken])
    run.defer([(item, "dropped at the approval") for item in state.dropped if item not in run.plan.work])
    grant(run, by, seen)
    state.results = {}
    if state.built == run.plan_digest and run.own_paths and "stale" in run.step.next:
        run.move("stale")  # the work stands, and only its checks and review do not
        return
    state.waived = [name for name in state.waived if name in run.config.checks.commands]  # ids now name other items
    run.move("approve")


def grant(run: Run, by: str, seen: bool) -> None:
    state = run.state
    state.approval = Approval(digest=run.plan_digest, by=by, checks=run.config.checks.commands, seen=seen)
    state.insist, state.reply, state.engaged = "", "", False
    state.amendment = state.drift = None
    run.header.track = run.plan.track or run.header.track
    state.writable = [entry.path for entry in run.plan.manifest if entry.action != "read"]
    run.include([entry.path for entry in run.plan.manifest])
    run.folder.write(EARLIER, run.folder.read(PLAN))
