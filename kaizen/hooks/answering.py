"""From an event to the answer: the guards, which fail closed, and the context, which fails open."""

import os

from kaizen.errors import KaizenError
from kaizen.hooks import driving, shell
from kaizen.hooks.conversation import HELD, SPOKE, STARTING, Conversation
from kaizen.hooks.dialects import Answer, Dialect
from kaizen.hooks.event import AFTER, BEFORE, COMPACT, PROMPT, START, Event
from kaizen.hooks.project import Project
from kaizen.hooks.run_guard import driven, own_agent
from kaizen.hooks.verdict import ASK, DENY, WARN, Verdict
from kaizen.project.triggers import fire
from kaizen.store import ledger

_GIT_ADVICE = {
    "consent": "That needs the person's consent: if they have not asked for it, stop and tell them.",
    "destructive": "Find a way that loses nothing, or ask the person to run it themselves.",
}


def answer(event: Event, dialect: Dialect) -> Answer:
    project = Project(event.cwd)
    if project.excludes(event.cwd):
        return Answer(event.name)
    conversation = Conversation(project, event)
    result = Answer(event.name)
    if event.moment == BEFORE:
        try:
            verdict = min(_verdicts(event, project, conversation), key=lambda each: each.rank, default=None)
        except Exception as error:
            verdict = unreadable(error)
        if verdict:
            result = ruled(event.name, verdict, dialect, project)
    if result.decision != DENY:
        try:
            _follow(event, project, conversation)
            texts = [result.context, _runs(event, project, conversation, dialect), _lessons(event, project)]
            result.context = _due(texts, event.moment in dialect.hears, conversation)
        except Exception:  # context is never worth a blocked action
            return result
    return result


def unreadable(error: Exception) -> Verdict:
    """Only kaizen's own errors are sure not to quote the payload."""
    cause = str(error) if isinstance(error, KaizenError) else f"The hook failed with {type(error).__name__}."
    return Verdict("unreadable", f"This action could not be checked. {cause}", "If that goes on: `kaizen doctor`")


def ruled(name: str, verdict: Verdict, dialect: Dialect, project: Project) -> Answer:
    """The verdict as this host can take it, and on the record."""
    can_ask = dialect.asks and not own_agent()
    decision = verdict.answer(can_ask)
    words = verdict.words(can_ask)
    if decision and project.set_up:
        try:  # noqa: SIM105 (contextlib is slow to import)
            ledger.record(project.root, verdict.rule, decision)
        except OSError:
            pass
    if decision in (ASK, DENY):
        return Answer(name, decision, words)
    return Answer(name, context=words if decision == WARN else "")


def _verdicts(event: Event, project: Project, conversation: Conversation) -> list[Verdict]:
    verdicts = [] if own_agent() else driving.before(event, project, conversation)
    writes = shell.may_write(event.command)
    if event.edits or writes:
        from kaizen.hooks import credential_guard

        verdicts += credential_guard.judge(event, project)
        if run := driven(project, conversation):
            paths = list(event.edits)
            if writes:
                paths += map(event.path, shell.written(event.command))
            verdicts += run.judge([path for path in paths if not project.excludes(path)])
    return verdicts + _git(event)


def _git(event: Event) -> list[Verdict]:
    from kaizen.hooks import git_guard

    if os.path.isdir(event.folder):
        os.chdir(event.folder)  # whether `git checkout NAME` means a file
    if not (found := git_guard.judge(event.command)):
        return []
    rule, reason = found
    return [Verdict(rule, f"{reason}.", _GIT_ADVICE[rule])]


def _follow(event: Event, project: Project, conversation: Conversation) -> None:
    if event.from_person:
        conversation.mark(SPOKE)
        conversation.write(STARTING, "")  # the host refused that command, and a run that appears now is another's
    if event.moment == AFTER:
        driving.after(event, project, conversation)
    elif event.moment == START:
        conversation.prune()


def _runs(event: Event, project: Project, conversation: Conversation, dialect: Dialect) -> str:
    """Nothing for an agent that kaizen started, which has its brief, or for a sub-agent, which has its task."""
    fresh = event.moment in (START, COMPACT)
    reminding = event.moment == PROMPT and dialect.reminded
    if own_agent() or event.parent or not (project.runs and (fresh or reminding)):
        return ""
    run = driven(project, conversation)
    if not (run or fresh):
        return ""
    from kaizen.hooks.context import describe

    return describe(project, run.id if run else "")


def _lessons(event: Event, project: Project) -> str:
    """Any output may hold an error: Codex gives no exit code, and a pipe hides one. A sub-agent is told for itself."""
    paths = [path for path in event.edits if not project.excludes(path)]
    if not (project.set_up and (paths or event.command)):
        return ""
    output = event.output if event.command else ""
    return fire(project.root, event.session + event.agent, paths=paths, command=event.command, error=output)


def _due(texts: list[str], heard: bool, conversation: Conversation) -> str:
    """What to tell the model now. Where the host would not pass it on, it is held for a moment at which it will."""
    held = conversation.read(HELD)
    text = "\n\n".join(filter(None, [held, *texts]))
    kept = "" if heard else text
    if kept != held:
        conversation.write(HELD, kept)
    return text if heard else ""
