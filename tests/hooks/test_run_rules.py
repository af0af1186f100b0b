import json
import os
import time

from kaizen.cli.commands import COMMANDS
from kaizen.hooks import driving
from tests.support.project import CLEAN, HALVED, PLAN, REPORT, TESTED


def test_the_verbs_that_the_hook_knows_are_commands():
    assert {*driving.STARTS, *driving.MOVES, *driving.DECIDES} <= COMMANDS.keys()


def test_edits_are_free_only_while_building_and_once_the_run_is_over(project, chat):
    agent = chat().starts()
    assert (agent.write("price.py"), "no approved plan" in agent.reason) == ("deny", True)
    agent.runs("kaizen submit", PLAN)
    assert agent.write("price.py") == "deny"
    agent.says()
    agent.runs("kaizen approve")
    assert agent.write(project.root / "price.py") is None
    project.write({"price.py": HALVED, "test_price.py": TESTED})
    agent.runs("kaizen submit", REPORT)
    assert (agent.write("price.py"), "being reviewed" in agent.reason) == ("deny", True)
    agent.runs("kaizen submit", CLEAN)
    assert agent.write("other.py") is None


def test_the_shell_is_no_way_round_and_scratch_files_pass(project, chat, tmp_path):
    project.write({".gitignore": "build/\n"})
    agent = chat().starts()
    patch = "*** Begin Patch\n*** Delete File: price.py\n*** End Patch"
    for command in ("echo x > price.py", "sed -i s/2/3/ price.py", "rm price.py", f"apply_patch <<'P'\n{patch}\nP"):
        assert agent.shell(command) == "deny", command
    for command in ("pytest 2>&1 >build/log", f"cat > {tmp_path}/plan.md <<E\nx\nE", "kaizen submit <<'E'\n> rm a\nE"):
        assert agent.shell(command) is None, command
    assert agent.write(tmp_path / "plan.md") is None


def test_the_rules_hold_for_the_driver_and_its_sub_agents_alone(chat):
    chat().starts()
    other, nameless = chat("two"), chat("")
    other.runs("kaizen status")
    nameless.shell("kaizen next")
    assert (other.write("price.py"), nameless.write("price.py")) == (None, None)
    del nameless.fields["session_id"]
    assert nameless.write("price.py") is None
    assert (other.send("Stop"), other.answer) == (None, {})
    assert chat(agent_id="a").write("price.py") == "deny"
    assert chat("child", parent_agent_id="one").write("price.py") == "deny"
    assert chat("grandchild", parent_agent_id="child").write("price.py") == "deny"
    other.shell("python -m kaizen next")
    assert (chat().write("price.py"), other.write("price.py")) == (None, "deny")


def test_two_conversations_that_start_at_once_get_a_run_each(project, chat):
    first, second = chat("one"), chat("two")
    for agent in (first, second):
        agent.shell("kaizen start -")
    printed = [project.start("--agent", "self", code=0) for _ in range(2)]
    project.kaizen("abort", "--run", min((project.root / ".kaizen/runs").glob("2*")).name)
    for agent, output in zip((first, second), printed, strict=True):
        agent.send("PostToolUse", tool_name="Bash", tool_input={"command": "kaizen start -"}, tool_response=output)
    assert (first.write("price.py"), second.write("price.py")) == (None, "deny")


def test_a_start_that_failed_binds_nobody(project, chat):
    project.start()
    agent = chat()
    agent.shell("kaizen start ''")
    agent.send("PostToolUseFailure", tool_name="Bash", tool_input={"command": "kaizen start ''"}, error="Exit code 1")
    assert agent.write("price.py") is None


def test_the_servers_tools_bind_and_decide_too(project, chat):
    project.start()
    agent = chat()
    assert agent.send("PreToolUse", tool_name="mcp__kaizen__next", tool_input={"run": "halve"}) is None
    assert agent.write("price.py") == "deny"
    assert agent.send("PreToolUse", tool_name="mcp__kaizen__decide", tool_input={}) is None
    assert agent.send("PreToolUse", tool_name="mcp__kaizen__decide", tool_input={"action": "approve"}) == "ask"


