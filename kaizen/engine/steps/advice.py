"""What reaches a brief from outside its run: lessons that match, and the notes that a person has left."""

from kaizen.engine.run import Run
from kaizen.engine.state import Opened
from kaizen.evidence.checks import tail
from kaizen.evidence.risk import TRUST
from kaizen.project import lessons, steering
from kaizen.store.names import DECISIONS, REQUEST

_OUTPUT = 20_000  # characters of a failing check in which lessons are looked for


def teach(run: Run, opened: Opened) -> None:
    state = run.state
    logs = [run.folder.log(state.results[name].log) for name in state.failures if name in state.results]
    found = lessons.for_brief(
        run.home,
        request=run.folder.read(REQUEST),
        paths=[*state.include, *run.own_paths],
        output="\n".join(tail(log, _OUTPUT) for log in logs if log.exists()),
    )
    if found:
        opened.lessons = [match.text for match in found]
        run.record("taught", step=state.step, lessons=[match.name for match in found])


def adopt_trust(run: Run) -> None:
    level, by = steering.asked_trust(run.home, run.id)
    if level in TRUST:
        run.state.trust = level
        run.decided(f"Trust set to {level}", by)
        run.save()
        steering.trust_taken(run.home, run.id, level)


def steer(run: Run, opened: Opened) -> None:
    """Notes go on the record when they are first delivered, so the reviewer knows of them too."""
    for note in steering.deliver(run.home, run.id, run.state.lane, run.state.turn):
        if note["text"] not in opened.steering:
            opened.steering.append(note["text"])
            run.record("steered", step=run.state.step, text=note["text"], left=note["at"])
            if (left := f"Left at: {note['at']}") not in run.folder.read(DECISIONS) or not note["standing"]:
                run.decided(f"Note delivered to the {run.state.step} step", note["by"], note["text"], left)
