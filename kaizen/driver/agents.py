"""Which agent, and which model, does a step."""

from collections.abc import Callable
from typing import NamedTuple

from kaizen.engine.run import Run, Site
from kaizen.errors import KaizenError
from kaizen.hosts import table
from kaizen.store.files import write_atomic

SELF = "self"
DEFAULT = "default"
HOW_TO_GET_ONE = (
    f"To have kaizen start an agent for you, install one of {', '.join(table.HOSTS)}. "
    f"For example: `{table.HOSTS['codex'].install}`"
)

Picker = Callable[[list[str]], str | None]


class Assignment(NamedTuple):
    agent: str
    model: str = ""


def known(site: Site, name: str) -> str:
    names = list(dict.fromkeys([*site.config.agent.commands, *table.HOSTS, SELF]))
    if name not in names:
        raise KaizenError(f"There is no agent {name!r}. Use one of {', '.join(names)}, or add it under agent.commands.")
    return name


def named_for(run: Run, stage: str) -> str:
    """The agent that a flag or the config gives to this stage in particular."""
    return run.state.agents.get(stage) or str(getattr(run.config.agent, stage))


def assign(run: Run, stage: str, pick: Picker) -> Assignment:
    config = run.config
    agent = named_for(run, stage) or run.state.agents.get(DEFAULT) or default_agent(run.site, pick, run.header.agent)
    # A model's name belongs to the agent that it was configured with.
    own = getattr(config.agent, stage)
    model = getattr(config.model, stage) or (config.model.default if own in ("", config.agent.default) else "")
    return Assignment(known(run.site, agent), model if (own or _usual(run)) in ("", agent) else "")


def _usual(run: Run) -> str:
    """Where the config names no default, it is the agent that first did a step in that role."""
    rule = run.config.agent
    staged = {name for name, step in run.workflow.steps.items() if getattr(rule, step.stage)}
    first = (call.agent for call in run.state.calls if call.step not in staged and call.agent != SELF)
    return rule.default or next(first, "")


def default_agent(site: Site, pick: Picker, last: str = "") -> str:
    """`last` did the run's previous step."""
    if site.config.agent.default:
        return known(site, site.config.agent.default)
    installed = [] if table.inside() else table.installed()
    if len(installed) < 2:
        return installed[0] if installed else SELF
    memo = site.home.shared / "cache" / "agent"  # not in the config, which teammates with other hosts share
    for earlier in (last, memo.read_text(encoding="utf-8") if memo.exists() else ""):
        if earlier in installed:
            return earlier
    if not (chosen := pick(installed)):
        raise KaizenError(
            f"Several agents are installed: {', '.join(installed)}. "
            f"Choose with `--agent {installed[0]}`, or for good with `kaizen config agent.default {installed[0]}`."
        )
    write_atomic(memo, chosen)
    return chosen
