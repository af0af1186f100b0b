"""Every command and its arguments, as data. A command's code is imported only when it is the one that runs."""

from typing import Any, NamedTuple

Argument = tuple[str, dict[str, Any]]


class Command(NamedTuple):
    group: str
    usage: str
    summary: str
    handler: str  # module:function, under kaizen.cli
    arguments: tuple[Argument, ...] = ()


def _flag(name: str, help: str) -> Argument:
    return name, {"action": "store_true", "help": help}


def _value(name: str, metavar: str, help: str, **more: Any) -> Argument:
    return name, {"metavar": metavar, "help": help, **more}


def _numbers(name: str, help: str) -> Argument:
    return _value(name, "N", help, type=int, action="extend", nargs="+", default=[])


COMMON = (
    _value("--run", "ID", "the run that is meant; a unique part of its id is enough"),
    _value("--agent", "NAME", "who does the work: a host, self, or a name under agent.commands"),
    _flag("--no-input", "never ask anything"),
    _flag("--json", "print one JSON object, and all else on stderr"),
    _flag("--verbose", "print the journal's events on stderr"),
)
_REQUEST = _value("request", "REQUEST", "what you want, in your own words; - reads it from stdin", nargs="+")
_WAIT = _flag("--wait", "sit out a usage limit, and go on")
_TICKET = _value("--ticket", "TICKET", "refuse if this is no longer what the run is asking")
_DECIDING = (_flag("--no-run", "record the decision, and do not carry on"), _TICKET, _WAIT)
_APPROVE = (
    _value(
        "--answer", "N=ANSWER", "answer question N with an option's number or your words", action="append", default=[]
    ),
    _flag("--recommended", "take the recommended option for every question that you have not answered"),
    _numbers("--drop", "leave out this work item, or undo this file"),
    _numbers("--take", "take this suggestion into the plan"),
    _value("--note", "TEXT", "your reason, or a word for the builder", default=""),
)
_REASON = _value("text", "REASON", "why", nargs="*")

WORK, DECIDE, LOOK, AGENT, SET_UP = "Work", "Decide", "Look", "Agents", "Set up"

COMMANDS = {
    "start": Command(WORK, "REQUEST", "plan it, ask you, build it, review it", "running:start", (_REQUEST, _WAIT)),
    "plan": Command(WORK, "REQUEST", "stop at the plan", "running:start", (_REQUEST, _WAIT)),
    "auto": Command(WORK, "REQUEST", "go all the way without approvals", "running:start", (_REQUEST, _WAIT)),
    "review": Command(
        WORK,
        "[TARGET]",
        "review paths, commits or the uncommitted work",
        "running:review",
        (_value("targets", "TARGET", "paths, or a range such as main..HEAD", nargs="*"), _WAIT),
    ),
    "run": Command(WORK, "", "carry a run on from where it stands", "running:resume", (_WAIT,)),
    "approve": Command(DECIDE, "", "say yes to what is awaited", "deciding:approve", (*_APPROVE, *_DECIDING)),
    "reject": Command(
        DECIDE,
        "REASON",
        "send the work back",
        "deciding:reject",
        (_REASON, _flag("--kill", "abandon the run instead"), *_DECIDING),
    ),
    "ask": Command(
        DECIDE,
        "TEXT",
        "put a question or a change to the planner",
        "deciding:ask",
        (_value("text", "TEXT", "what you want to say", nargs="+"), *_DECIDING),
    ),
    "fix": Command(
        DECIDE,
        "N...",
        "fix these findings; the others go to the backlog",
        "deciding:fix",
        (_value("numbers", "N", "a finding's number", nargs="+"), *_DECIDING),
    ),
    "abort": Command(DECIDE, "", "abandon a run", "deciding:abort", (_REASON,)),
    "undo": Command(
        DECIDE, "", "take a run's edits back", "undo:undo", (_flag("--redo", "put back what an undo took out"),)
    ),
    "status": Command(
        LOOK, "", "what waits on you, what runs and what is done", "status:status", (_flag("--all", "every run"),)
    ),
    "show": Command(
        LOOK,
        "[FILE]",
        "a run's report, or one of its files",
        "show:show",
        (_value("file", "FILE", "request, plan, approval, build or review", nargs="?"),),
    ),
    "diff": Command(LOOK, "", "what a run changed", "show:diff"),
    "backlog": Command(
        LOOK,
        "[done|reject]",
        "what was left for later; close an item",
        "backlog:backlog",
        (
            _value("action", "done|reject", "close an item", nargs="?"),
            _value("item", "ITEM", "its number, RUN#NUMBER, or some of its words", nargs="?"),
            _value("reason", "REASON", "why; a rejection needs one", nargs="*"),
        ),
    ),
    "next": Command(AGENT, "", "from inside an agent: the brief that is due", "relaying:next_"),
    "submit": Command(
        AGENT,
        "[FILE]",
        "from inside an agent: hand the answer in",
        "relaying:submit",
        (
            _value("file", "FILE", "the answer; stdin by default", nargs="?", default="-"),
            _flag("--fresh", "it comes from a sub-agent that saw only the brief"),
            _TICKET,
        ),
    ),
    "init": Command(SET_UP, "", "set this folder up", "setup:init"),
    "config": Command(
        SET_UP,
        "[KEY [VALUE]]",
        "show or change settings",
        "setup:config",
        (
            _value("key", "KEY", "such as auto_fix.min_severity", nargs="?"),
            _value("value", "VALUE", "its new value", nargs="?"),
            ("--global", {"action": "store_true", "dest": "user", "help": "change it for all your projects"}),
        ),
    ),
    "demo": Command(
        SET_UP,
        "[FOLDER]",
        "a whole run on a sample, with no key and no agent",
        "demo:demo",
        (_value("folder", "FOLDER", "a new folder for the sample", nargs="?"), _WAIT),
    ),
}
ALIASES = {"install": "init"}
