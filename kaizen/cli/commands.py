"""Every command and its arguments, as data. A command's code is imported only when it is the one that runs."""

from typing import Any, NamedTuple

Argument = tuple[str, dict[str, Any]]


class Command(NamedTuple):
    group: str
    usage: str
    summary: str
    handler: str  # module:function, under kaizen.cli
    arguments: tuple[Argument, ...]


class _Suggestions(tuple[str, ...]):
    """Choices that completion offers, and to which the parser holds nobody."""

    def __contains__(self, word: object) -> bool:
        return True


def _flag(name: str, help: str, **more: Any) -> Argument:
    return name, {"action": "store_true", "help": help, **more}


def _value(name: str, metavar: str, help: str, **more: Any) -> Argument:
    return name, {"metavar": metavar, "help": help, **more}


def _each(name: str, metavar: str, help: str, **more: Any) -> Argument:
    return _value(name, metavar, help, action="append", default=[], **more)


def _numbers(name: str, help: str) -> Argument:
    return _value(name, "N", help, type=int, action="extend", nargs="+", default=[])


def _action(*words: str) -> Argument:
    return _value("action", "|".join(words), f"by default, {words[0]}", nargs="?", choices=words, default=words[0])


COMMON = (
    _value("--run", "ID", "the run that is meant; a unique part of its id is enough"),
    _value("--agent", "NAME", "who does the work: a host, self, or a name under agent.commands"),
    _flag("--no-input", "never ask anything"),
    _flag("--json", "print one JSON object, and all else on stderr"),
    _flag("--verbose", "print the journal's events on stderr"),
)
_WAIT = _flag("--wait", "sit out a usage limit, and go on")
_TICKET = _value("--ticket", "TICKET", "from `next` or --json; refuse if the run has moved on since")
_GLOBAL = _flag("--global", "for all your projects", dest="user")
_LANE = _value("--lane", "NAME", "this lane only")
_REMOTE = _value("remote", "REMOTE", "a git remote; origin by default", nargs="?", default="origin")
_REASON = _value("text", "REASON", "why", nargs="*")
_REQUEST = _value("request", "REQUEST", "what you want, in your own words; - reads it from stdin", nargs="+")
_WORKTREE = _flag("--worktree", "work in a git worktree and on a branch of the run's own")
_HOW = (
    _value("--workflow", "NAME", "the steps to take; `kaizen workflow list` has the names"),
    _value(
        "--trust",
        "LEVEL",
        "how risky a unit may be before you are asked",
        choices=("prudent", "balanced", "aggressive"),
    ),
    _WORKTREE,
    _WAIT,
)
_DECIDING = (_flag("--no-run", "record the decision, and do not carry on"), _TICKET, _WAIT)

EVERYDAY = WORK, DECIDE, LOOK, SET_UP = "Work", "Decide", "Look", "Set up"
AGENTS, PROJECTS, FLEET, UPKEEP = "Agents", "Project", "Fleet", "More"

COMMANDS: dict[str, Command] = {}
ALIASES = {"install": "init"}


def _add(group: str, usage: str, summary: str, handler: str, *arguments: Argument) -> None:
    name, _, rest = usage.partition(" ")
    COMMANDS[name] = Command(group, rest, summary, handler, arguments)


_add(WORK, "start REQUEST", "plan it, ask you, build it, review it", "running:start", _REQUEST, *_HOW)
_add(
    WORK,
    "quick REQUEST",
    "a small change: one agent call, checks, your look",
    "running:start",
    _REQUEST,
    _WORKTREE,
    _WAIT,
)
_add(WORK, "plan REQUEST", "stop at the plan", "running:start", _REQUEST, *_HOW)
_add(WORK, "auto REQUEST", "go all the way without approvals", "running:start", _REQUEST, *_HOW)
_add(
    WORK,
    "review [TARGET]",
    "review paths, commits or the uncommitted work",
    "running:review",
    _value("targets", "TARGET", "paths, or a range such as main..HEAD", nargs="*"),
    _WAIT,
)
_add(WORK, "run", "carry a run on from where it stands", "running:resume", _WAIT)

