"""What holds with no run: git, credentials, exclusions, failing closed, and the ledger."""

import json
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from kaizen.hooks.dialects import DIALECTS
from kaizen.hooks.main import respond
from kaizen.store import ledger
from kaizen.store.settings import parse_json

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6"


@pytest.mark.parametrize(
    ("command", "claude", "codex"),
    [("grep 'git push' x", None, None), ("git push", "ask", None), ("git -C x reset --hard", "ask", "deny")],
)
def test_git_is_asked_about_or_else_denied_or_warned_of(chat, command, claude, codex):
    other = chat(host="codex")
    assert (chat().shell(command), other.shell(command)) == (claude, codex)
    assert ("consent" in other.context) == (command == "git push")


def test_a_lone_name_is_looked_for_where_the_command_runs(project, chat):
    project.write({"sub/Makefile": ""})
    below = chat(cwd=str(project.root / "sub"))
    assert (chat().shell("git checkout Makefile"), below.shell("git checkout Makefile")) == (None, "ask")


def test_a_credential_is_stopped_only_on_its_way_into_what_git_would_track(project, chat, tmp_path):
    project.write({".gitignore": "*.local\n", "old.py": TOKEN})
    agent, codex = chat(), chat(host="codex")
    assert (agent.write("new/a.py", TOKEN), "GitHub token" in agent.reason) == ("ask", True)
    assert TOKEN not in agent.reason
    assert [agent.write(path, TOKEN) for path in (".env", "a.local", "old.py", tmp_path / "a")] == ["ask", *[None] * 3]
    assert [agent.shell(f"echo {TOKEN} | tee a"), agent.shell(f"cat >a <<E\n{TOKEN}\nE")] == ["ask", "ask"]
    assert agent.shell(f"curl -H 'Authorization: {TOKEN}' x > out.json") is None
    for name, decision in (("a.py", "deny"), ("a.local", None)):
        patch = f"*** Begin Patch\n*** Add File: b.py\n+x\n*** Add File: {name}\n+{TOKEN}\n*** End Patch"
        assert codex.send("PreToolUse", tool_name="apply_patch", tool_input={"command": patch}) == decision


def test_a_repository_within_the_project_has_its_own_ignore_rules(project, chat):
    project.git("init", "-q", "inner")
    project.write({"inner/.gitignore": "keys\n"})
    assert (chat(host="codex").write("inner/keys", TOKEN), chat().write("keys", TOKEN)) == (None, "ask")


def test_in_a_plain_folder_only_env_files_may_hold_one(project, chat):
    (project.root / ".git").rename(project.root / "was-git")
    assert (chat().write("a.py", TOKEN), chat().write(".env.test", TOKEN)) == ("ask", None)


def test_nothing_happens_in_an_excluded_folder(project, chat):
    project.configure({"hooks.exclude": ["play", f"{project.root}/also"]})
    asked = [chat(cwd=f"{project.root}/{name}").shell("git clean -f") for name in ("play/deep", "also", "player")]
    assert asked == [None, None, "ask"]


def test_a_broken_config_can_be_mended_and_git_is_guarded_meanwhile(project, chat):
    project.write({".kaizen/config.yml": "mode: [\n"})
    assert (chat().write(".kaizen/config.yml"), chat().shell("git clean -f")) == (None, "ask")


@pytest.mark.parametrize("data", [b"", b"[]", b"\xff", b"{}", b'{"tool_name": "Bash", "tool_input": {"command": 1}}'])
def test_a_guard_fails_closed_and_context_fails_open(chat, data):
    for host, decision in (("claude", "ask"), ("codex", "deny")):
        answer = json.loads(chat(host=host).raw(data).stdout)["hookSpecificOutput"]
        assert (answer["permissionDecision"], "payload" in answer["permissionDecisionReason"]) == (decision, True)
    assert chat().raw(data, "--event", "SessionStart").stdout == b""


def test_a_guard_fails_closed_in_a_folder_that_has_been_removed(tmp_path):
    (tmp_path / "gone").mkdir()
    command = "cd gone && rmdir ../gone && kaizen-hook --host codex"
    payload = json.dumps({"tool_name": "Bash", "tool_input": {"command": "git reset --hard"}})
    assert '"deny"' in subprocess.check_output(command, shell=True, cwd=tmp_path, input=payload, text=True)


