"""`kaizen steer`, `pause` and `resume`."""

from argparse import Namespace
from pathlib import Path

from kaizen.cli import output
from kaizen.cli.arguments import UsageError
from kaizen.driver.caller import refuse_own_agent, who
from kaizen.errors import KaizenError
from kaizen.fleet import schedule
from kaizen.project import lanes, steering
from kaizen.prose import bullets, paragraphs
from kaizen.store.home import Home, find_root
from kaizen.store.runs import list_runs, select


def _place(args: Namespace) -> tuple[Home, str]:
    """The project, and the lane that is meant."""
    refuse_own_agent(args.command)
    home = Home(find_root(Path.cwd()))
    if not home.shared.is_dir():
        raise KaizenError(f"{home.root} is no kaizen project. Go to one, or set this folder up: `kaizen init`")
    return home, lanes.load(home).known(args.lane) if args.lane else ""


def steer(args: Namespace) -> int:
    home, lane = _place(args)
    if (args.run and lane) or (args.text and args.clear):
        raise UsageError("Give one of `--run` and `--lane`, and one of a note and `--clear`.")
    if args.text:
        run = "" if lane else _meant(home, args)
        steering.leave(home, " ".join(args.text), who(), run=run, lane=lane, standing=args.standing)
        notes, title = steering.notes(home)[-1:], "Noted. An agent that is at work now does not get it."
    elif args.clear:
        notes = steering.withdraw(home, run=select(home, args.run, none="").id if args.run else "", lane=lane)
        title = "Withdrawn:" if notes else "No note stands."
    else:
        notes = [note for note in steering.notes(home) if steering.waiting(note)]
        title = "`kaizen steer --clear` withdraws these:" if notes else 'No note stands. Leave one: kaizen steer "TEXT"'
    output.result(args.json, {"notes": notes}, paragraphs(title, bullets(map(_described, notes))))
    return output.OK


def _meant(home: Home, args: Namespace) -> str:
    """The run named, or the one under way. With none under way, and for a standing note, any run."""
    named = args.run or home.run_at(Path.cwd())
    if not named and (args.standing or all(run.finished for run in list_runs(home))):
        return ""
    run = select(home, named, lambda run: not run.finished, none="")
    if run.finished:
        raise KaizenError(f"Run {run.id} is over, so no step would get the note. Without `--run`, the next run does.")
    if run.elsewhere == "temporal":
        raise KaizenError(
            f"Run {run.id} is with the workers, and a note stays on this machine. "
            'Say it at the next decision: kaizen approve --note "TEXT"'
        )
    return run.id


def _described(note: steering.Note) -> str:
    whose = f"run {note['run']}" if note["run"] else f"the lane {note['lane']}" if note["lane"] else "any run"
    return f"For {'every' if note['standing'] else 'the next'} step of {whose}: {note['text']}"


def pause(args: Namespace) -> int:
    home, lane = _switched(args)
    schedule.pause(home, who(), lane)
    told = schedule.why_paused(schedule.paces(home), [lane])
    output.result(args.json, {"paused": True, "lane": lane}, f"{told}\nA step that is under way is finished first.")
    return output.OK


def resume(args: Namespace) -> int:
    home, lane = _switched(args)
    was_paused = any(pace.paused for pace in schedule.paces(home).values())
    schedule.resume(home, lane)  # it also wakes a lane that is only idle
    paces = schedule.paces(home)
    still = list(dict.fromkeys(filter(None, (schedule.why_paused(paces, [name]) for name in paces))))
    if was_paused:
        what = f"The lane {lane}" if lane else "Unattended work"
        told = f"{what} is resumed. `kaizen work` takes what is due."
    else:
        told = "No unattended work was paused. To carry a run on: `kaizen run`"
    output.result(args.json, {"paused": False, "lane": lane, "still": still}, paragraphs(told, bullets(still)))
    return output.OK


def _switched(args: Namespace) -> tuple[Home, str]:
    if args.run:
        raise UsageError(f"`kaizen {args.command}` is for all work, or a `--lane`. To carry a run on: `kaizen run`")
    return _place(args)
