"""`kaizen eval`: does kaizen, and do lessons, help this agent?"""

import json
import tempfile
from argparse import Namespace
from itertools import product
from pathlib import Path

from kaizen.cli import output
from kaizen.cli.arguments import UsageError
from kaizen.cli.paint import one_line
from kaizen.cli.session import Session
from kaizen.cli.stats import amount, table
from kaizen.fleet.evaluation import ARMS, Evaluation, Try, Unable, scores
from kaizen.fleet.evaluation_tasks import Task, find_tasks, vet
from kaizen.prose import duration
from kaizen.resources import shipped

MAX_REPEATS = 100


def evaluate(args: Namespace) -> int:
    if not 1 <= args.repeats <= MAX_REPEATS:
        raise UsageError(f"--repeats takes a number from 1 to {MAX_REPEATS}.")
    session = Session(args)
    site = session.site()
    tasks = find_tasks(Path(args.folder) if args.folder else shipped("evals"))
    evaluation = Evaluation(site, args.agent, session.pick)
    logs = Path(tempfile.mkdtemp(prefix="kaizen-eval-"))
    for task in tasks:
        vet(task, logs, site.config.checks.timeout_minutes * 60)

    # The arms take turns, so that an evaluation that is cut short still compares them on the same tasks.
    due = list(product(range(1, args.repeats + 1), tasks, ARMS))
    who = " ".join(filter(None, (evaluation.agent, evaluation.model)))
    output.aside(f"{len(due)} tries by {who}, on your account. Logs and results: `{logs}`")
    tries: list[Try] = []
    code, stopped = output.OK, ""
    try:
        for repeat, task, arm in due:
            tries.append(_try(evaluation, task, arm, logs / f"{task.name}-{arm}-{repeat}"))
    except Unable as error:
        code, stopped = output.PAUSED, str(error)
    except KeyboardInterrupt:
        code, stopped = output.INTERRUPTED, "interrupted"

    data = {"agent": evaluation.agent, "model": evaluation.model, "logs": str(logs), "stopped": stopped or None}
    results = {"arms": [score._asdict() for score in scores(tries)], "tries": [each._asdict() for each in tries]}
    ending = f"Stopped after {len(tries)} of {len(due)} tries: {stopped}" if stopped else ""
    output.result(args.json, data | results, "\n\n".join(filter(None, [_tables(tries), ending])))
    return code


def _try(evaluation: Evaluation, task: Task, arm: str, logs: Path) -> Try:
    done = evaluation.attempt(task, arm, logs)
    with (logs.parent / "results.jsonl").open("a") as file:
        file.write(json.dumps(done._asdict()) + "\n")
    note = f" ({one_line(done.note)[:200]})" if done.note else ""
    output.aside(f"{task.name}, {arm}: {'PASS' if done.passed else 'FAIL'} in {duration(done.seconds)}{note}")
    return done


def _tables(tries: list[Try]) -> str:
    if not tries:
        return ""
    names = dict.fromkeys(each.task for each in tries)
    parts = {name: [each for each in tries if each.task == name] for name in names}
    if len(parts) > 1:
        parts["(all)"] = tries
    rows = [
        (name, score.arm, f"{score.passes} of {score.tries}", amount(score.tokens), duration(score.seconds))
        for name, part in parts.items()
        for score in scores(part)
    ]
    footnote = "Tokens and time are medians for one try. A few tries show little: raise --repeats before you conclude."
    return f"{table(('task', 'arm', 'passed', 'tokens', 'time'), rows)}\n\n{footnote}"
