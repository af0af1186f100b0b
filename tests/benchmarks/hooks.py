"""A hook call beside a bare Python, in a conversation that is building, with 1,000 past runs and 500 lessons."""

import json
from functools import partial

from tests.benchmarks.bench import multiply, side_by_side, within
from tests.support import project as sample
from tests.support.folders import lay_out

LESSON = (
    "---\nstatus: confirmed\nfiles: [src/part{0}/*.py]\ncommands: [make part{0}]\nerrors: [fault E{0}]\n---\nMind it.\n"
)
EDIT = {"file_path": "price.py", "old_string": sample.PRICE, "new_string": sample.HALVED}
# The tool, its arguments, the target, and what the answer holds.
CALLS = {
    "an ordinary command": ("Bash", {"command": "python3 -m pytest -q 2>&1 | tail"}, 2, ""),
    "an edit": ("Edit", EDIT, 3, ""),
    "a git command": ("Bash", {"command": "git add -A && git commit -m wip"}, 4, '"ask"'),
}


def _call(bench, folder, tool, arguments):
    payload = {"session_id": "bench", "cwd": str(folder), "hook_event_name": "PreToolUse"}
    payload |= {"tool_name": tool, "tool_input": arguments}
    return bench.run(folder, "kaizen-hook", "--host", "claude", stdin=json.dumps(payload))


def hooks(bench):
    folder = bench.ours()
    bench.our_run(folder)
    multiply(folder / ".kaizen/runs", 1000)
    lay_out(folder, {f".kaizen/lessons/part{number}.md": LESSON.format(number) for number in range(500)})
    bench.run(folder, "kaizen", "start", "Offer thirds", "--agent", "self")
    bench.run(folder, "kaizen", "submit", stdin=sample.PLAN)
    bench.run(folder, "kaizen", "approve")
    call = partial(_call, bench, folder)
    assert "Mind it" in call("Bash", {"command": "kaizen next; make part7"})
    assert "manifest" in call("Edit", EDIT | {"file_path": "other.py"})
    for name, (tool, arguments, factor, expected) in CALLS.items():
        answer = call(tool, arguments)
        assert expected in answer if expected else not answer
        ours, bare = side_by_side(partial(call, tool, arguments), bench.bare_python, repeats=41)
        yield within(f"Hook call, {name}", ours, "`python -c pass`", bare, factor)