_add(
    DECIDE,
    "approve",
    "say yes to what is awaited",
    "deciding:approve",
    _each("--answer", "N=ANSWER", "answer question N with an option's number or your words"),
    _flag("--recommended", "take the recommended option for every question that you have not answered"),
    _numbers("--drop", "leave out this work item, or undo this file"),
    _numbers("--take", "take this suggestion into the plan"),
    _flag("--commit", "commit each finished unit on the run's own branch"),
    _value("--note", "TEXT", "your reason, or a word for the builder", default=""),
    *_DECIDING,
)
_add(
    DECIDE,
    "reject REASON",
    "send the work back",
    "deciding:reject",
    _REASON,
    _flag("--kill", "abandon the run instead"),
    *_DECIDING,
)
_add(
    DECIDE,
    "fix N...",
    "fix these findings; the others go to the backlog",
    "deciding:fix",
    _value("numbers", "N", "a finding's number", nargs="+"),
    *_DECIDING,
)
_add(DECIDE, "undo", "take a run's edits back", "undo:undo", _flag("--redo", "put back what an undo took out"))

_add(LOOK, "status", "what waits on you, what runs and what is done", "status:status", _flag("--all", "every run"))
_add(
    LOOK,
    "show [FILE]",
    "a run's report, or one of its files",
    "show:show",
    _value(
        "file",
        "FILE",
        "request, plan, approval, build, review, backlog or a file's name; by default, the report",
        nargs="?",
    ),
    _value("--html", "PATH", "write the run's page as one file; by default, RUN-ID.html", nargs="?", const=""),
)
_add(LOOK, "diff", "what a run changed", "show:diff")
_add(
    LOOK,
    "board",
    "see and decide in the browser",
    "board:board",
    _value("--port", "N", "on 127.0.0.1; any free one by default", type=int, default=0),
    _flag("--no-open", "only print the address"),
)

_add(
    SET_UP,
    "init",
    "set this folder up, and your agents in it",
    "setup:init",
    _each("--host", "NAME", "install for this host; by default, for those that are found"),
    _flag("--hooks", "also install the hooks that stop a wrong action"),
    _flag("--mcp", "also register `kaizen mcp`"),
    _GLOBAL,
)
_add(
    SET_UP,
    "demo [FOLDER]",
    "a whole run on a sample, with no key and no agent",
    "demo:demo",
    _value("folder", "FOLDER", "a new folder for the sample", nargs="?"),
    _WAIT,
)

_add(
    UPKEEP,
    "ask TEXT",
    "put a question or a change to the planner",
    "deciding:ask",
    _value("text", "TEXT", "what you want to say", nargs="+"),
    *_DECIDING,
)
_add(UPKEEP, "abort", "abandon a run, and leave its edits where they are", "deciding:abort", _REASON)
_add(
    UPKEEP,
    "backlog [list|done|reject]",
    "what was left for later; close an item",
    "backlog:backlog",
    _value(
        "action",
        "list|done|reject",
        "by default, list; any word of backlog.statuses closes an item too",
        nargs="?",
        choices=_Suggestions(("list", "done", "reject")),
    ),
    _value("item", "ITEM", "its number, RUN#NUMBER, or some of its words", nargs="?"),
    _value("reason", "REASON", "why; a rejection needs one", nargs="*"),
)
_add(
    UPKEEP,
    "config [KEY [VALUE]]",
    "show or change settings",
    "setup:config",
    _value("key", "KEY", "such as auto_fix.min_severity", nargs="?"),
    _value("value", "VALUE", 'its new value; "" unsets it', nargs="?"),
    _GLOBAL,
)
_add(
    UPKEEP,
    "workflow [list|show|check]",
    "the workflows: list, draw or check them",
    "workflow:run",
    _action("list", "show", "check"),
    _value("name", "NAME", "a workflow", nargs="?"),
    _flag("--mermaid", "draw it as Mermaid"),
)
_add(UPKEEP, "doctor", "find what is wrong with the set-up, and the fix", "doctor:doctor")
_add(UPKEEP, "uninstall", "remove what init added, and keep the runs", "setup:uninstall", _GLOBAL)
_add(
    UPKEEP,
    "completion SHELL",
    "print the script that completes commands",
    "completion:completion",
    _value("shell", "SHELL", "bash, zsh or fish", choices=("bash", "zsh", "fish")),
)

