"""The decision on the question of an agent that cannot go on."""

from kaizen.artifacts.plan import Question, read_plan
from kaizen.engine.decision import KILL, Choice, Decision, Option
from kaizen.engine.decisions import approval, questions
from kaizen.engine.machine import RESTART
from kaizen.engine.run import Run
from kaizen.engine.state import Stop
from kaizen.errors import KaizenError


def _question(stop: Stop) -> Question:
    """With options, where the agent listed some."""
    found = read_plan(f"## Open questions\nQ: {stop.text}").questions
    return found[0] if len(found) == 1 and found[0].options else Question(text=stop.text, options=[], multiple=False)


def _has_plan(run: Run) -> bool:
    return bool(run.workflow.approval) and run.header.mode != "review-only"


def describe(run: Run, stop: Stop) -> Decision:
    question = _question(stop)
    back = "goes back to the plan" if _has_plan(run) else "starts again from the first step, with your reason"
    options = [
        Option("approve", 'approve --answer 1="TEXT"', "gives the agent your answer"),
        Option("reject", 'reject "REASON"', back),
        KILL,
    ]
    return Decision("question", stop.reason, stop.text if question.options else "", options, questions={1: question})


def decide(run: Run, decision: Decision, choice: Choice) -> None:
    state, question = run.state, decision.questions[1]
    if choice.action == "reject":
        what, wanted = ("Back to the plan", "a new plan") if _has_plan(run) else ("Back to the start", "a new start")
        run.decided(what, choice.by, choice.text, f"The agent had asked: {question.text}")
        approval.withdraw(run, "")
        state.feedback = [f"An agent was blocked: {question.text}", f"The person wants {wanted}: {choice.text}"]
        run.move(RESTART)
        return
    if set(choice.answers) != {1}:
        raise KaizenError('The agent needs an answer: kaizen approve --answer 1="TEXT"')
    answer = f"Answer to “{question.text}”: {questions.read_answer(1, question, choice.answers[1])}"
    run.decided("Question answered", choice.by, choice.text, answer)
    state.feedback, state.opened = [*state.feedback, answer], None
    run.resume()
