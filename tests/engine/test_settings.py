"""Every key of config.default.yml has an effect that can be seen."""

import pytest
import yaml

from kaizen.driver.loop import drive
from kaizen.engine import verbs
from kaizen.engine.opening import start_run
from kaizen.engine.run import Site
from kaizen.engine.state import Call
from kaizen.resources import shipped
from kaizen.store.config import load_config
from kaizen.store.home import Home
from tests.support.project import CLEAN, FINDINGS, HALVED, PLAN, REQUEST, built

TRACKS = ("software", "writing", "communication", "operations", "research")
MEMORY = ".kaizen/memory.md"
STILL = "Finding 1 — still open: it is as it was."
LESSONS = f"{CLEAN}\n## Remembered\n- Halves are exact.\n- Thirds are not.\n"


def carried(project, spent=None):
    """A run as far as it goes, in this process. `spent` is what its plan cost."""
    config = load_config(project.root)[0]
    with start_run(Site(Home(project.root), config), REQUEST, config.mode) as run:
        if spent:
            verbs.next_step(run)
            verbs.submit(run, PLAN, Call(agent="mine", **spent))
        drive(run, lambda _agents: None)
    return project


def of_calls(project, key):
    return [call[key] for call in carried(project).calls]


def pause(project, **more):
    return carried(project, **more).state["engine"]["pause"]["reason"]


def twice(project):
    return carried(carried(project.script(build=[built(), built(f"{HALVED}# again\n")])))


def track_checks(track):
    return lambda p: f"({track}): rhyme\n" in carried(p.script(plan=PLAN.replace("software", track))).brief("review")


# Each key, a value for it, and what is then true of a run. The approval is off unless the row is about it.
EFFECTS = {
    "mode": ("plan-only", lambda p: p.start(code=0) and p.steps == ["plan"]),
    "approvals.plan": (True, lambda p: carried(p).position == ("plan", "approvals.plan", 0)),
    "approvals.review": (True, lambda p: carried(p).position == ("review", "approvals.review", 0)),
    "approvals.each_file": (True, lambda p: carried(p).position == ("build", "approvals.each_file", 0)),
    "agent.default": ("other", lambda p: of_calls(p, "agent") == ["other"] * 3),
    "agent.plan": ("other", lambda p: of_calls(p, "agent") == ["other", "mine", "mine"]),
    "agent.build": ("other", lambda p: of_calls(p, "agent") == ["mine", "other", "mine"]),
    "agent.review": ("other", lambda p: of_calls(p, "agent") == ["mine", "mine", "other"]),
    "agent.commands": ({"mine": ["echo", "BLOCKED: Why?"]}, lambda p: carried(p).position == ("plan", "blocked", 0)),
    "agent.timeout_minutes": (0.003, lambda p: "agent.timeout_minutes" in pause(p.script(plan={"sleep": 30}))),
    "agent.idle_minutes": (0.003, lambda p: "agent.idle_minutes" in pause(p.script(plan={"sleep": 30}))),
    "model.default": ("big", lambda p: of_calls(p, "model") == ["big"] * 3),
    "model.plan": ("big", lambda p: of_calls(p, "model") == ["big", None, None]),
    "model.build": ("big", lambda p: of_calls(p, "model") == [None, "big", None]),
    "model.review": ("big", lambda p: of_calls(p, "model") == [None, None, "big"]),
    "checks.commands": (["echo ran >> ../count"], lambda p: carried(p).read("../count") == "ran\nran\n"),
    "checks.timeout_minutes": (
        0.002,
        lambda p: carried(p.configure({"checks.commands": ["sleep 30"]})).events("checked")[0]["status"] == "timeout",
    ),
    "auto_fix.enabled": (False, lambda p: carried(p.script(review=FINDINGS)).position == ("review", "findings", 0)),
    "auto_fix.min_severity": (
        "critical",
        lambda p: carried(p.script(review=FINDINGS)).findings == {1: "backlog", 2: "backlog"},
    ),
    "auto_fix.max_iterations": (
        1,
        lambda p: carried(p.script(review=FINDINGS, recheck=STILL)).position == ("review", "findings", 1),
    ),
    "budget.tokens": (10, lambda p: "12 of 10 tokens" in pause(p, spent={"input_tokens": 7, "output_tokens": 5})),
    "budget.usd": (1, lambda p: "1.5 of 1 usd" in pause(p, spent={"usd": 1.5})),
    "budget.minutes": (1, lambda p: "of 1 minutes" in pause(p, spent={"seconds": 90})),
    "track.default": ("writing", lambda p: "on the track `writing`" in carried(p).brief("plan")),
    "review.checks": (["rhyme"], lambda p: "In any track: rhyme\n" in carried(p).brief("review")),
    **{f"review.track_checks.{track}": (["rhyme"], track_checks(track)) for track in TRACKS},
    "review.write_memory": (False, lambda p: not (carried(p.script(review=LESSONS)).root / MEMORY).exists()),
    "review.memory_max_lines": (1, lambda p: carried(p.script(review=LESSONS)).read(MEMORY) == "- Thirds are not.\n"),
    "backlog.enabled": (False, lambda p: not (carried(p).run / "06-backlog.md").exists()),
    "backlog.file": ("later.md", lambda p: "- open: Offer thirds too." in carried(p).artifact("later.md")),
    "backlog.statuses": (
        ["open", "rejected"],
        lambda p: "not among backlog.statuses" in carried(p).kaizen("backlog", "done", "thirds", code=1),
    ),
    "backlog.orphan_file": (
        "rescued.md",
        lambda p: "Offer thirds too." in twice(p.configure({"state.keep_runs": 1})).read(".kaizen/rescued.md"),
    ),
    "state.dir": ("data", lambda p: len(list(carried(p).root.glob("data/runs/*/04-review.md"))) == 1),
    "state.keep_runs": (1, lambda p: twice(p).run.name.endswith("-2")),
    "git.auto_commit": (True, lambda p: carried(p).git("log", "-1", "--format=%s").strip() == "Halve a price"),
    "git.branch_before_implement": (False, lambda p: carried(p).git("branch", "--show-current").strip() == "main"),
}


