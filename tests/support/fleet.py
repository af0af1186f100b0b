"""A project with tasks, and a shell agent that does the task `Write fileNAME` by writing NAME.txt."""

import json
import subprocess
import time

from tests.support.project import Project

# Usage: agent DESK. Before it answers it runs DESK/STEP.NAME, DESK/STEP and DESK/any, where there are such files.
AGENT = """\
desk=$1 name=${KAIZEN_RUN_ID#*-write-file}
name=${name%%-*}
file=$name.txt also=
cat > "$desk/$name.$KAIZEN_STEP.brief"
echo "$name $KAIZEN_STEP start $$" >> "$desk/log"
for hook in "$KAIZEN_STEP.$name" "$KAIZEN_STEP" any; do [ -f "$desk/$hook" ] && . "$desk/$hook"; done
case $KAIZEN_STEP in
plan) printf '%s\\n' "# Write $name" "## Framing" "- Track: software" "- Wrong means: no file." "## Work list" \\
    "- Write it" "## Goal" "It is there." "## File manifest" "- \\`$file\\` (new)" "$also" "## Verification" \\
    "- G-01 (block): The file is there — proof: look" ;;
build) echo "$name" > "$file"
    printf '%s\\n' "## Changed" "- \\`$file\\`: new." "## Gate" "G-01 PASS: I looked at it" ;;
*) printf '%s\\n' "## Findings" "None." ;;
esac
echo "$name $KAIZEN_STEP end $$" >> "$desk/log"
"""


def task_file(name, touches=None, after=""):
    paths = "".join(f"- `{path}`\n" for path in ([f"{name}.txt"] if touches is None else touches))
    order = f"## After\n- {after}\n" if after else ""
    return f"# Write file{name}\n\n## Done when\n- The file is there\n\n## Touches\n{paths}\n{order}"


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Fleet(Project):
    def __init__(self, base, **more):
        super().__init__(base, **more)
        (self.desk / "agent").write_text(AGENT)
        agent = ["sh", str(self.desk / "agent"), str(self.desk)]
        self.configure({"mode": "auto", "agent.commands": {"mine": agent}, "checks.commands": ["true"]})

    def task(self, name, **more):
        self.write({f".kaizen/tasks/{name}.md": task_file(name, **more)})
        return self

    def hook(self, name, script):
        """For the script, `$desk/go` is a signal that `go` gives."""
        (self.desk / name).write_text(script.replace("WAIT", 'until [ -e "$desk/go" ]; do sleep 0.05; done'))
        return self

    def go(self):
        (self.desk / "go").touch()

    def work(self, *args, code=0):
        """The names in each group of the digest that has any."""
        self.digest = self.kaizen("work", "--json", *args, code=code)
        groups = {group: rows for group, rows in self.digest.items() if group != "cost" and rows}
        return {group: [row["name"] for row in rows] for group, rows in groups.items()}

    def begin(self, *args):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(["kaizen", "work", *args], cwd=self.root, text=True, **pipes)

    @property
    def log(self):
        """Such as `a build start`."""
        path = self.desk / "log"
        return [line.rpartition(" ")[0] for line in path.read_text().splitlines()] if path.exists() else []

    def state_of(self, name):
        [path] = self.root.glob(f".kaizen/runs/*-write-file{name}/state.json")
        return json.loads(path.read_text())
