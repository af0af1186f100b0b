"""The plan's approval: what the person is shown, what they answered, and when a yes no longer holds."""

from kaizen.artifacts.plan import Plan, Question, read_plan
from kaizen.engine import changes
from kaizen.engine.decision import KILL, Choice, Decision, Option, numbered, picked
from kaizen.engine.machine import REAPPROVE
from kaizen.engine.prose import bullets, fenced, paragraphs, section
from kaizen.engine.run import Run
from kaizen.engine.state import Amendment, Approval
from kaizen.errors import KaizenError
from kaizen.store.runs import PLAN

EARLIER = "logs/earlier-plan.md"  # the plan as the person last saw it
_DIFF_LINES = 80


def reconsider(run: Run) -> None:
    """Sends the run back to the approval if what was approved is not what would be built."""
    if run.ending or run.step.stage == "plan" or run.header.mode == "review-only" or not run.workflow.approval:
        return
    approval, checks = run.state.approval, run.config.checks.commands
    if not approval:
        reason = "No approval is on record."
    elif approval.digest != run.plan_digest:
        reason = "The plan changed after it was approved."
    elif approval.checks != checks:
        reason = f"The checks changed after the approval. They were: {changes.listed(approval.checks) or 'none'}."
    else:
        return
    withdraw(run, reason)
    run.move(REAPPROVE)


def withdraw(run: Run, reason: str) -> None:
    changes.capture(run)
    run.state.approval, run.state.settled, run.state.insist = None, "", reason


def enter(run: Run, wanted: bool) -> None:
    """Asks, unless the approval is off or the person has already said yes to this."""
    state = run.state
    if (amendment := state.amendment) and not state.drift and _as_asked(run, amendment):
        _approve(run, "Plan approved as amended", amendment.by, amendment.note, seen=True)
        run.record("amended", work=run.plan.work)
    elif wanted or state.insist or amendment or run.header.mode == "plan-only":
        state.amendment = None
        run.stop("plan", "the plan needs your approval")
    elif state.drift:
        run.stop("changed", f"{changes.listed(state.drift.others)} changed during planning", edit=state.drift)
    else:
        why = "the mode is auto" if run.header.mode == "auto" else "approvals.plan is off"
        _take_answers(run, Choice("approve", "", recommended=True))
        _approve(run, "Plan approved", "the request itself", why, seen=False)


def _as_asked(run: Run, amendment: Amendment) -> bool:
    """The amended plan has the changes that were asked for, and gives the builder no leave that the person did not."""
    old, new = read_plan(run.folder.read(EARLIER)), run.plan
    kept = [item for item in old.work if item not in amendment.dropped]
    added = [item for item in new.work if item not in kept]
    leave = {(entry.path, entry.action) for entry in new.manifest if entry.action != "read"}
    leave -= {(entry.path, entry.action) for entry in old.manifest}
    return (
        set(kept) <= set(new.work)
        and len(added) == len(amendment.taken)
        and not set(added) & set(amendment.dropped)
        and set(_planned(new)) <= set(_planned(old))
        and all(amendment.taken and action in ("new", "change") for _, action in leave)
        and not _open_questions(run)
    )


def _planned(plan: Plan) -> list[str]:
    return [item.command for item in plan.gate if item.command]


def _open_questions(run: Run) -> dict[int, Question]:
    return {n: each for n, each in enumerate(run.plan.questions, 1) if each.text not in run.state.answers}


def describe(run: Run) -> Decision:
    plan, state = run.plan, run.state
    work, suggestions, questions = numbered(plan.work), numbered(plan.suggestions), _open_questions(run)
    facts = {"Track": plan.track or run.header.track, "Goal": plan.goal, "Top risk": next(iter(plan.risks), "")}
    commands = dict.fromkeys([*run.config.checks.commands, *_planned(plan)])
    leave = [f"`{entry.path}` ({entry.action})" for entry in plan.manifest if entry.action in ("weaken", "delete")]
    text = paragraphs(
        state.insist,
        section("The planner says", state.reply),
        section("What changed in the plan", _difference(run)),
        section(
            "Changed while it was being planned",
            bullets(f"`{path}`" for path in state.drift.others) if state.drift else "",
        ),
        "\n".join(f"**{label}:** {value}" for label, value in facts.items() if value),
        section("Work list", "\n".join(f"{item.number}. {item.text}" for item in work)),
        section("May be deleted or weakened", bullets(leave)),
        section("Commands that will be run", fenced("\n".join(commands)) or "None, so nothing will be measured."),
        section("Suggested, and not included", "\n".join(f"{item.number}. {item.text}" for item in suggestions)),
        section("Answered", bullets(f"{question} {answer}" for question, answer in state.answers.items())),
        f"The whole plan: `{run.path(PLAN)}`",
    )
    answers = " ".join(f"--answer {number}=N" for number in questions)
    options = [
        Option("approve", "approve --recommended", "builds it, with the recommended answers"),
        Option("approve", f"approve {answers}", 'builds it, with option N or "your own words"'),
    ]
    options = options if questions else [Option("approve", "approve", "builds it")]
    options += [Option("approve", "approve --drop N", "builds it without work item N")] * (len(work) > 1)
    options += [Option("approve", "approve --take N", "builds it with suggestion N")] * bool(suggestions)
    options += [Option("ask", 'ask "TEXT"', "puts a question or a change to the planner")]
    options += [Option("reject", 'reject "REASON"', "asks for a new plan"), KILL]
    return Decision("plan", f"Plan: {plan.title or state.title}", text, options, work, suggestions, questions)


