"""`kaizen start`, `plan`, `auto`, `review` and `run`."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from kaizen.cli import output
from kaizen.cli.session import Opener, Session
from kaizen.cli.stdin import read_input
from kaizen.driver import agents
from kaizen.engine.opening import MAX_REQUEST, start_run
from kaizen.engine.run import Run, Site
from kaizen.engine.workflow import Mode
from kaizen.errors import KaizenError
from kaizen.evidence.git import locate
from kaizen.hosts import table
from kaizen.install import setup

_MODES: dict[str, Mode] = {"plan": "plan-only", "auto": "auto", "review": "review-only"}
_MODES |= dict.fromkeys(("quick", "shape", "keeper", "retro"), "approve")  # whatever the config's mode is


def start(args: Namespace) -> int:
    session = Session(args)
    request = read_input("-", MAX_REQUEST) if args.request == ["-"] else " ".join(args.request)
    return session.carry_on(opener(session, request))


def review(args: Namespace) -> int:
    session = Session(args)
    request = f"Review {' '.join(args.targets) or 'the uncommitted work'}"
    return session.carry_on(opener(session, request, args.targets))


def resume(args: Namespace) -> int:
    session = Session(args)
    return session.carry_on(session.select(), agent=args.agent)


def prepare(session: Session) -> None:
    """Gives the folder the least that a run needs."""
    if not (session.root / ".kaizen").is_dir() and (git := locate(session.root)) and git.top != session.root.resolve():
        output.aside(
            f"This folder is now a project of its own, and kaizen looks no further up. "
            f"For the whole repository, delete `.kaizen/` here and start in `{git.top}`."
        )
    if checks := setup.init(session.root, minimal=True).checks:
        output.aside(f"Checks found, and written to `.kaizen/config.yml`: {', '.join(f'`{each}`' for each in checks)}")


def opener(session: Session, request: str, targets: Sequence[str] = ()) -> Opener:
    """What starts a run, as the command line asks for it."""
    args = session.args
    prepare(session)

    @contextmanager
    def started(site: Site) -> Iterator[Run]:
        mode = _MODES.get(args.command, site.config.mode)
        workflow = "quick" if args.command == "quick" else getattr(args, "workflow", None) or "default"
        agent = _first_agent(session, site, mode)  # before the run exists, so that a refusal leaves none behind
        with start_run(site, request, mode, targets, workflow, getattr(args, "worktree", False)) as run:
            run.state.trust = getattr(args, "trust", None) or ""
            run.header.agent = agent
            run.state.agents = {agents.DEFAULT: agent} if args.agent else {}
            yield run

    return started


def _first_agent(session: Session, site: Site, mode: Mode) -> str:
    rule = site.config.agent
    staged = [agents.known(site, name) for name in (rule.plan, rule.build, rule.review) if name]
    if session.args.agent or len(staged) == 3:
        return agents.known(site, session.args.agent or rule.plan)
    agent = agents.default_agent(site, session.pick)
    if agent == agents.SELF and not (rule.default or table.inside()):
        if mode == "auto":
            raise KaizenError(f"`auto` needs an agent, and none is installed. {agents.HOW_TO_GET_ONE}")
        output.aside(f"No agent is installed, so the briefs come to you. {agents.HOW_TO_GET_ONE}")
    return agent
