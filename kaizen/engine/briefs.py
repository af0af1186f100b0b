"""The brief of an agent step: the stage's instructions, then the material that the step needs and no more."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from kaizen.artifacts.card import outcome_problem
from kaizen.artifacts.plan import known_track
from kaizen.engine import changes, findings, instructions, measuring, results, units
from kaizen.engine.run import Run
from kaizen.engine.state import Edit, Opened
from kaizen.engine.workflow import AgentStep
from kaizen.prose import bullets, capped, fenced, first, listed, paragraphs, section
from kaizen.resources import shipped
from kaizen.store.files import read_text
from kaizen.store.names import BUILD, DECISIONS, PLAN, REQUEST
from kaizen.store.specs import spec_text

# Caps in characters. What is cut is named, with the place where the whole is.
FILE_CAP, DIFF_CAP, LOG_CAP, LIST_CAP = 40_000, 100_000, 4_000, 200
_LOGS = 6
_FORMS = {"project": ["shape"], "verdict": ["keeper"], "lessons": ["lesson", "retro"]}


@dataclass(frozen=True)
class Brief:
    step: str
    stage: str
    access: Literal["read", "write"]
    text: str


def brief(run: Run, step: AgentStep, opened: Opened) -> Brief:
    material = _material(run, step, opened)
    text = paragraphs(
        instructions.PREAMBLE.format(step=run.state.step, id=run.id, access=instructions.ACCESS[step.access]),
        spec_text(run.home.root, step.prompt).strip() if step.prompt else "",
        step.text.strip(),
        section("Rules of this workflow", bullets(run.workflow.rules)),
        instructions.LEAVE.get(step.may_change, ""),
        _form(run, step),
        "# Material",
        *(material if step.cold else _with_the_run(run, step, opened, material)),
        _sent_back(run, step, opened),
    )
    return Brief(run.state.step, step.stage, step.access, text + "\n")


def _with_the_run(run: Run, step: AgentStep, opened: Opened, material: list[str]) -> list[str]:
    home = run.home
    memory = read_text(home.memory) if home.memory.exists() else ""
    attempt = [*run.state.feedback, *(f"The person says: {note}" for note in opened.steering)]
    return [
        _file(run, "The request", REQUEST),
        _file(run, "The person's notes", "notes.md"),
        section("Memory of earlier runs", capped(memory, home.show(home.memory), FILE_CAP)),
        section("Lessons that bear on this", paragraphs(*opened.lessons)),
        _background(run, step),
        *material,
        _trail(run),
        section("For this attempt", bullets(attempt)),
    ]


def _background(run: Run, step: AgentStep) -> str:
    if step.answer == "project" or not (run.state.reads or (run.home.shared / "PROJECT.md").exists()):
        return ""
    from kaizen.engine.background import background

    return background(run.home, run.state.reads, FILE_CAP)


def _form(run: Run, step: AgentStep) -> str:
    """A stage's file has the form of its answer in it. Other steps get theirs here."""
    if step.answer == "card":
        return read_text(shipped("spec/forms/card.md")).format(actions=", ".join(units.weights(run))).strip()
    if step.answer != "note":
        return paragraphs(
            *(read_text(shipped(f"spec/forms/{name}.md")).strip() for name in _FORMS.get(step.answer, ()))
        )
    form = read_text(shipped("spec/forms/change.md" if step.access == "write" else "spec/forms/note.md"))
    return paragraphs(form.strip(), outcome_problem(step.outcomes) if len(step.outcomes) > 1 else "")


def _trail(run: Run) -> str:
    """The latest notes that fit."""
    parts, room, names = [], FILE_CAP, list(run.state.trail)
    while names and room > 0:
        name = names.pop()
        parts.append(f"`{name}`\n{capped(run.folder.read(name), run.path(name), FILE_CAP // 5)}")
        room -= len(parts[-1])
    older = f"Left out, in `{run.path('')}`: {listed(names)}" if names else ""
    return section("Notes of earlier steps", paragraphs(older, *reversed(parts)))


def _for_planner(run: Run) -> list[str]:
    pinned, checks = run.config.track.default, run.config.checks.commands
    return [
        section("Track", f"This project's work is on the track `{pinned}`." if pinned else ""),
        section("This is a task", instructions.CRITERIA if run.state.criteria else ""),
        section("Checks that the runner runs before and after the build", fenced("\n".join(checks))),
        section("What this run has already changed", _paths(run.own_paths)),
        _file(run, "Your plan so far", PLAN),
        _file(run, "Decisions", DECISIONS),
    ]


def _for_builder(run: Run, opened: Opened) -> list[str]:
    state = run.state
    failing = [state.results[name] for name in state.failures if name in state.results]
    ran = measuring.commands(run)
    left = [item.command for item in run.plan.gate if item.command and item.command not in ran]
    return [
        _file(run, "The approved plan", PLAN),
        _file(run, "Decisions, which outrank the plan", DECISIONS),
        section("The unit to work on now", f"{run.unit.intent}\n{_paths(run.unit.files)}" if run.unit else ""),
        section("Units so far", bullets(f"{u.number}, {u.status}: {u.intent}" for u in state.units if u != run.unit)),
        section("Checks before the build", bullets(map(results.describe, state.baseline.values()))),
        section("Commands that the runner will run on the finished work", fenced("\n".join(ran))),
        section("Gate commands that only you will run", fenced("\n".join(left))),
        section("Changed by earlier steps of this run", _paths(run.own_paths)),
        section("Unattributed, and not yours to touch unasked", _paths(run.unattributed)),
        section(
            "Changed since this step began: an attempt was cut short, so check and finish it", _half_done(run, opened)
        ),
        section("Findings to fix", _findings(run, map(findings.numbered, findings.asked(run)))),
        section("The runner measured these failures. Mend them", bullets(state.failures.values())),
        *(results.log(run, "Log", result, LOG_CAP) for result in failing[:_LOGS]),
    ]


