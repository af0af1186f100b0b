"""Random answers, decisions, edits and restarts find no way to build unapproved, or to lose a finding."""

import itertools
from contextlib import contextmanager, suppress

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from kaizen.engine import verbs
from kaizen.engine.briefs import Brief
from kaizen.engine.decision import Choice, Decision
from kaizen.engine.opening import open_run, start_run
from kaizen.engine.run import Site
from kaizen.engine.state import Call
from kaizen.errors import KaizenError
from kaizen.store.config import load_config
from kaizen.store.home import Home
from tests.support.project import CHECK, HALVED, PLAN, REPORT, REQUEST, Project

CHECKS = (["! grep -q broken price.py"], ["true"])
OWN_PLAN = PLAN.replace(f"run: `{CHECK}`", "proof: try it")
MISCHIEF = ("plan", "line ends", "checks", "source", "other file", "crash", "nonsense", "blocked", "stray verb")


class Walk(RuleBasedStateMachine):
    """Each verb opens the run anew, so every step is a restart too."""

    def __init__(self, base):
        super().__init__()
        self.project = Project(base, repository=False).configure({"checks.commands": CHECKS[0]})
        self.serial = itertools.count()
        self.approved = None  # the plan and the checks to which the person last said yes
        self.raised = []  # the words of every finding in a review that was taken
        self.numbers = {}
        self.closed = set()  # by a recheck

    @initialize(each_file=st.booleans(), final=st.booleans(), fixing=st.booleans())
    def start(self, each_file, final, fixing):
        self.project.configure(
            {"approvals.each_file": each_file, "approvals.review": final, "auto_fix.enabled": fixing}
        )
        self.read_config()
        with start_run(self.site, REQUEST, "approve") as run:
            verbs.next_step(run)

    def read_config(self):
        self.site = Site(Home(self.project.root), load_config(self.project.root)[0])

    @contextmanager
    def held(self):
        with open_run(self.site, self.project.run.name) as run:
            yield run

    def terms(self):
        return self.project.artifact("01-plan.md"), self.project.settings["checks.commands"]

    @rule(random=st.randoms(use_true_random=True))
    def go_on(self, random):
        for _ in range(3):
            with self.held() as run:
                due = verbs.next_step(run)
                if isinstance(due, Brief):
                    self.answer(run, due, random)
                elif isinstance(due, Decision):
                    self.decide(run, due, random)
                run.save()

    def answer(self, run, brief, random):
        if brief.access == "write":
            assert self.approved == self.terms()
            word = random.choice(["fine"] * 4 + ["broken"])
            self.project.write({"price.py": f"{HALVED}# {word} {next(self.serial)}\n"})
            verbs.submit(run, REPORT, Call(agent="a"))
        elif brief.stage == "plan":  # never what an amendment asked for
            verbs.submit(run, OWN_PLAN.replace("Write `halve`", f"Write `halve` {next(self.serial)}"), Call(agent="a"))
        else:
            self.review(run, random)

    def review(self, run, random):
        verdicts = {n: random.choice(["closed", "still open", "dismissed"]) for n in run.state.asked}
        new = [f"fault {next(self.serial)}." for _ in range(random.randrange(3))]
        lines = [f"1. price.py:1: {random.choice(['high', 'low'])}: {words} Mend it." for words in new]
        said = [f"Finding {n} — {verdict}: as I saw." for n, verdict in verdicts.items()]
        assert not verbs.submit(run, "\n".join([*said, "", "## Findings", *(lines or ["None."])]), Call(agent="a"))
        self.raised += new
        self.closed |= {n for n, verdict in verdicts.items() if verdict != "still open"}

    def decide(self, run, decision, random):
        option = random.choice([option for option in decision.options if option.action != "kill"])
        if decision.kind in ("plan", "each_file") and random.random() < 0.7:
            option = decision.options[0]
        numbers = [random.choice(decision.items).number] if decision.items else []
        choice = Choice(
            option.action,
            "Ann",
            "because",
            answers={1: "so"} if decision.kind == "question" else {},
            drop=numbers if "--drop" in option.arguments else [],
            take=[1] if "--take" in option.arguments else [],
            fix=numbers,
        )
        verbs.decide(run, choice, run.ticket)
        if decision.kind == "plan":
            self.approved = self.terms() if choice.action == "approve" and not (choice.drop or choice.take) else None

    @rule(what=st.sampled_from(MISCHIEF))
    def meddle(self, what):
        project, plan, serial = self.project, self.project.run / "01-plan.md", next(self.serial)
        if what == "plan" and plan.exists():
            plan.write_text(f"{plan.read_text()}- Idea {serial}.\n")
        elif what == "line ends" and plan.exists():
            plan.write_bytes(plan.read_text().replace("\n", "\r\n").encode())
        elif what == "checks":
            project.configure({"checks.commands": CHECKS[serial % 2]})
            self.read_config()
        elif what in ("source", "other file"):
            project.write({"price.py" if what == "source" else "diary.txt": f"{HALVED}# by hand {serial}\n"})
        elif what == "crash":  # the answer is saved, and what came of it is not
            with suppress(KaizenError), self.held() as run:
                if run.state.step == "build":
                    verbs.submit(run, REPORT, Call(agent="a"))
        elif what in ("nonsense", "blocked"):
            with suppress(KaizenError), self.held() as run:
                verbs.submit(run, "BLOCKED: Which?" if what == "blocked" else "Hm.", Call(agent="a"))
                run.save()
        elif what == "stray verb":
            with suppress(KaizenError), self.held() as run:
                verbs.decide(run, Choice("approve", "Ann"), "stale")

    @invariant()
    def no_finding_is_lost(self):
        state = self.project.state
        ledger = state["engine"].get("findings", [])
        assert [entry["text"].removesuffix(" Mend it.") for entry in ledger] == self.raised
        for entry in ledger:
            assert self.numbers.setdefault(entry["text"], entry["number"]) == entry["number"]
            status = entry.get("status", "open")
            if status == "backlog":
                assert entry["text"] in self.project.artifact("06-backlog.md")
            else:
                assert (status != "open") == (entry["number"] in self.closed)
                assert status != "open" or state["stage"] != "done"


def test_no_walk_builds_without_an_approval_or_loses_a_finding(tmp_path_factory):
    budget = settings(max_examples=14, stateful_step_count=20, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(lambda: Walk(tmp_path_factory.mktemp("walk")), settings=budget)
