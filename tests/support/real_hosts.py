"""The pinned agent CLIs of `.ci/install-hosts`, wired to a mock model and to nothing else."""

import os
import shlex
from pathlib import Path

from tests.support.programs import require

PINNED = Path(__file__).parents[2] / ".tools" / "node_modules" / ".bin"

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


WIRING = {"codex": _codex, "claude": _claude}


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
        require((PINNED / name).exists(), f"the pinned {name} is missing: run .ci/install-hosts")
        (launchers / name).write_text(f'#!/bin/sh\nexec {shlex.join([*model.prefix, str(PINNED / name)])} "$@"\n')
        (launchers / name).chmod(0o755)
        env |= WIRING[name](model.url, home)
    return env
