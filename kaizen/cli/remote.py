"""`kaizen push`, `pull`, `worker` and `work --temporal`."""

import shlex
from argparse import Namespace
from collections.abc import Mapping
from typing import Any

from kaizen.cli import output
from kaizen.cli.arguments import UsageError
from kaizen.cli.remote_holding import need_temporal, wake
from kaizen.cli.running import prepare
from kaizen.cli.session import Session
from kaizen.cli.work import conclude
from kaizen.driver import agents
from kaizen.driver.standing import UNDER_WAY
from kaizen.engine import measuring
from kaizen.engine.opening import open_run
from kaizen.engine.run import Run, Site
from kaizen.errors import KaizenError
from kaizen.fleet.remote import moving
from kaizen.fleet.remote.git import Remote
from kaizen.fleet.remote.parcel import link_in, link_of
from kaizen.prose import bullets, fenced, first, listed, paragraphs, section, which_one
from kaizen.store.runs import run_ids
from kaizen.store.summary import summarise

_LISTED = 10


def push(args: Namespace) -> int:
    session = Session(args)
    remote = Remote(session.root, args.remote)
    with open_run(session.site(), session.select(*UNDER_WAY, lambda _run: True)) as run:
        behind, link = moving.push(run, remote), link_of(run)
        wake(run)
    text = paragraphs(
        f"Run {run.id} is on {remote.name}. In another clone, `kaizen pull --run {run.id}` takes it over.",
        f"These changed too, and stay here, being ignored or not the run's: {listed(behind)}" if behind else "",
    )
    output.result(args.json, {"run": run.id, "commit": link.commit, "paths": link.paths, "left": behind}, text)
    return output.OK


def pull(args: Namespace) -> int:
    session = Session(args)
    remote = Remote(session.root, args.remote)
    tips = remote.tips()
    prepare(session)
    site = session.site()
    here = tips.keys() & run_ids(site.home)
    wanted = [_named(args.run, tips, remote)] if args.run else _news(site, remote, tips, here)
    pulled, refused = {}, {}
    for run_id in wanted:
        try:
            pulled[run_id] = _pull(site, remote, run_id, tips[run_id], named=bool(args.run))
        except KaizenError as error:
            if len(wanted) == 1:
                raise
            refused[run_id] = str(error)
    text = paragraphs(*pulled.values(), *refused.values()) or f"{remote.name} has nothing newer for the runs here."
    others = [] if args.run else sorted(tips.keys() - here - set(wanted), reverse=True)
    text = paragraphs(text, section("Not here yet", bullets(first(_commands(others), _LISTED))))
    output.result(args.json, {"pulled": list(pulled), "refused": refused, "others": others}, text)
    return output.REFUSED if refused else output.OK


def _named(part: str, tips: Mapping[str, str], remote: Remote) -> str:
    found = [part] if part in tips else [run_id for run_id in tips if part.lower() in run_id.lower()]
    if not found:
        raise KaizenError(f"No run on {remote.name} has {part!r} in its id. `kaizen push` sends one there.")
    return _only(found)


def _only(found: list[str]) -> str:
    if len(found) > 1:
        raise KaizenError(which_one("runs", _commands(found)))
    return found[0]


def _commands(found: list[str]) -> list[str]:
    return [f"`kaizen pull --run {run_id}`" for run_id in found]


def _news(site: Site, remote: Remote, tips: Mapping[str, str], here: set[str]) -> list[str]:
    """The runs that are here and have moved. Where none is under way, the one that is not here yet."""
    if not tips:
        raise KaizenError(f"{remote.name} holds no run. `kaizen push` sends one there.")
    copies = [copy for run_id in sorted(here) if (copy := summarise(site.home, run_id))]
    moved = [copy.id for copy in copies if link_in(copy.header).commit != tips[copy.id]]
    others = {run_id: tip for run_id, tip in tips.items() if run_id not in here}
    if moved or not others or not all(copy.finished for copy in copies):
        return moved
    remote.fetch(others)
    found = [run_id for run_id, tip in others.items() if _under_way(remote, run_id, tip)]
    return [_only(found or list(others))] if found or not here else []