# These need more of a setting than one run, so the tests of their features show them.
ELSEWHERE = {
    "notify": "fleet/test_work.py::test_a_failure_is_announced_once_and_its_words_stay_text",
    "work.land": "fleet/test_work.py::test_with_land_and_push_dependent_tasks_flow_to_the_remote",
    "work.push": "fleet/test_work.py::test_with_land_and_push_dependent_tasks_flow_to_the_remote",
    "work.claim_minutes": "fleet/test_work.py::test_a_claim_holds_until_it_has_shown_no_life_for_long_enough",
    "worktree.setup": "engine/test_worktree.py::test_a_check_that_needs_an_ignored_file_stops_the_run",
    "hooks.exclude": "hooks/test_guards.py::test_nothing_happens_in_an_excluded_folder",
    "trust": "engine/test_units.py::test_trust_comes_from_the_config",
}


def keys_of(settings, prefix=""):
    for key, value in settings.items():
        yield from keys_of(value, f"{prefix}{key}.") if isinstance(value, dict) and value else [prefix + key]


def test_every_key_has_a_row():
    assert {*EFFECTS, *ELSEWHERE} == set(keys_of(yaml.safe_load(shipped("config.default.yml").read_text())))
    for key, test in ELSEWHERE.items():
        file, name = test.split("::")
        source = shipped(f"tests/{file}").read_text()
        assert f'"{key}"' in source.partition(f"def {name}")[2].partition("\ndef ")[0], key


@pytest.mark.parametrize("key", EFFECTS)
def test_the_key_has_its_effect(project, key):
    value, holds = EFFECTS[key]
    assert holds(project.configure({"approvals.plan": False, key: value}))