def _half_done(run: Run, opened: Opened) -> str:
    if opened.problems:
        return ""
    recorded = [edit for edit in run.state.edits[run.state.reported :] if edit.is_own]
    paths = [path for edit in recorded for path in (*edit.paths, *edit.others)]
    return _paths(list(dict.fromkeys([*paths, *run.changed(opened.tree, run.snapshot())])))


def _for_reviewer(run: Run) -> list[str]:
    return [
        _file(run, "The approved plan", PLAN),
        _file(run, "Decisions, which outrank the plan", DECISIONS),
        _file(run, "The builder's report", BUILD),
        _file(run, "The latest report", run.state.report) if run.state.report != BUILD else "",
        section("Measured by the runner", bullets(results.before_and_after(run)) or "Nothing: no check was run."),
        *_unclear_logs(run),
        section("Checks of this review", _review_checks(run)),
        section("Findings that already have a number", _known_findings(run)),
        *_diff(run),
    ]


def _material(run: Run, step: AgentStep, opened: Opened) -> list[str]:
    if step.answer == "plan":
        return _for_planner(run)
    if step.judges:
        return _for_reviewer(run)
    if step.answer in ("report", "card", "note"):
        return _for_builder(run, opened)
    from kaizen.engine.workmap.briefs import for_keeper, for_retro, for_shaper

    return {"project": for_shaper, "verdict": for_keeper, "lessons": for_retro}[step.answer](run)


def _known_findings(run: Run) -> str:
    ledger, put = run.state.findings, {entry.number for entry in findings.asked(run)}
    if not ledger:
        return ""
    ordered = sorted(ledger, key=lambda entry: entry.number not in put)  # a cut then takes the others first
    lines = (f"{findings.numbered(e)} — {'put to you' if e.number in put else e.status}" for e in ordered)
    parts = [_findings(run, lines)]
    if any(entry.rule for entry in findings.still_open(run)):
        parts.append(instructions.MEASURED)
    return paragraphs(*parts, f"Number new findings from {findings.next_number(ledger)}.")


def _findings(run: Run, lines: Iterable[str]) -> str:
    text = "\n".join(lines)
    if len(text) <= FILE_CAP:
        return text
    whole = run.folder.log(f"{run.state.step}-findings.md")
    whole.write_text(text + "\n", encoding="utf-8")
    return capped(text, run.home.show(whole), FILE_CAP)


def _unclear_logs(run: Run) -> list[str]:
    unclear = [each for each in run.state.results.values() if measuring.standing(run, each).verdict == "not comparable"]
    pairs = [(("Before", run.state.baseline.get(each.command)), ("After", each)) for each in unclear[: _LOGS // 2]]
    return [results.log(run, when, result, LOG_CAP) for pair in pairs for when, result in pair if result]


def _review_checks(run: Run) -> str:
    by_track, track = run.config.review.track_checks, run.header.track or run.config.track.default
    names = [name for name in (track.strip().lower(), *known_track(track)) if name in by_track]
    if not track:  # as in a review with no plan
        lines = [f"If the work is {name}: {', '.join(checks) or 'no more'}" for name, checks in by_track.items()]
    elif names:
        own = dict.fromkeys(check for name in names for check in by_track[name])
        lines = [f"In this track ({track}): {', '.join(own) or 'no more'}"]
    else:
        lines = [f"In this track ({track}): derive them from what would make this work wrong"]
    return bullets([f"In any track: {', '.join(run.config.review.checks)}", *lines])


def _diff(run: Run) -> list[str]:
    diff = run.state.diff
    if not diff or not (diff.paths or diff.others):
        return [section("The diff", "No file changed.")]
    others = _patch(run, diff, diff.others, DIFF_CAP // 5, "unattributed")
    return [
        section("The diff", _patch(run, diff, diff.paths, DIFF_CAP, "own")),
        section("Unattributed changes, made meanwhile by the builder or by someone else", others),
    ]


def _patch(run: Run, diff: Edit, paths: list[str], cap: int, name: str) -> str:
    """A reviewer may have no shell, so what is cut has to be in a file."""
    whole = run.folder.log(f"{name}-{diff.after[:12]}.diff")
    changes.save_patch(run, diff, paths, whole)
    with whole.open(encoding="utf-8", newline="") as file:
        shown, more = fenced(file.read(cap), "diff"), file.read(1)
    if not more:
        whole.unlink()
        return shown
    return paragraphs(shown, f"Cut short. Read all of it in `{run.home.show(whole)}`. Its files:\n{_paths(paths)}")


def _sent_back(run: Run, step: AgentStep, opened: Opened) -> str:
    if not opened.problems:
        return ""
    done = " The changes to the files are still in place." if step.access == "write" else ""
    demand = f"{instructions.ANSWER_AGAIN}{done}\n{bullets(opened.problems)}"
    return paragraphs(section("Your last answer was sent back", demand), _file(run, "That answer", opened.answer))


def _file(run: Run, title: str, name: str) -> str:
    return section(title, capped(run.folder.read(name), run.path(name), FILE_CAP))


def _paths(paths: list[str]) -> str:
    return bullets(first([f"`{path}`" for path in paths], LIST_CAP))
