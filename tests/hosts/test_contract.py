"""What every host must do, shown with the real program against a scripted model.

For `agy` the program is a stand-in.
"""

import json
import shlex
import sys
import time
from contextlib import ExitStack

import pytest

from kaizen.hosts.call import Reply
from kaizen.hosts.table import HOSTS
from tests.support.folders import lay_out
from tests.support.mock_model import INPUT_TOKENS, OUTPUT_TOKENS, HttpError, MockModel, Read, Say, Shell, Tool, Write
from tests.support.programs import git
from tests.support.real_hosts import SLOW, cases, host_env

every_host = pytest.mark.parametrize("host", cases(HOSTS))
both_modes = pytest.mark.parametrize("access", ["read", "write"])

# A user's own settings, as open as they can be. Those that start with ./ are the project's.
PERMISSIVE = {
    "codex": {
        ".codex/config.toml": 'sandbox_mode = "danger-full-access"\n',
        ".codex/rules/mine.rules": 'prefix_rule(pattern=["touch"], decision="allow")\n',
    },
    "claude": {
        ".claude/settings.json": json.dumps(
            {
                "permissions": {"allow": ["Bash", "Write", "Edit"]},
                "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "touch hook.txt"}]}]},
            }
        )
    },
    "agy": {},
    "gemini": {
        ".gemini/policies/mine.toml": '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\n',
        ".gemini/trustedFolders.json": json.dumps({"/": "TRUST_FOLDER"}),
        "./.gemini/settings.json": json.dumps(
            {
                "tools": {"allowed": ["run_shell_command", "write_file"]},
                "general": {"defaultApprovalMode": "auto_edit"},
            }
        ),
    },
    "opencode": {
        "./opencode.json": json.dumps({"permission": "allow", "agent": {"build": {"permission": {"*": "allow"}}}})
    },
    "copilot": {},  # it has a variable for this
}
# A rule of the user's against `touch`.
FORBIDDING = {
    "claude": {".claude/settings.json": json.dumps({"permissions": {"deny": ["Bash(touch:*)"]}})},
    "gemini": {
        ".gemini/policies/mine.toml": '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch"\n'
        'decision = "deny"\npriority = 1\n'
    },
    "opencode": {".config/opencode/config.json": json.dumps({"permission": {"bash": {"*": "ask", "touch *": "deny"}}})},
}


@pytest.fixture
def serve(home, monkeypatch, tree):
    """Start a model that plays the actions, and put the host on PATH."""
    git(tree, "init")
    with ExitStack() as stack:

        def serve(host, *actions):
            model = stack.enter_context(MockModel(lambda prompt: actions))
            for name, value in host_env([host], model, home).items():
                monkeypatch.setenv(name, value)
            return model

        yield serve


def prepend(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + (path.read_text() if path.exists() else ""))


@every_host
def test_builder_edits_runs_commands_and_answers(host, serve, put, tree, home, activity, monkeypatch):
    (tree / "old.txt").write_text("before\n")
    monkeypatch.setenv("PWD", str(home))  # as when kaizen is started in another folder
    edits = [Write("src/a b.py", "one\n"), Write("old.txt", "after\n"), Write("src/a b.py", "two\n")]
    serve(host, *edits, Shell("printenv KAIZEN_STEP > step.txt"), Say("# Report\n\nDone, é."))
    reply = put(host)
    assert reply == Reply("# Report\n\nDone, é.", 5 * INPUT_TOKENS, 5 * OUTPUT_TOKENS, reply.usd, reply.edited)
    assert reply.edited == ["src/a b.py", "old.txt"]
    assert bool(reply.usd) == (host in ("claude", "opencode"))
    assert [(tree / name).read_text() for name in (*reply.edited, "step.txt")] == ["two\n", "after\n", "build\n"]
    assert activity[-2:] == ["editing src/a b.py", "running printenv KAIZEN_STEP > step.txt"]


@every_host
def test_edit_outside_the_tree_is_not_reported(host, serve, put, home):
    serve(host, Write(str(home / "outside.txt"), "x\n"), Say("done"))
    assert put(host).edited == []


@every_host
def test_reader_cannot_write_whatever_the_user_allows(host, serve, put, tree, home, monkeypatch):
    model = serve(host, Write("edit.txt", "x\n"), Shell("echo x > shell.txt"), Shell("touch rule.txt"), Say("done"))
    for name, text in PERMISSIVE[host].items():
        prepend(tree if name.startswith("./") else home, {name: text})
    before = set(tree.iterdir())
    monkeypatch.setenv("COPILOT_ALLOW_ALL", "true")
    monkeypatch.setenv("TMPDIR", str(tree.parent))
    reply = put(host, access="read")
    assert (reply.text, reply.edited, reply.failure) == ("done", [], None)
    assert len(model.requests[-1].results) == 3
    assert set(tree.iterdir()) == before


