"""What `state.json` holds: the keys that every tool shares, and the engine's own record under one more."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from kaizen.artifacts.card import Card
from kaizen.artifacts.gate import GateLine
from kaizen.artifacts.review import Finding
from kaizen.engine.workflow import Asks, Material, Mode
from kaizen.evidence.checks import Result
from kaizen.evidence.risk import Level
from kaizen.store.header import FORMAT


class Header(BaseModel):
    model_config = ConfigDict(extra="allow")

    format: int = FORMAT
    id: str
    mode: Mode = "approve"
    runner: str = "full"
    agent: str = ""
    track: str = ""
    stage: str = ""
    awaiting: str | None = None
    iteration: int = 0
    updated: str = ""


class Edit(BaseModel):
    """The difference between two snapshots, and whose it is."""

    before: str
    after: str
    paths: list[str] = []  # the run's
    others: list[str] = []  # unattributed
    found: bool = False  # it was there already, and kaizen did not see it being made
    between: bool = False  # it came between two agents' work, so no report can claim it
    may_change: Material = "any"  # the leave of the step that made it

    @property
    def is_own(self) -> bool:
        """The run itself changed something here."""
        return bool(self.paths) and not self.found


class Head(NamedTuple):
    commit: str = ""
    branch: str = ""


StopKind = Asks | Literal["question", "changed", "unavailable"]


class Stop(BaseModel):
    """A decision that is awaited. A kind that no step asks can interrupt any step."""

    kind: StopKind
    reason: str
    since: str
    text: str = ""
    edit: Edit | None = None


class Pause(BaseModel):
    kind: str
    reason: str
    retry_at: float | None = None


class Call(BaseModel):
    """One answer of an agent, and what it cost. None is unknown."""

    agent: str
    step: str = ""
    model: str = ""
    fresh: bool = True  # it came from a context that did nothing else in this run
    seconds: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    usd: float | None = None

    @property
    def tokens(self) -> int | None:
        return None if self.input_tokens is None else self.input_tokens + (self.output_tokens or 0)


class Opened(BaseModel):
    """An agent step whose brief has gone out."""

    tree: str
    edited: list[str] = []  # as the host's events and earlier answers named them
    problems: list[str] = []
    refusals: int = 0
    answer: str = ""  # the log that holds the latest answer
    unread: bool = False  # that answer is saved, and not yet taken in
    idle: bool = False  # no agent has been at work since `tree`, so what has changed is someone else's
    lessons: list[str] = []
    steering: list[str] = []


class Approval(BaseModel):
    digest: str
    by: str
    checks: list[str]
    seen: bool  # a person was shown the plan's own commands


class Amendment(BaseModel):
    """A yes with changes, which stands if the amended plan has those changes and no others."""

    by: str
    note: str
    dropped: list[str]
    taken: list[str]
    checks: list[str]  # as they were shown


class GateResult(GateLine):
    measured: bool = False
    reviewed: bool = False  # it is the reviewer's word, and not the builder's
    claimed: str = ""  # what the builder said, where the runner found otherwise


Status = Literal["open", "fixed", "rejected", "backlog"]


class Entry(Finding):
    """A finding, and what became of it."""

    status: Status = "open"
    why: str = ""
    rule: str = ""  # for a fault that the runner measured: `rule:subject`
    theirs: bool = False  # it is about an unattributed path
    picked: bool = False  # a person asked for its fix

    @classmethod
    def of(cls, finding: Finding, number: int) -> "Entry":
        return cls.model_validate(finding.model_dump() | {"number": number})


class Unit(Card):
    number: int
    first_edit: int
    risk: float
    reason: str
    level: Level = "silent"
    status: Literal["open", "done", "discarded"] = "open"
    by: str = ""  # who passed it, where its risk needed a person
    commit: str = ""


class State(BaseModel):
    """The engine's record. A value that is still its default is not stored."""

    # Where the run stands
    step: str
    outcome: str = ""  # that led here
    counts: dict[str, int] = {}  # of the edges that have limits
    turn: int = 0  # goes up whenever the run moves, which makes earlier tickets stale
    stop: Stop | None = None
    pause: Pause | None = None
    opened: Opened | None = None
    feedback: list[str] = []  # for the next agent
    writing: bool = False  # it claims the working tree
    closed: bool = False  # it has ended, and nothing is left to do

    # How it was started
    title: str = ""
    agents: dict[str, str] = {}  # chosen with --agent: for a stage, or as `default`
    trust: str = ""  # this run's own, where it is not the config's
    lane: str = ""

    # The plan and its approval (decisions/approval.py)
    approval: Approval | None = None
    insist: str = ""  # why the approval must be asked even where it is otherwise skipped
    engaged: bool = False  # a person has replied to the plan, so only a person can approve it
    discussing: bool = False  # the planner may answer in words, and need not give a plan
    reply: str = ""  # those words
    answers: dict[str, str] = {}  # by open question
    amendment: Amendment | None = None
    dropped: list[str] = []  # work items
    taken: list[str] = []  # suggestions
    drift: Edit | None = None  # what changed during planning
    writable: list[str] = []  # the approved manifest, for the hooks, which cannot afford to read a plan

    # What the builder has said (steps/answers.py)
    built: str = ""  # the digest of the plan that was built
    report: str = ""  # the artifact of the latest writing step
    latest: str = ""  # the artifact of the latest answer
    trail: list[str] = []  # the artifacts that are notes for later steps
    claims: list[GateLine] = []
    reasons: dict[str, str] = {}  # by path
    message: str = ""  # for a commit
    left: list[str] = []  # undone
    deviations: list[str] = []  # from the plan

    # What has changed (changes.py)
    edits: list[Edit] = []
    diff: Edit | None = None  # all of them as one
    reported: int = 0  # how many of them a builder's report has accounted for
    checked: int = 0  # how many a check step has passed
    confirmed: int = 0  # how many the person has seen file by file
    committed: int = 0  # how many are in commits
    undone: Edit | None = None
    include: list[str] = []  # paths that snapshots hold even where they are ignored
    litter: list[str] = []  # the files that checks have left behind
    settled: str = ""  # the tree that checks and review speak of
    checkout: Head = Head()  # when that tree was settled, or a writing step began
    branch: str = ""  # on which the work began, and so the only one that it is committed to

    # What was measured (measuring.py, steps/checks.py)
    baseline: dict[str, Result] = {}  # by command
    results: dict[str, Result] = {}
    measured: str = ""  # the tree on which those results hold
    gate: list[GateResult] = []
    failures: dict[str, str] = {}  # by command or gate item
    last_failures: dict[str, str] = {}  # of the latest check step, by which the same failure twice is known
    red: list[str] = []  # the commands that had to fail first, and did
    tries: dict[str, list[bool]] = {}  # of the commands that this step repeats
    waived: list[str] = []  # commands and gate items
    waived_results: dict[str, Result] = {}

    # Units (units.py)
    units: list[Unit] = []
    tried: list[str] = []  # what was discarded since the last unit closed
    commit_units: bool = False

    # The review (findings.py)
    findings: list[Entry] = []
    asked: list[int] = []  # the findings of this round
    unverified: list[GateLine] = []  # what the reviewer could not pass, where no finding says so

    # The work map (tasking.py, workmap/)
    criteria: list[str] = []  # of its task, as they were when it began
    reads: list[str] = []
    softened: list[str] = []  # the criteria that its task has lost since the Keeper
    about: str = ""  # the run from which a retro learns
    kept: dict[str, str] = {}  # what became of each proposed file that the person kept
    verdict: str = ""  # the Keeper's
    gaps: list[str] = []

    # For the record
    digests: dict[str, str] = {}  # of artifacts as kaizen left them
    calls: list[Call] = []
    check_seconds: float = 0
    notes: list[str] = []  # for the report
