"""The agent CLIs that kaizen can start. Commands that start none read this too, so it imports next to nothing."""

import os


class Host:
    def __init__(self, module: str, executable: str, marker: str, install: str) -> None:
        self.module = module  # defines `Agent`, a subclass of `events.HostAgent`
        self.executable = executable
        self.marker = marker  # a variable that the host sets for the commands that its model runs
        self.install = install


HOSTS = {
    "codex": Host("kaizen.hosts.codex", "codex", "CODEX_THREAD_ID", "npm install -g @openai/codex"),
    "claude": Host("kaizen.hosts.claude", "claude", "CLAUDECODE", "npm install -g @anthropic-ai/claude-code"),
    "agy": Host("kaizen.hosts.agy", "agy", "ANTIGRAVITY_AGENT", "the installer at https://antigravity.google"),
    "gemini": Host("kaizen.hosts.gemini", "gemini", "GEMINI_CLI", "npm install -g @google/gemini-cli"),
    "opencode": Host("kaizen.hosts.opencode", "opencode", "OPENCODE", "npm install -g opencode-ai"),
    "copilot": Host("kaizen.hosts.copilot", "copilot", "COPILOT_CLI", "npm install -g @github/copilot"),
}

SANDBOX_MARKERS = ("CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED")


def locate(name: str) -> str | None:
    import shutil

    found = shutil.which(HOSTS[name].executable)
    return found and os.path.abspath(found)


def installed() -> list[str]:
    return [name for name in HOSTS if locate(name)]


def inside() -> str | None:
    """The host from whose shell tool we were called."""
    return next((name for name, host in HOSTS.items() if os.environ.get(host.marker)), None)


def sandboxed() -> bool:
    """Whether we run in a host's sandbox, where checks may behave differently and no host can be started."""
    return any(map(os.environ.get, SANDBOX_MARKERS))