def _under_way(remote: Remote, run_id: str, tip: str) -> bool:
    try:
        return not remote.read(run_id, tip).state.closed
    except KaizenError:
        return False  # it stands in the way of no other, and says what is wrong when it is named


def _pull(site: Site, remote: Remote, run_id: str, tip: str, named: bool) -> str:
    temporal = ""
    if run_id in run_ids(site.home):
        try:
            with moving.opened(site, run_id) as old:
                temporal, run = link_of(old).temporal, moving.catch_up(old, remote)
                return f"Run {run_id} has nothing newer on {remote.name}." if run is old else _arrived(run, old)
        except moving.Diverged:
            if not named:
                raise
        name = moving.set_aside(site, run_id)
        output.aside(f"The copy that was here is now run {name}, with its work. `kaizen abort --run {name}` ends it.")
    with moving.receive(site, remote, run_id, tip, temporal) as run:
        return _arrived(run)


def _arrived(run: Run, old: Run | None = None) -> str:
    """With what would be run on this machine, since someone else may have approved it."""
    stage, awaiting, _ = run.position
    where = f"`{run.home.tree.relative_to(run.home.root)}`" if run.in_worktree else "this folder"
    lines = [f"Pulled run {run.id} ({f'awaiting {awaiting}' if awaiting else stage}). Its work is in {where}."]
    if old and old.home.tree != run.home.tree and (earlier := link_of(old).paths):
        aside = shlex.join(["git", "stash", "push", "--include-untracked", "--", *earlier])
        lines.append(f"Its earlier edits are still in this folder too: {listed(earlier)}. To put them away: `{aside}`")
    commands = [run.config.worktree.setup, *measuring.commands(run), *measuring.own_commands(run)]
    if (shown := fenced("\n".join(dict.fromkeys(filter(None, commands))))) and not link_of(run).temporal:
        approved = f"The approval is that of {run.state.approval.by}. " if run.state.approval else ""
        lines += [f"{approved}Nothing has been run here. Going on runs these on the pulled code, as you:", shown]
    follow = "run" if not run.state.closed else "land" if run.in_worktree else "show"
    return paragraphs(*lines, f"Next: `kaizen diff --run {run.id}`, then `kaizen {follow} --run {run.id}`")


def worker(args: Namespace) -> int:
    session = Session(args)
    if args.jobs < 1:
        raise UsageError("`--jobs` takes a number from 1 up.")
    if args.run or args.agent:
        raise UsageError("A worker takes any run, with the agent that the run or this clone's config names.")
    need_temporal()
    import asyncio

    from kaizen.fleet.temporal.attempt import sweep
    from kaizen.fleet.temporal.worker import serve

    remote = Remote(session.root, args.remote)
    remote.tips()  # now, and not at the cost of a run's attempts
    prepare(session)
    site = session.site()
    if not site.config.agent.build and agents.default_agent(site, session.pick) == agents.SELF:
        raise KaizenError(f"A worker needs an agent to start. Set `agent.default`. {agents.HOW_TO_GET_ONE}")
    sweep(site.home)
    asyncio.run(serve(remote, args.temporal, args.jobs, output.aside))
    output.result(args.json, {"status": "stopped"}, "Stopped. Any step that was under way goes to another worker.")
    return output.OK


def feed(args: Namespace) -> int:
    session = Session(args)
    need_temporal()
    from kaizen.fleet.temporal.client import Server
    from kaizen.fleet.temporal.feed import Feed

    def tell(event: Mapping[str, Any]) -> None:
        if event["event"] == "pulled":
            output.aside(f"{event['run']}  {event['position'][1] or event['position'][0]}")

    remote, server = Remote(session.root, "origin"), Server(session.root, args.temporal)
    prepare(session)
    site = session.site(tell)
    output.aside(f"Feeding the queue {server.queue}. `kaizen worker`, in any clone, takes its steps.")
    agent = args.agent and agents.known(site, args.agent)
    try:
        digest = Feed(site, remote, server, agent, args.lane).run(args.once, args.wait)
    except KeyboardInterrupt:
        output.fail("No longer watching. The workers carry on, and `kaizen pull` fetches their work.", args.json)
        return output.INTERRUPTED
    return conclude(digest, args.json)