def test_a_command_past_the_parsers_limits_fails_closed(chat):
    agent = chat()
    assert (agent.shell("env " * 100 + "git status"), "simpler commands" in agent.reason) == ("ask", True)


@pytest.mark.parametrize("flags", [["--host", "vim"], ["--what"], ["more"]])
def test_a_usage_error_is_no_refusal(chat, flags):
    done = chat().raw(b"{}", *flags)
    assert (done.returncode, done.stdout, done.stderr[:6]) == (1, b"", b"Usage:")


def test_the_ledger_holds_rule_and_time_alone_and_status_counts_it(project, chat):
    for command in ("git push secret-remote", "git push", "git stash drop", "ls"):
        chat().shell(command)
    lines = [line.split() for line in project.read(".kaizen/runs/.ledger").splitlines()]
    assert [words[1:] for words in lines] == [["consent", "ask"], ["consent", "ask"], ["destructive", "ask"]]
    assert "Hooks stepped in: 2 consent, 1 destructive" in project.kaizen("status")
    assert project.kaizen("status", "--json")["hooks"] == {"consent": 2, "destructive": 1}


def test_the_ledger_keeps_its_newest_lines_within_the_cap(tmp_path):
    for rule in ["old"] * 1000 + ["new"] * 3000:
        ledger.record(tmp_path, rule, "ask")
    assert (tmp_path / ".kaizen/runs/.ledger").stat().st_size <= ledger.MAX_BYTES
    assert list(ledger.counts(tmp_path)) == ["new"]


def test_an_ordinary_command_and_a_planned_edit_import_next_to_nothing(project, chat):
    chat().builds()
    code = "import sys; had = {*sys.modules}; from kaizen.hooks.main import main; main(['--host=claude']); "
    for tool, arguments in (("Bash", {"command": "cat .gitignore 2>&1 | tail"}), ("Write", {"file_path": "price.py"})):
        payload = json.dumps({"session_id": "one", "tool_name": tool, "tool_input": arguments})
        argv = [sys.executable, "-c", code + "print(*{*sys.modules} - had)"]
        loaded = subprocess.check_output(argv, input=payload, cwd=project.root, text=True).split()
        assert {name.partition(".")[0] for name in loaded} <= {"kaizen", "_json", "__future__"}


KEYS = "hook_event_name session_id parent_agent_id tool_name tool_input toolCall args name command path content prompt"
WORDS = ["Bash", "Write", "SessionStart", "PostToolUse", "git push", "kaizen approve", "a > b", "*** Begin Patch", "{"]
VALUES = st.recursive(
    st.sampled_from([*WORDS, None, 1, 1.5, True, "\0", "\ud800"]) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
)
CALLS = st.fixed_dictionaries(
    {
        "tool_name": st.sampled_from(WORDS[:2]),
        "tool_input": st.dictionaries(st.sampled_from(["command", "path"]), VALUES),
    }
)
BYTES = st.binary() | (VALUES | CALLS).map(lambda value: json.dumps(value).encode())


@given(BYTES, st.sampled_from(list(DIALECTS)))
@example(b"[" * 100_000, "claude")
@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_any_bytes_get_a_well_formed_answer(project, monkeypatch, data, host):
    monkeypatch.chdir(project.root)
    out, err, code = respond(host, "", data)
    if host == "bob":
        assert (code, bool(err)) in ((0, False), (0, True), (2, True))
    else:
        assert (err, code) == ("", 0)
        assert not out or (json.loads(out).keys() and '"allow"' not in out and "\\u001b" not in out)


@given(BYTES | BYTES.map(lambda data: data + b" x") | BYTES.map(lambda data: b"\xef\xbb\xbf" + data + b"\n"))
def test_the_quick_json_reader_agrees_with_the_real_one(data):
    def outcome(read):
        try:
            return repr(read(data))
        except ValueError as error:
            return str(error)

    assert outcome(parse_json) == outcome(json.loads)
