"""A shaped project's answers, and short ways to its tasks."""

from tests.support.project import REPORT, built


def task_text(title, criterion, after="None.", reads="None."):
    sections = {"Done when": criterion, "Boundaries": "Keep `double`.", "Reads": reads, "After": after}
    return f"# {title}\n" + "".join(f"## {name}\n- {item}\n" for name, item in sections.items())


FILES = {
    "PROJECT.md": "# Prices\n\nA small library of price arithmetic.\n",
    "design/rounding.md": "# Rounding\n\nNever round.\n\n```python\nhalve(5) == 2.5\n```\n\n## Open questions\nNone.\n",
    "fields/accounting.md": "# Accounting\n\nNo cent may vanish.\n",
    "tasks/001-halve.md": task_text("Halve a price", "Half of 4 is 2", reads="`.kaizen/design/rounding.md`"),
    "tasks/002-third.md": task_text("Take a third", "A third of 6 is 2", after="001-halve"),
    "tasks/003-list.md": task_text("List the prices", "The list is sorted", after="2"),
}
QUESTION = "## Open questions\nQ1: Which currency?\n- Euro (recommended) — the shop's\n- Dollar — the supplier's\n"
PASSED = (
    "Verdict: passed\n\n## The whole\nArithmetic on prices.\n\n## First task\n001: write `halve`.\n\n## Gaps\nNone.\n"
)
GAP = "design/rounding.md does not say what happens to negative prices."
REVISE = f"Verdict: needs revision\n\n## Gaps\n- {GAP}\n"


def proposal(files=FILES, head=""):
    body = "".join(f"=== {name} ===\n{text}\n" for name, text in files.items())
    return f"## Summary\nThree small tasks.\n\n{head}\n{body}=== end ===\nShall I go on?\n"


def doing(number, result="PASS"):
    """A build that changes something, and answers for a task's one criterion."""
    turn = built(say=f"{REPORT}G-03 {result}: I looked\n")
    turn["write"]["price.py"] += f"# {number}\n"
    return turn


def add(project, title, *more, criterion="It works"):
    return project.kaizen("task", "add", title, "--done-when", criterion, *more, "--json")["id"]


def listed(project):
    return {task["id"][:3]: task for task in project.kaizen("task", "list", "--json")["tasks"]}


def file_of(project, number):
    [path] = (project.root / ".kaizen/tasks").glob(f"{number:03}-*.md")
    return path


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def lay_shaped(project):
    project.write({f".kaizen/{name}": text for name, text in FILES.items()})