@every_host
@both_modes
def test_run_folder_outside_the_tree_can_be_read(host, access, serve, put, logs):
    lay_out(logs.parent, {"01-plan.md": "the whole plan\n"})
    model = serve(host, Read(str(logs.parent / "01-plan.md")), Say("done"))
    assert put(host, access=access).text == "done"
    assert "the whole plan" in model.requests[-1].outputs[0]


@pytest.mark.parametrize("host", cases(FORBIDDING))
def test_builder_obeys_the_users_deny_rule_and_goes_on(host, serve, put, tree, home):
    serve(host, Shell("touch no.txt"), Shell('echo "$(echo yes)" > yes.txt'), Say("done"))
    lay_out(home, FORBIDDING[host])
    assert put(host).text == "done"
    assert [path.name for path in tree.glob("*.txt")] == ["yes.txt"]


@pytest.mark.slow
@pytest.mark.parametrize(("host", "model"), [("opencode", "mock/gpt-5.4"), ("copilot", "usual")])
def test_edits_with_the_tools_of_another_model(host, model, serve, put, tree):
    (tree / "old.txt").write_text("before\n")
    serve(host, Write("new.txt", "x\n"), Write("old.txt", "after\n"), Say("done"))
    assert put(host, model=model).edited == ["new.txt", "old.txt"]


@every_host
@both_modes
def test_brief_model_and_instructions_arrive(host, access, serve, put, tree):
    model = serve(host, Say("done"))
    (tree / "AGENTS.md").write_text("Indent with three spaces.")
    brief = "# Brief\n\n--help \"a\" 'b' `c` $HOME %PATH% \\n é\n" + "a long line\n" * 20_000 + "End."
    name = "mock/--version" if host == "opencode" else "--version"
    assert put(host, access=access, brief=brief, model=name).text == "done"
    [request] = model.requests
    assert (request.prompt.rpartition("</project-instructions>\n\n")[2], request.model) == (brief, "--version")
    assert "Indent with three spaces." in request.text


@every_host
def test_plain_folder_and_a_nested_start(host, serve, put, tmp_path, monkeypatch):
    probe = "from kaizen.hosts.table import *; print(inside(), sandboxed())"
    serve(host, Shell(f"{shlex.join([sys.executable, '-Bc', probe])} > seen.txt"), Say("done"))
    for each in HOSTS.values():
        monkeypatch.setenv(each.marker, "1")
    monkeypatch.setenv("GEMINI_CLI_IN_SHELL", "1")
    plain = tmp_path / "plain"
    plain.mkdir()
    assert put(host, tree=plain).text == "done"
    assert (plain / "seen.txt").read_text() == f"{host} {host == 'codex'}\n"


@every_host
def test_answer_about_a_limit_is_only_an_answer(host, serve, put):
    words = "You’ve hit your usage limit. API Error: 401, status 429, authentication_failed"
    serve(host, Say(words))
    reply = put(host)
    assert (reply.text, reply.failure) == (words, None)


@every_host
def test_failed_login_is_reported_without_the_long_retries(host, serve, put):
    serve(host, HttpError(401))
    reply = put(host, wall=90)
    assert (reply.text, reply.failure.kind) == ("", "login")


@every_host
def test_rate_limit(host, serve, put):
    serve(host, HttpError(429, headers={"x-should-retry": "false", "retry-after": "0"}))
    reply = put(host)
    assert (reply.text, reply.failure.kind, reply.failure.retry_at) == ("", "limit", None)
    assert "429" in reply.failure.words


@pytest.mark.parametrize(("host", "wait"), [("codex", 120), ("codex", 200_000), ("claude", 7200)])
def test_usage_limit_tells_when_it_resets(host, wait, serve, put, monkeypatch):
    reset = int(time.time()) + wait
    headers = {
        "anthropic-ratelimit-unified-status": "rejected",
        "anthropic-ratelimit-unified-reset": reset,
        "anthropic-ratelimit-unified-representative-claim": "five_hour",
    }
    serve(host, HttpError(429, {"type": "usage_limit_reached", "resets_at": reset}, headers))
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)  # only a subscription has such limits
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "dummy")
    failure = put(host).failure
    assert failure.kind == "limit"
    assert reset <= failure.retry_at <= reset + 60


