"""An answer that proposes files under `.kaizen/`, and the decision that keeps or drops them. Only the runner writes."""

from kaizen.artifacts.proposal import Proposal, proposal_problems, read_proposal
from kaizen.engine import instructions
from kaizen.engine.decision import KILL, Choice, Decision, Item, Option, picked
from kaizen.engine.decisions import questions
from kaizen.engine.run import Run, digest
from kaizen.engine.state import Stop
from kaizen.engine.workflow import AgentStep
from kaizen.errors import KaizenError
from kaizen.project import workmap, workmap_changes
from kaizen.project.workmap_changes import Change, Changes, present
from kaizen.prose import bullets, capped, changed_lines, fenced, paragraphs, section
from kaizen.store.files import write_atomic
from kaizen.store.locks import shared_lock

_SHOWN = 6_000  # characters of one file's difference


def take(run: Run, step: AgentStep, text: str) -> list[str]:
    proposal = read_proposal(text)
    asking = bool(questions.unanswered(run, proposal.questions))
    made = _changes(run, proposal)
    if made.problems:
        return made.problems
    if not (made.files or asking or (proposal.declines and not _shaping(run))):
        return ["This changes nothing. Give each new or changed file whole, below a line `=== NAME ===`."]
    run.folder.write(step.artifact, text)
    if not (made.files or asking):
        run.note("The agent found nothing worth keeping.")
    run.move("done" if made.files or asking else "empty")
    return []


def _shaping(run: Run) -> bool:
    """Whether the step that proposes, to which its decision sends back, is for a project and not for lessons."""
    step = run.step if isinstance(run.step, AgentStep) else run.workflow.steps[run.step.next["reject"].to]
    return isinstance(step, AgentStep) and step.answer == "project"


def _changes(run: Run, proposal: Proposal, dropped: frozenset[str] = frozenset()) -> Changes:
    """Against the files as they are now. What the person has answered joins the record of decisions."""
    if problems := proposal_problems(proposal):
        return Changes([], problems)
    if not _shaping(run):
        files, problems = workmap_changes.of_lessons(run.home, proposal)
        return Changes([file for file in files if file.path not in dropped], problems)
    answered = [f"{question} {answer} (the person's answer)" for question, answer in run.state.answers.items()]
    decisions = [*proposal.decisions, *answered] if proposal.files else []
    files, problems = workmap_changes.of_project(run.home, proposal._replace(decisions=decisions))
    if problems or not files:
        return Changes(files, problems)
    return Changes(*workmap_changes.linked(run.home, [file for file in files if file.path not in dropped]))


def _proposal(run: Run) -> Proposal:
    return read_proposal(run.folder.read(run.state.latest))


def _stamp(run: Run) -> str:
    """Of what would be written, and of what it would replace."""
    proposal = _proposal(run)
    return digest(
        repr((proposal, [(file.path, present(run.home, file.path)) for file in _changes(run, proposal).files]))
    )


def enter(run: Run) -> None:
    run.stop("keep", "the proposed files need your yes", _stamp(run))


def reconsider(run: Run, stop: Stop) -> None:
    """A yes holds for the differences that were shown, so any edit since has the decision put again."""
    if stop.text != _stamp(run):
        enter(run)


def describe(run: Run, stop: Stop) -> Decision:
    proposal = _proposal(run)
    files, problems = _changes(run, proposal)
    items = [Item(n, _heading(run, file), _difference(run, file)) for n, file in enumerate(files, 1)]
    # A new document of a project is there to be read at will. What replaces a file, or reaches every brief, is shown.
    shown = [
        section(item.text, item.detail)
        for item, file in zip(items, files, strict=True)
        if not _shaping(run) or (file.path != workmap.DECISIONS and present(run.home, file.path))
    ]
    text = paragraphs(
        proposal.summary,
        section("Gaps that the Keeper found", bullets(run.state.gaps)),
        section("Decisions to record", bullets(proposal.decisions) if _shaping(run) else ""),
        section("Files", "\n".join(_entry(item, file) for item, file in zip(items, files, strict=True))),
        *shown,
        section("Answered", bullets(f"{question} {answer}" for question, answer in run.state.answers.items())),
        section("This cannot be written as it stands", bullets(problems)),
        f"The whole proposal, which you may edit: `{run.path(run.state.latest)}`",
    )
    asked = questions.unanswered(run, proposal.questions)
    return Decision("keep", f"Proposal: {run.state.title}", text, _options(run, list(asked), items), items, [], asked)