def _difference(run: Run) -> str:
    earlier, current = run.folder.read(EARLIER), run.folder.read(PLAN)
    if not earlier or earlier == current:
        return ""
    import difflib

    lines = list(difflib.unified_diff(earlier.splitlines(), current.splitlines(), lineterm="", n=0))[2:]
    lines = [line for line in lines if not line.startswith("@@")]
    more = (
        f"and {len(lines) - _DIFF_LINES} more lines: compare `{run.path(EARLIER)}`" if len(lines) > _DIFF_LINES else ""
    )
    return paragraphs(fenced("\n".join(lines[:_DIFF_LINES]), "diff"), more)


def decide(run: Run, decision: Decision, choice: Choice) -> None:
    state = run.state
    if choice.action == "approve":
        _say_yes(run, decision, choice)
        return
    state.insist = state.insist and "This plan needs your approval, since you sent the last one back."
    state.discussing, state.reply = choice.action == "ask", ""
    if state.discussing:
        run.decided("Said at the approval", choice.by, choice.text)
        run.folder.write(EARLIER, run.folder.read(PLAN))
        state.feedback = [
            f"The person is looking at your plan, and says: {choice.text}",
            "If that asks for a change, answer with the whole plan, amended, and touch nothing else in it. If it is a "
            "question or a plain yes, answer `ANSWER:` and a few lines. If the work is no longer wanted at all, "
            "answer `ABANDON:` and why. The person will confirm your reading.",
        ]
    else:
        run.decided("Plan sent back", choice.by, choice.text)
        run.folder.write(EARLIER, "")
        state.answers, state.dropped = {}, []
        state.feedback = [f"The person sent your plan back: {choice.text}", "Answer with a whole new plan."]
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
    _take_answers(run, choice)
    if not (dropped or taken):
        _approve(run, "Plan approved", choice.by, choice.text, seen=True)
        return
    asked = [*(f"Drop: {item}" for item in dropped), *(f"Take: {item}" for item in taken)]
    run.decided("Changes asked for at the approval", choice.by, choice.text, *asked, *_answer_lines(run))
    run.folder.write(EARLIER, run.folder.read(PLAN))
    state.amendment = Amendment(by=choice.by, note=choice.text, dropped=dropped, taken=taken)
    state.dropped, state.drift, state.reply = state.dropped + dropped, None, ""
    state.feedback = [
        "The person approves your plan with the changes below. Answer with the whole plan, its work list, manifest, "
        "steps and gate amended to match. Add one work item for each thing taken, and keep the others word for word.",
        *asked,
    ]
    run.move("reject")


def _take_answers(run: Run, choice: Choice) -> None:
    questions = dict(enumerate(run.plan.questions, 1))
    picked(numbered([each.text for each in questions.values()]), list(choice.answers), "question")
    unanswered = [number for number in _open_questions(run) if number not in choice.answers]
    if unanswered and not choice.recommended:
        lines = [f"  Q{number}: {questions[number].text}" for number in unanswered]
        hint = f'Answer with `--answer {unanswered[0]}=N` or `--answer {unanswered[0]}="words"`, or add --recommended.'
        raise KaizenError("\n".join(["The plan has open questions:", *lines, hint]))
    answers = {
        questions[number].text: read_answer(number, questions[number], said) for number, said in choice.answers.items()
    }
    run.state.answers |= answers | {questions[number].text: _recommended(questions[number]) for number in unanswered}


def read_answer(number: int, question: Question, said: str) -> str:
    """Numbers name options; anything else is the person's own words."""
    parts = [part.strip() for part in said.split(",")]
    if not said.strip():
        raise KaizenError(f"The answer to question {number} is empty. Give an option's number, or your own words.")
    if not (question.options and all(part.isdecimal() for part in parts)):
        return said.strip()
    labels = {str(n): option.label for n, option in enumerate(question.options, 1)}
    if not set(parts) <= set(labels) or (len(parts) > 1 and not question.multiple):
        raise KaizenError(
            f"Question {number} takes {'any' if question.multiple else 'one'} of the options 1 to {len(labels)}. "
            f'To answer with a figure of your own, add a word: --answer {number}="use {said}"'
        )
    return ", ".join(labels[part] for part in parts)


def _recommended(question: Question) -> str:
    labels = [option.label for option in question.options if option.recommended] or [
        o.label for o in question.options[:1]
    ]
    return f"{', '.join(labels)} (the recommended option)" if labels else "As the plan assumes."


def _answer_lines(run: Run) -> list[str]:
    return [f"Answer to “{question}”: {answer}" for question, answer in run.state.answers.items()]


def _approve(run: Run, what: str, by: str, why: str, seen: bool) -> None:
    state = run.state
    taken = state.amendment.taken if state.amendment else []
    run.decided(what, by, why, f"Plan: sha256:{run.plan_digest}", *_answer_lines(run))
    run.defer([(item, "suggested by the plan") for item in run.plan.suggestions if item not in taken])
    run.defer([(item, "dropped at the approval") for item in state.dropped if item not in run.plan.work])
    grant(run, by, seen)
    state.results = {}
    run.move("stale" if state.built == run.plan_digest and "stale" in run.step.next else "approve")


def grant(run: Run, by: str, seen: bool) -> None:
    state = run.state
    state.approval = Approval(digest=run.plan_digest, by=by, checks=run.config.checks.commands, seen=seen)
    state.insist, state.reply, state.amendment, state.drift = "", "", None, None
    run.header.track = run.plan.track or run.header.track
    run.include([entry.path for entry in run.plan.manifest])
    run.folder.write(EARLIER, run.folder.read(PLAN))