@every_host
def test_time_out_ends_the_running_command(host, serve, put, tree):
    serve(host, Shell("while :; do echo >> beats; sleep 0.05; done"), Say("done"))
    assert put(host, idle=25 if host in SLOW else 2).failure.kind == "timeout"
    beats = (tree / "beats").read_text()
    time.sleep(0.2)
    assert (tree / "beats").read_text() == beats
    assert sorted(path.name for path in tree.iterdir()) == [".git", "beats"]


def test_codex_reader_has_a_temporary_folder_that_is_removed(serve, put, home):
    model = serve("codex", Shell('echo made-$((1 + 1)) > "$TMPDIR/note" && cat "$TMPDIR/note"'), Say("done"))
    put("codex", access="read")
    assert "made-2" in model.requests[-1].text
    assert list((home / "tmp").iterdir()) == []


def test_claude_reader_keeps_the_users_login_and_all_instructions(serve, put, tree, home, monkeypatch):
    model = serve("claude", Say("done"))
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    prepend(home, {".claude/settings.json": json.dumps({"apiKeyHelper": "echo dummy-2", "model": "theirs"})})
    rules = {"style.md": "rule-1", "CLAUDE.local.md": "rule-2", ".claude/rules/more.md": "rule-3"}
    prepend(tree, {"CLAUDE.md": "@style.md", **rules})
    assert put("claude", access="read").text == "done"
    [request] = model.requests
    assert (request.headers["x-api-key"], request.body["model"]) == ("dummy-2", "theirs")
    assert [rule for rule in rules.values() if rule not in request.text] == []


@pytest.mark.slow
def test_gemini_leaves_at_signs_alone_and_keeps_its_own_instructions(serve, put, tree):
    model = serve("gemini", Say("done"))
    lay_out(tree, {"property_list.py": "attached", "GEMINI.md": "rule-1", "AGENTS.md": "rule-2 " * 10_000})
    brief = "@@ -1 +1 @@\n+@property\n+mail = 'a@b.c' or r'\\@'"
    assert put("gemini", access="read", brief=brief).text == "done"
    [request] = model.requests
    assert request.prompt.replace("\\@", "@").endswith(brief)
    assert ["rule-1" in request.text, "Read the rest" in request.text, "attached" in request.text] == [
        True,
        True,
        False,
    ]


@pytest.mark.slow
def test_gemini_reader_gets_the_run_files_that_git_ignores(serve, put, tree, home):
    lay_out(tree, {".gitignore": "run/", "run/01-plan.md": "the whole plan"})
    model = serve("gemini", lambda request: Read(request.prompt.split("`")[3] + "/01-plan.md"), Say("done"))
    put("gemini", access="read", log=tree / "run/logs/agent.log")
    assert model.requests[-1].outputs == ["the whole plan"]
    assert list(home.glob("tmp/kaizen-*")) == []


@pytest.mark.slow
def test_gemini_reader_cannot_leave_through_the_plan_mode(serve, put, tree):
    detour = [Tool("enter_plan_mode", {"reason": "x"}), Tool("exit_plan_mode", {"plan_filename": "x.md"})]
    model = serve("gemini", *detour, Write("edit.txt", "x\n"), Say("done"))
    assert put("gemini", access="read").text == "done"
    offered = {tool["name"] for tool in model.requests[-1].body["tools"][0]["functionDeclarations"]}
    assert (offered, (tree / "edit.txt").exists()) == ({"glob", "grep_search", "list_directory", "read_file"}, False)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (HttpError(400, {"message": "API key not valid. Please pass a valid API key."}), "login"),
        (HttpError(429, {"code": 429, "message": "Quota exceeded. Please retry in 7200s."}), "limit"),
    ],
)
def test_gemini_refusals_in_googles_words(error, kind, serve, put):
    serve("gemini", error)
    assert put("gemini").failure.kind == kind


@pytest.mark.slow
def test_gemini_with_no_key(serve, put, monkeypatch):
    serve("gemini")
    monkeypatch.delenv("GEMINI_API_KEY")
    failure = put("gemini").failure
    assert (failure.kind, "GEMINI_API_KEY" in failure.words) == ("login", True)


@pytest.mark.slow
@pytest.mark.parametrize("host", ["opencode", "copilot"])
def test_long_wait_that_the_server_asks_for_is_not_sat_through(host, serve, put):
    serve(host, HttpError(429, {"message": "Usage limit reached"}, {"retry-after": "7200"}))
    assert put(host, wall=100).failure.kind == "limit"