_add(
    PROJECTS,
    "shape IDEA",
    "turn an idea into a project and its tasks",
    "shaping:shape",
    _value("request", "IDEA", "in your own words; - reads it from stdin", nargs="+"),
    _WAIT,
)
_add(
    PROJECTS,
    "keeper",
    "ask whether a fresh agent can begin from the files alone",
    "shaping:keeper",
    _value("--skip", "REASON", "go on without its verdict, on the record"),
    _WAIT,
)
_add(
    PROJECTS,
    "task [ACTION]",
    "list, add, start, block or reopen the project's tasks",
    "tasks:task",
    _action("list", "add", "next", "show", "start", "block", "reopen"),
    _value("words", "WORDS", "for add, the title; else a task's id, and for block and reopen a reason", nargs="*"),
    _each("--done-when", "TEXT", "add: a criterion that the run's gate will hold"),
    _each("--after", "ID", "add: a task that must be done first"),
    _value("--outcome", "TEXT", "add: what will be true", default=""),
    _each("--boundary", "TEXT", "add: what the task must not do"),
    _each("--reads", "PATH", "add: a file that it needs"),
    _each("--touches", "PATH", "add: a file, folder or glob that it changes"),
    _value("--from", "ITEM", "add: the backlog item that it takes up", dest="item"),
    *_HOW,
)
_add(
    PROJECTS,
    "context [TASK]",
    "what a fresh agent needs to know",
    "context:context",
    _value("task", "TASK", "a task's id; the next one by default", nargs="?"),
)
_add(
    PROJECTS,
    "lesson [list|show|match|check]",
    "what earlier runs have taught",
    "lessons:lesson",
    _action("list", "show", "match", "check"),
    _value("words", "WORDS", "for show, a lesson's name; for match, a request", nargs="*"),
    _each("--file", "PATH", "match: a file that is edited"),
    _value("--command", "TEXT", "match: a command that is run", dest="command_line", default=""),
    _value("--error", "TEXT", "match: failing output", default=""),
)
_add(PROJECTS, "retro", "draft lessons from a run whose checks passed", "shaping:retro", _WAIT)
_add(PROJECTS, "stats", "pass rates, rounds and cost, by agent and model", "stats:stats")
_add(
    PROJECTS,
    "eval [FOLDER]",
    "compare the bare agent, kaizen, and kaizen with lessons",
    "evaluate:evaluate",
    _value("folder", "FOLDER", "tasks with hidden checks; three are shipped", nargs="?"),
    _value("--repeats", "N", "tries of each task", type=int, default=1),
)

_add(
    FLEET,
    "work",
    "take the ready tasks, each in its own worktree",
    "work:work",
    _value("--jobs", "N", "how many at once", type=int, default=1),
    _flag("--once", "one slot, for cron or CI: do what is due, and end"),
    _value("--temporal", "ADDRESS", "hand the runs to the workers of this Temporal server"),
    _LANE,
    _WAIT,
)
_add(
    FLEET, "land", "bring a finished run's worktree onto its base", "landing:land", _flag("--all", "every finished run")
)
_add(
    FLEET,
    "steer TEXT",
    "leave a note for the next step",
    "steering:steer",
    _value("text", "TEXT", "your note", nargs="*"),
    _flag("--standing", "for every later step too"),
    _flag("--clear", "withdraw the notes that still stand"),
    _LANE,
)
_add(FLEET, "pause", "stop unattended work between steps", "steering:pause", _LANE)
_add(FLEET, "resume", "let unattended work go on", "steering:resume", _LANE)
_add(
    FLEET,
    "lane [list|check]",
    "the lanes; fail a commit that left its own",
    "lanes:lane",
    _action("list", "check"),
    _value("range", "RANGE", "check: commits, such as main..HEAD", nargs="?"),
    _LANE,
)
_add(FLEET, "push [REMOTE]", "send a run, with its work so far, to a git remote", "remote:push", _REMOTE)
_add(FLEET, "pull [REMOTE]", "take a run over from a git remote", "remote:pull", _REMOTE)
_add(
    FLEET,
    "worker",
    "run steps from a Temporal task queue",
    "remote:worker",
    _value("--temporal", "ADDRESS", "the Temporal server", default="localhost:7233"),
    _value("--jobs", "N", "how many steps at once", type=int, default=1),
    _REMOTE,
)

_add(AGENTS, "next", "print the brief that is due, or the decision that is awaited", "relaying:next_")
_add(
    AGENTS,
    "submit [FILE]",
    "from inside an agent: hand the answer in",
    "relaying:submit",
    _value("file", "FILE", "the answer; stdin by default", nargs="?", default="-"),
    _flag("--fresh", "it comes from a sub-agent that saw only the brief"),
    _TICKET,
)
_add(AGENTS, "mcp", "let an agent drive runs over MCP, on stdio", "serving:mcp")
_add(AGENTS, "prompts", "every instruction text that kaizen can send", "context:prompts")
