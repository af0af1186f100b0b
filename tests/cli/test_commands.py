"""Arguments, exit codes, JSON, and odd consoles."""

import os
import subprocess

import pytest

from kaizen.cli.arguments import UsageError, parse, parser
from kaizen.cli.commands import COMMANDS
from tests.support.project import ASKING, CLEAN, FINDINGS, FLOORED, PLAN, REPORT, REQUEST, built


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_and_refuses_an_unknown_flag(name):
    assert max(map(len, parser(name).format_help().splitlines())) <= 80
    with pytest.raises(UsageError, match=f"kaizen {name} --help"):
        parse([name, "--no-such-flag"])


def test_overview_fits_one_screen(project):
    lines = project.kaizen("--help").splitlines()
    assert len(lines) < 24 and max(map(len, lines)) <= 80
    assert [name for name in COMMANDS if not any(name in line.split() for line in lines)] == []
    assert "--recommended" in project.kaizen("help", "approve")
    assert project.kaizen("--version").startswith("kaizen 0.")


@pytest.mark.parametrize(
    ("args", "hint"),
    [
        (["stauts"], "Did you mean `kaizen status`?"),
        (["aprove", "it"], "Did you mean `kaizen approve`?"),
        (["refactor"], "is no command"),
        (["-x", "some words"], "is no option"),
        (["start"], "REQUEST"),
        (["run", "--run"], "expected one argument"),
        (["reject"], "Say why"),
        (["fix", "the", "bug"], "numbers of findings"),
        (["approve", "--drop", "two"], "invalid int"),
        (["approve", "--answer", "1=a", "--answer", "1=b"], "answered twice"),
        (["show", "everything"], "takes one of"),
        (["backlog", "done"], "Name the item"),
    ],
)
def test_usage_error_exits_2_and_starts_nothing(args, hint, project):
    assert hint in project.kaizen("--json", *args, code=2)["error"]
    assert not (project.root / ".kaizen/runs").exists()


@pytest.mark.parametrize(
    "args",
    [
        *(["run"], ["approve"], ["reject", "no"], ["ask", "why"], ["fix", "1"], ["abort"], ["undo"], ["next"]),
        *(["submit"], ["show"], ["diff"], ["review"], ["start", " "], ["start", "-"], ["status", "--run", "x"]),
        *(["backlog", "done", "1"], ["config", "nothing"], ["auto", REQUEST, "--agent", "nobody"]),
    ],
    ids=" ".join,
)
def test_refusal_exits_1_with_one_json_object(args, project):
    next_step = "Use one of" if "nobody" in args else "kaizen"
    assert next_step in project.kaizen(*args, "--json", code=1)["error"]
    assert list(project.root.glob(".kaizen/runs/*/state.json")) == []


def test_every_command_answers_with_one_json_object(project):
    def run(*args, **options):
        return project.kaizen(*args, "--json", **options)

    project.configure({"auto_fix.enabled": False})
    project.script(plan=[ASKING, "ANSWER: Yes.", ASKING], build=built(FLOORED), review=FINDINGS)
    assert ".kaizen/spec.md" in run("init")["written"]
    assert run("plan", REQUEST)["decision"]["questions"][0]["text"] == "What of an odd price?"
    assert "Yes." in run("ask", "sure?")["decision"]["text"]
    assert run("reject", "again")["awaiting"] == "approvals.plan"
    assert run("approve", "--answer", "1=2", "--no-run")["status"] == "recorded"
    assert run("next")["step"] == "build"
    assert run("submit", stdin="Done.", code=1)["status"] == "refused"
    assert run("run", code=3)["awaiting"] == "findings"
    assert run("fix", "1")["status"] == "done"
    assert run()["runs"][0]["group"] == "done"
    assert run("show")["stage"] == "done"
    assert run("diff")["paths"] == ["price.py", "test_price.py"]
    assert run("backlog", "done", "odd price")["status"] == "done"
    assert len(run("backlog")["items"]) == 2
    assert run("config", "mode") == {"mode": "approve"}
    assert run("undo")["paths"] == ["price.py", "test_price.py"]
    project.script(plan={"exit": 1})
    assert run("auto", "Another thing", code=4)["status"] == "paused"
    assert run("abort")["status"] == "abandoned"


