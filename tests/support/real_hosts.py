"""The pinned agent CLIs of `.ci/install-hosts`, wired to a mock model and to nothing else."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.folders import lay_out
from tests.support.programs import require

TOOLS = Path(__file__).parents[2] / ".tools"
PINNED = TOOLS / "node_modules" / ".bin"
SLOW = ("gemini", "opencode", "copilot")


def cases(names):
    """For `pytest.mark.parametrize`, with the slow hosts marked."""
    return [pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW)) for name in names]


REAL_HOSTS = cases(["codex", "claude", *SLOW])

# How a person starts each host on one prompt, in a folder that they trust and with leave to edit and run commands.
DRIVING = {
    "codex": ["exec", "--json", "--sandbox=workspace-write"],
    "claude": ["--print", "--output-format=stream-json", "--verbose", "--allowedTools=Bash,Edit,Write,Skill"],
    "gemini": ["--output-format=stream-json", "--approval-mode=yolo"],
    "opencode": ["run", "--format=json", "--title=test"],
    "copilot": ["--output-format=json", "--allow-all-tools", "--trust-folder"],
}

CODEX_CONFIG = """\
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
request_max_retries = 0
stream_max_retries = 0
"""


def _codex(url, home):
    (home / ".codex").mkdir(exist_ok=True)
    (home / ".codex" / "config.toml").write_text(CODEX_CONFIG.format(url=url))
    return {"MOCK_KEY": "dummy"}


def _claude(url, home):
    return {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
    }


def _gemini(url, home):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "model": {"name": "gemini-2.5-pro"},  # with none, it first asks a model which to use
    }
    lay_out(home, {".gemini/settings.json": json.dumps(settings)})
    return {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy"}


def _opencode(url, home):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/opencode/v1", "apiKey": "dummy"},
        "models": {name: {"cost": {"input": 1, "output": 2}} for name in ("usual", "gpt-5.4", "--version")},
    }
    config = {"provider": {"mock": provider}, "enabled_providers": ["mock"], "model": "mock/usual", "share": "disabled"}
    lay_out(home, {".config/opencode/opencode.json": json.dumps(config)})
    off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    return {"npm_config_offline": "true", **{f"OPENCODE_DISABLE_{name}": "1" for name in off}}


def _copilot(url, home):
    return {
        "COPILOT_PROVIDER_BASE_URL": f"{url}/copilot/v1",
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_MODEL": "gpt-5.4",  # a model that is offered patches
        "COPILOT_PKG_CACHE_HOME": str(TOOLS / "more-hosts/unpacked"),  # or it unpacks itself into every home
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
    }


def _agy(url, home):
    return {"GOOGLE_GEMINI_BASE_URL": url}


WIRING = {
    "codex": _codex,
    "claude": _claude,
    "agy": _agy,
    "gemini": _gemini,
    "opencode": _opencode,
    "copilot": _copilot,
}


def _program(name):
    if name == "agy":
        return [sys.executable, "-IS", str(Path(__file__).with_name("agy_stand_in.py"))]
    pinned = (TOOLS / "more-hosts/node_modules/.bin" if name in SLOW else PINNED) / name
    require(pinned.exists(), f"the pinned {name} is missing: run .ci/install-hosts")
    return [str(pinned)]


def host_env(names, model, home):
    """The whole environment for a process that may start the named hosts, while the MockModel `model` is open.

    Each host on its PATH enters the model's network namespace by itself, so the caller needs no prefix.
    """
    launchers, scratch = home / "hosts", home / "tmp"
    launchers.mkdir(exist_ok=True)
    scratch.mkdir(exist_ok=True)
    env = {
        "HOME": str(home),
        "TMPDIR": str(scratch),
        "PATH": os.pathsep.join([str(launchers), os.environ["PATH"]]),  # conftest.py took the agents out of this
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    for name in names:
        (launchers / name).write_text(f'#!/bin/sh\nexec {shlex.join([*model.prefix, *_program(name)])} "$@"\n')
        (launchers / name).chmod(0o755)
        env |= WIRING[name](model.url, home)
    return env


def drive(name, prompt, folder, env, *more):
    """Give `prompt` to a host as its user would, not as kaizen does. `env` is from `host_env`; `more` are arguments."""
    env = env | {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
    argv = [Path(env["HOME"], "hosts", name), *DRIVING[name], *more]
    done = subprocess.run(argv, cwd=folder, env=env, input=prompt, capture_output=True, text=True, timeout=180)
    assert done.returncode == 0, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done
