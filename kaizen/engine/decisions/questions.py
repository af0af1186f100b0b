"""The open questions of a plan or a proposal, and the person's answers to them."""

from kaizen.artifacts.plan import Question
from kaizen.engine.decision import numbered, picked
from kaizen.engine.run import Run
from kaizen.errors import KaizenError


def still_open(run: Run) -> dict[int, Question]:
    return unanswered(run, run.plan.questions)


def unanswered(run: Run, asked: list[Question]) -> dict[int, Question]:
    return {n: each for n, each in enumerate(asked, 1) if each.text not in run.state.answers}


def take_answers(run: Run, given: dict[int, str], recommended: bool, asked: list[Question]) -> None:
    """`recommended` answers every question that `given` does not."""
    questions = dict(enumerate(asked, 1))
    picked(numbered([each.text for each in questions.values()]), list(given), "question")
    left = [number for number in unanswered(run, asked) if number not in given]
    if left and not recommended:
        lines = [f"  Q{number}: {questions[number].text}" for number in left]
        hint = f'Answer with `--answer {left[0]}=N` or `--answer {left[0]}="words"`, or add --recommended.'
        raise KaizenError(
            "\n".join([f"The {'plan' if run.plan.questions else 'proposal'} has open questions:", *lines, hint])
        )
    answers = {number: read_answer(number, questions[number], said) for number, said in given.items()}
    answers |= {number: _recommended(questions[number]) for number in left}
    run.state.answers |= {questions[number].text: answer for number, answer in answers.items()}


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
    options = [option for option in question.options if option.recommended] or question.options[:1]
    if not options:
        return "As the plan assumes."
    return f"{', '.join(option.label for option in options)} (the recommended option)"


def as_recommended(question: Question, answer: str) -> bool:
    return _recommended(question) in (answer, f"{answer} (the recommended option)")


def answer_lines(run: Run) -> list[str]:
    return [f"Answer to “{question}”: {answer}" for question, answer in run.state.answers.items()]
