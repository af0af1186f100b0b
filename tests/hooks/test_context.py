import json

import pytest

CAP = 1_200  # as docs/hooks.md promises
LESSON = "---\nstatus: confirmed\n{}\n---\n{}\n"
LESSONS = {
    ".kaizen/lessons/edit.md": LESSON.format("files: [price.py]", "Prices are in cents."),
    ".kaizen/lessons/command.md": LESSON.format("commands: [make docs]", "The docs need graphviz."),
    ".kaizen/lessons/error.md": LESSON.format("errors: [database is locked]", "Stop the dev server."),
}


def told(agent, event, **fields):
    done = agent.raw(json.dumps(agent.fields | fields).encode(), "--event", event)
    return done.stdout.decode()


def test_a_new_conversation_hears_of_open_runs_and_a_compacted_one_of_its_own(project, chat):
    agent, other = chat(), chat("two")
    assert told(agent, "SessionStart") == ""
    agent.plans().send("SessionStart", source="compact")
    other.send("SessionStart", source="startup")
    line = f"- At plan, awaiting the person (approvals.plan). What is due: `kaizen next --run {project.run.name}`"
    assert (agent.context.splitlines()[1:], "drives a run" in agent.context) == ([line], True)
    assert (other.context.splitlines()[1:], "only if the person asks" in other.context) == ([line], True)


def test_the_context_is_capped_and_stays_text(project, chat):
    state = json.dumps({"stage": "build", "awaiting": "\x1b[2J" * 500})
    project.write({f".kaizen/runs/{number}{'$(x)' * 60}/state.json": state for number in range(9)})
    agent = chat()
    agent.send("SessionStart")
    assert (len(agent.context) <= CAP, "\x1b" in agent.context, "and 6 more" in agent.context) == (True, False, True)


def test_a_host_that_starts_nothing_after_compaction_is_told_at_the_next_chance(chat):
    chat().starts()
    copilot = chat(host="copilot")
    events = ("userPromptSubmitted", "preCompact", "postToolUse", "postToolUse")
    assert ["drives a run" in told(copilot, event) for event in events] == [False, False, True, False]
    assert "drives a run" in told(chat(host="gemini"), "BeforeAgent")
    assert told(chat("two", host="gemini"), "BeforeAgent") == ""


def test_a_lesson_comes_once_at_its_edit_command_or_error(project, chat):
    project.write(LESSONS)
    agent = chat()
    assert (agent.write("other.py"), agent.context) == (None, "")
    assert (agent.write("price.py"), "in cents" in agent.context) == (None, True)
    assert (agent.write("price.py"), agent.context) == (None, "")
    assert (agent.shell("make docs && git push"), "graphviz" in agent.context) == ("ask", True)
    agent.send("PostToolUseFailure", tool_name="Bash", tool_input={"command": "x"}, error="Error: database is locked")
    assert (agent.answer["hookEventName"], "dev server" in agent.context) == ("PostToolUseFailure", True)
    helper = chat(agent_id="a")
    assert (helper.write("price.py"), "in cents" in helper.context) == (None, True)


@pytest.mark.parametrize(
    ("host", "later", "form"),
    [
        ("agy", "PreInvocation", '{"injectSteps": [{"ephemeralMessage": "'),
        ("cursor", "postToolUse", '{"additional_context": "'),
        ("gemini", "AfterTool", '{"hookSpecificOutput": {"hookEventName": "AfterTool", "additionalContext": "'),
    ],
)
def test_what_a_host_cannot_hear_before_an_action_waits(project, chat, host, later, form):
    project.write(LESSONS)
    agent = chat(host=host)
    before = told(agent, "PreToolUse", tool_name="Bash", tool_input={"command": "make docs; git commit"})
    assert ("force_ask" in before) if host == "agy" else (before == "")
    text = told(agent, later)
    assert (text.startswith(form), "graphviz" in text, "consent" in text) == (True, True, host != "agy")
