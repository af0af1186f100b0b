"""The Keeper's step: an agent that has only the project's files says whether it could begin."""

import re

from kaizen.artifacts.answer import marked
from kaizen.artifacts.judgement import Judgement, read_judgement
from kaizen.engine.run import Run
from kaizen.engine.workflow import AgentStep
from kaizen.project import keeper, tasks, tasks_folder
from kaizen.project.tasks import Task

_DIGEST = "keeper"  # the key of what it was given
_OUTCOMES = {keeper.PASSED: "passed", keeper.REVISE: "revise", keeper.BLOCKED: "blocked"}


def begin(run: Run) -> bool:
    """Whether an agent is needed. Files that have a verdict keep it."""
    every = tasks.load(run.home)
    if earlier := keeper.unchanged(run.home, every):
        run.note("The files are as they were at the Keeper's last verdict, so that verdict stands.")
        _follow(run, earlier.verdict, earlier.gaps)
        return False
    run.state.digests[_DIGEST] = keeper.digest(run.home, every)
    return True


def take(run: Run, step: AgentStep, text: str) -> list[str]:
    every = tasks.load(run.home)
    given, run.state.digests[_DIGEST] = run.state.digests.get(_DIGEST), keeper.digest(run.home, every)
    if given != run.state.digests[_DIGEST]:
        return ["The project's files changed while you judged them. Read them again."]
    question = marked(text, "BLOCKED")  # an answer to it would be knowledge that is not in the files
    said = Judgement(keeper.BLOCKED, "", "", [question]) if question else read_judgement(text)
    if problems := _problems(said, every):
        return problems
    run.folder.write(step.artifact, text)
    fresh = all(call.fresh for call in run.state.calls[-1:])
    if not fresh:
        run.note("The Keeper was not a fresh agent, so it may have known more than the files say.")
    keeper.record(run.home, every, said.verdict, run.id if fresh else f"{run.id} (not a fresh agent)", said.gaps)
    _follow(run, said.verdict, said.gaps)
    return []


def _problems(said: Judgement, every: list[Task]) -> list[str]:
    if not said.verdict:
        return [
            "Give one verdict on a line of its own: `Verdict: passed`, `Verdict: needs revision` or `Verdict: blocked`."
        ]
    if said.verdict != keeper.PASSED:
        return [] if said.gaps else ["Under `## Gaps`, say what is missing, and in which file."]
    ready = [task.id for task in tasks.ready_among(every, {})]
    numbered = re.findall(r"\b\d[\w-]*+", said.first)
    named = any(id in said.first for id in ready) or any(tasks_folder.matching(ready, name) for name in numbered)
    needed = [
        (said.whole, "Under `## The whole`, explain the project in your own words."),
        (named or not ready, f"Under `## First task`, name one that can begin now, such as {''.join(ready[:1])}."),
        (not said.gaps, "A pass has no gaps. Write `None.` if none would stop you, or else change the verdict."),
    ]
    return [problem for found, problem in needed if not found]


def _follow(run: Run, verdict: str, gaps: list[str]) -> None:
    run.state.verdict, run.state.gaps = verdict, gaps
    run.record("judged", verdict=verdict, gaps=gaps)
    run.move(_OUTCOMES.get(verdict, "blocked"))