def _heading(run: Run, file: Change) -> str:
    if file.text is None:
        fate = "deleted"
    elif present(run.home, file.path):
        fate = "changed"
    else:
        fate = "new"
    return f"`{file.path.removeprefix('.kaizen/')}` ({fate})"


def _entry(item: Item, file: Change) -> str:
    if not file.task:
        return f"{item.number}. {item.text}"
    criteria = (f"   - Done when: {criterion}" for criterion in file.task.done_when)
    return "\n".join([f"{item.number}. {item.text}: {file.task.title}", *criteria])


def _difference(run: Run, file: Change) -> str:
    if not (old := present(run.home, file.path)):
        return capped(file.text or "", run.path(run.state.latest), _SHOWN)
    lines = changed_lines(old, file.text or "")
    if len("\n".join(lines)) > _SHOWN:  # what would be lost is never cut
        kept = "\n".join(line for line in lines if line.startswith("-"))
        return paragraphs(fenced(kept, "diff"), f"What is added is in `{run.path(run.state.latest)}`.")
    return fenced("\n".join(lines), "diff")


def _options(run: Run, asked: list[int], items: list[Item]) -> list[Option]:
    if not items:
        effect = "goes on"
    elif run.workflow.answering("verdict"):
        effect = "writes the files, and has the Keeper judge them"
    else:
        effect = "writes the files"
    options = [Option("approve", "approve --recommended" if asked else "approve", effect)]
    if answers := " ".join(f"--answer {number}=N" for number in asked):
        options.append(Option("approve", f"approve {answers}", 'option N or "your own words": the agent revises first'))
    if len(items) > 1:
        options.append(Option("approve", f"{options[0].arguments} --drop N", "leaves file N out"))
    return [*options, Option("reject", 'reject "REASON"', "asks for another proposal"), KILL]


def decide(run: Run, decision: Decision, choice: Choice) -> None:
    if choice.action == "reject":
        run.decided("Proposal sent back", choice.by, choice.text)
        run.state.feedback = [instructions.PROPOSAL_SENT_BACK.format(reason=choice.text)]
        run.move("reject")
        return
    proposal = _proposal(run)
    picked(decision.items, choice.drop, "file")
    dropped = frozenset(file.path for n, file in enumerate(_changes(run, proposal).files, 1) if n in choice.drop)
    questions.take_answers(run, choice.answers, choice.recommended, proposal.questions)
    assumed = all(questions.as_recommended(each, run.state.answers[each.text]) for each in decision.questions.values())
    if decision.questions and not (assumed and proposal.files):  # the files were drafted for the recommended options
        run.decided("Questions answered", choice.by, choice.text, *questions.answer_lines(run))
        run.state.feedback = [instructions.PROPOSAL_ANSWERED]
        run.move("reject")
        return
    _keep(run, proposal, dropped, choice)


def _keep(run: Run, proposal: Proposal, dropped: frozenset[str], choice: Choice) -> None:
    with shared_lock(run.home):
        files, problems = _changes(run, proposal, dropped)
        if problems:
            hint = f'Edit `{run.path(run.state.latest)}`, or ask for another proposal: kaizen reject "REASON"'
            raise KaizenError(f"Nothing was written, for this would be amiss:\n{bullets(problems)}\n{hint}")
        for path, text, _ in files:
            if old := present(run.home, path):
                write_atomic(run.log(f"replaced-{path.rpartition('/')[2]}"), old)
            if text is None:
                (run.home.root / path).unlink(missing_ok=True)
            else:
                write_atomic(run.home.root / path, text)
    left_out = (f"Dropped: {path}" for path in sorted(dropped))
    run.decided("Proposal kept", choice.by, choice.text, *left_out, *questions.answer_lines(run))
    run.state.kept |= {file.path: "deleted" if file.text is None else "written" for file in files}
    run.move("approve")