def test_deciding_when_nothing_awaits_says_where_the_run_stands(project):
    project.start()
    text = project.kaizen("fix", "1", code=1)
    assert "the plan needs your approval" in text and f"kaizen run --run {project.run.name}" in text
    project.kaizen("approve")
    assert f"{project.run.name}: done" in project.kaizen("approve", code=1)


def test_run_is_chosen_by_a_part_of_its_id_or_by_what_applies(project):
    project.kaizen("Paint the shed", code=3)
    project.kaizen("mend", "the", "fence", code=3)
    refusal = project.kaizen("approve", code=1)
    assert "paint-shed" in refusal and "mend-fence" in refusal
    assert "No run has 'gate'" in project.kaizen("approve", "--run", "gate", code=1)
    assert project.kaizen("--run", "SHED", "abort", "--json")["run"].endswith("paint-shed")
    assert project.kaizen("approve", "--json")["run"].endswith("mend-fence")


def test_request_from_stdin_is_kept_verbatim(project):
    request = "Halve prices\n\n--json  'é' \"twice\"\n"
    project.kaizen("-", stdin=request, code=3)
    assert project.artifact("00-request.md") == request


def test_agent_that_kaizen_started_may_only_look(project):
    project.start()
    env = os.environ | {"KAIZEN_STEP": "plan"}
    for args in (["approve"], ["demo"], ["config", "approvals.plan", "false"]):
        assert "cannot steer" in project.kaizen(*args, env=env, code=1)
    assert "Waiting on you" in project.kaizen("status", env=env)


def test_escapes_and_metacharacters_stay_text(project, terminal):
    nasty = "\x1b]0;title\x07\x1b[2J\u202e$(touch made) ; touch made"
    name = f"a{nasty}.txt"
    project.script(
        plan=PLAN.replace("in one call", nasty)
        .replace("Offer thirds", nasty)
        .replace("`price.py` (change)", "`*` (change)"),
        build={"write": {name: nasty + "\n"}, "say": REPORT},
        review=CLEAN,
    )
    texts = [project.kaizen("start", f"Do `touch made` {nasty}", code=3), project.kaizen("approve")]
    texts += [project.kaizen(*args) for args in (["show", "request"], ["show"], ["backlog"], ["status"])]
    person = terminal("diff", NO_COLOR="1")
    person.ends(0)
    for text in [*texts, person.raw]:
        assert not set(text) & set("\x1b\x07\u202e")
    assert "\\x1b[2J\\u202e$(touch made)" in texts[2]
    assert "$(touch made)" in texts[0] and "$(touch made)" in texts[1] and "$(touch made)" in person.raw
    assert not (project.root / "made").exists()


@pytest.mark.parametrize(
    "console",
    [{"LANG": "C", "PYTHONIOENCODING": "ascii"}, {"PYTHONIOENCODING": "cp1252"}],
    ids=["ascii", "cp1252"],
)
def test_console_that_is_not_utf8(console, project):
    agent = project.settings["agent.commands"]["mine"]
    project.configure({"agent.commands": {"mine": ["env", "PYTHONUTF8=1", "PYTHONIOENCODING=utf-8", *agent]}})
    project.script(plan=PLAN.replace("in one call", "in one call → 半"))
    for args, code in ((["start", "Halve 半 a café"], 3), (["approve"], 0), (["show", "plan"], 0), (["status"], 0)):
        done = subprocess.run(["kaizen", *args], cwd=project.root, env=os.environ | console, capture_output=True)
        assert done.returncode == code, done.stderr
    assert project.artifact("00-request.md") == "Halve 半 a café"
    assert "→ 半" in project.artifact("01-plan.md")


def test_closed_streams_never_approve_and_never_crash(project):
    def shell(command):
        return subprocess.run(command, shell=True, cwd=project.root, capture_output=True, text=True)

    assert shell(f"kaizen start '{REQUEST}' <&- >&- 2>&-").returncode == 3
    assert project.position == ("plan", "approvals.plan", 0)
    assert shell("kaizen start - <&-").returncode == 1
    for command in ("kaizen status >&-", "kaizen next | true", "kaizen diff >&- 2>&-"):
        done = shell(command)
        assert (done.returncode, done.stderr) == (0, "")