def test_an_edit_outside_the_manifest_asks_or_warns_and_the_runs_files_are_refused(project, chat):
    agent, codex = chat().builds(), chat(host="codex")
    assert (agent.write("other.py"), "outside the approved manifest" in agent.reason) == ("ask", True)
    assert (codex.write("other.py"), "outside the approved manifest" in codex.context) == (None, True)
    assert (agent.write(project.run / "01-plan.md"), agent.shell("rm -r .kaizen")) == ("deny", "deny")

    project.configure({"approvals.each_file": True, "hooks.exclude": ["vendor", "*.log"]})
    assert (agent.write("price.py"), "each_file" in agent.reason) == ("ask", True)
    assert (codex.write("price.py"), codex.context) == (None, "")
    assert (agent.write("vendor/a.py"), agent.write("deep/a.log")) == (None, None)


def test_a_decision_needs_the_person_to_have_spoken_since_the_question(chat):
    agent = chat()
    agent.says("Halve a price")
    agent.plans()
    agent.says("<task-notification>\n<result>done</result>")
    chat(agent_id="a").says("A sub-agent's task")
    chat("two").says()
    assert (agent.shell("kaizen approve"), chat(host="codex").shell("kaizen --run halve abort")) == ("ask", "deny")
    assert agent.shell("kaizen reject '- the tests are thin'") == "ask"
    assert (agent.shell("kaizen approve --help"), agent.shell("echo kaizen approve")) == (None, None)
    agent.send("PostToolUse", tool_name="AskUserQuestion", tool_input={}, tool_response={"answers": {"Go?": "Yes"}})
    assert agent.shell("kaizen next && kaizen approve") is None
    assert agent.shell("kaizen submit plan.md; kaizen approve") == "ask"


def test_a_run_that_goes_on_by_files_alone_or_is_damaged_blocks_nobody(project, chat):
    agent, state = chat().plans(), project.state
    for moved in ({"stage": "Implementing", "awaiting": None}, {"engine": None}):
        (project.run / "state.json").write_text(json.dumps(state | moved))
        assert agent.write("price.py") is None
    (project.run / "state.json").write_text("{")
    assert agent.write("price.py") is None


def test_in_a_run_with_a_worktree_the_manifest_means_that_tree(project, chat):
    project.configure({"state.dir": "../data"})
    agent = chat()
    agent.runs("kaizen start --agent self --worktree 'Halve a price'")
    agent.runs("kaizen submit", PLAN)
    agent.says()
    agent.runs("kaizen approve")
    [tree] = project.root.glob(".kaizen/worktrees/2*")
    assert [agent.write(path) for path in (tree / "price.py", tree / "other.py", "price.py")] == [None, "ask", "ask"]
    inside = chat(cwd=str(tree))
    assert (inside.write("price.py"), inside.write("other.py")) == (None, "ask")


def test_an_agent_that_kaizen_started_is_never_asked(project, chat):
    project.configure({"approvals.each_file": True})
    chat().builds()
    builder, reviewer = (
        chat("own", env={"KAIZEN_RUN_ID": project.run.name, "KAIZEN_ACCESS": access}) for access in ("write", "read")
    )
    assert [builder.write("price.py"), builder.write("other.py"), builder.shell("git commit")] == [None] * 3
    assert (builder.shell("git reset --hard"), reviewer.write("price.py")) == ("deny", "deny")
    assert (builder.send("SessionStart"), builder.context) == (None, "")


def test_notes_are_pruned_and_never_follow_a_link(project, chat, tmp_path):
    notes = project.root / ".kaizen/cache/conversations"
    chat().says()
    [old] = notes.iterdir()
    os.utime(old, (0, time.time() - 31 * 86400))
    notes.rename(tmp_path / "elsewhere")
    notes.symlink_to(tmp_path / "elsewhere")
    chat("two").send("SessionStart")
    chat("two").says()
    assert list(notes.iterdir()) == [old]
    notes.unlink()
    (tmp_path / "elsewhere").rename(notes)
    chat("two").send("SessionStart")
    assert list(notes.iterdir()) == []
