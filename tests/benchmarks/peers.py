"""kaizen beside Spec Kit: what the model is made to do, and what each command costs."""

import json

from tests.benchmarks.bench import Row, faster, multiply, side_by_side
from tests.support import project as sample

STAGES = ("plan", "build", "review")


def model_work(bench):
    folder = bench.ours()
    bench.our_run(folder)
    [run] = (folder / ".kaizen/runs").iterdir()
    events = [json.loads(line)["event"] for line in (run / "events.jsonl").read_text().splitlines()]
    briefs = [(bench.desk / f"{stage}.brief").read_bytes() for stage in STAGES]
    ours = sum(len(brief.partition(b"\n# Material\n")[0]) for brief in briefs) / 1000
    skills = bench.theirs() / ".claude/skills"
    theirs = sum((skills / f"speckit-{name}/SKILL.md").stat().st_size for name in ("plan", "implement", "analyze"))
    yield Row(
        "Instruction text: plan, build, review",
        f"{ours:.1f} KB",
        f"Spec Kit's 3 prompts {theirs / 1000:.0f} KB",
        "12 KB",
        ours <= 12,
    )
    yield Row("Those briefs whole, with the sample's plan and diff", f"{sum(map(len, briefs)) / 1000:.1f} KB")
    yield Row("Agent calls in a clean run", str(events.count("called")), "Spec Kit 3", "3", events.count("called") == 3)
    yield Row("Runs of a check in a clean run", str(events.count("checked")), "", "2", events.count("checked") == 2)


def status(bench):
    ours, theirs = bench.ours(), bench.theirs()
    bench.our_run(ours)
    bench.their_run(theirs)
    for count, name in ((1, "1 run"), (1000, "1,000 runs")):
        multiply(ours / ".kaizen/runs", count)
        multiply(theirs / ".specify/workflows/runs", count)
        times = side_by_side(
            lambda: bench.run(ours, "kaizen", "status"), lambda: bench.run(theirs, "specify", "workflow", "status")
        )
        yield faster(f"`status`, {name}", *times, 5)


def gated(bench):
    theirs = bench.theirs()
    times = side_by_side((bench.ours, bench.our_run), (lambda: bench.copy(theirs), bench.their_run))
    yield faster("Gated run: `start`, `approve`", *times, 1)


def init(bench):
    ours = bench.repository, lambda folder: bench.run(folder, "kaizen", "init")
    yield faster("`init`", *side_by_side(ours, (bench.repository, bench.their_init)), 2)


def relay(bench):
    theirs = bench.theirs()
    bench.their_run(theirs)

    def planning():
        folder = bench.ours()
        bench.run(folder, "kaizen", "start", sample.REQUEST, "--agent", "self")
        return folder

    def building():
        folder = planning()
        bench.run(folder, "kaizen", "submit", stdin=sample.PLAN)
        bench.run(folder, "kaizen", "approve")
        return folder

    asking = building()
    next_, submit, status_ = side_by_side(
        lambda: bench.run(asking, "kaizen", "next"),
        (planning, lambda folder: bench.run(folder, "kaizen", "submit", stdin=sample.PLAN)),
        lambda: bench.run(theirs, "specify", "workflow", "status"),
    )
    yield faster("`next`, beside `workflow status`", next_, status_, 1)
    yield faster("`submit`, beside `workflow status`", submit, status_, 1)
