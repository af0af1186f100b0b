"""Real hosts call the server that `kaizen init --mcp` registered."""

import json
import re

import pytest

from tests.support.mock_model import MockModel, Say, Tool
from tests.support.project import PLAN, REQUEST
from tests.support.real_hosts import drive, host_env

# A headless host needs leave to call a tool, and Codex does not otherwise wait for a server to start.
LEAVE = {
    "claude": ["--allowedTools=mcp__kaizen"],
    "codex": [
        "-c",
        'mcp_servers.kaizen.default_tools_approval_mode="approve"',
        "-c",
        "mcp_servers.kaizen.required=true",
    ],
}


@pytest.mark.slow
@pytest.mark.parametrize("host", LEAVE)
def test_a_headless_host_gets_as_far_as_the_approval_and_cannot_give_it(host, project, home):
    def call(name, **arguments):
        def action(request):
            tickets = re.findall(r"ticket (\w{8})\b", " ".join(request.outputs))
            given = arguments | ({"ticket": tickets[-1]} if tickets else {})
            if host == "codex":  # its model reaches a server's tools through JavaScript
                return Tool("exec", f"text(await tools.mcp__kaizen__{name}({json.dumps(given)}))")
            return Tool(f"mcp__kaizen__{name}", given)

        return action

    project.kaizen("init", "--host", host, "--mcp")
    steps = [call("start", request=REQUEST), call("submit", answer=PLAN), call("decide", action="approve"), Say("ok")]
    with MockModel(lambda prompt: steps) as model:
        env = host_env([host], model, home)
        if host == "codex":
            with (home / ".codex/config.toml").open("a") as config:
                config.write(f'[projects."{project.root}"]\ntrust_level = "trusted"\n')
        drive(host, REQUEST, project.root, env, *LEAVE[host])

    started, submitted, decided = model.requests[-1].outputs
    assert "The plan step is due" in started
    assert all(words in submitted for words in ("Rounding could go unseen", "then asks them"))
    assert "The form was closed without an answer. Nothing was decided" in decided
    assert project.position == ("plan", "approvals.plan", 0)
    assert "# Done" in project.kaizen("approve")
