"""A workflow: its steps, and where each outcome leads. The engine knows kinds of step, never a step's name."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, ValidationError, model_validator

from kaizen.errors import KaizenError
from kaizen.store import yamlfile
from kaizen.workflows.compiler import compile_workflow

DONE, ABANDONED = "done", "abandoned"

Mode = Literal["approve", "auto", "plan-only", "review-only"]
Stage = Literal["plan", "build", "review"]
Asks = Literal["plan", "each_file", "failing", "findings", "final", "gate", "risk", "unit", "limit", "keep"]
Material = Literal["any", "tests", "code", "docs"]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Edge(_Part):
    to: str
    max: NonNegativeInt | str | None = None  # how often it may be taken: a number, or the key of a setting
    otherwise: str | None = Field(None, alias="else")
    round: bool = False  # it begins a fix round, and all such edges share one count
    unit: bool = False  # likewise for a unit

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, written: Any) -> Any:
        return {"to": written} if isinstance(written, str) else written


class _Step(_Part):
    stage: Stage
    next: dict[str, Edge]


class AgentStep(_Step):
    kind: Literal["agent"]
    access: Literal["read", "write"]
    prompt: str = ""  # a stage's file in spec/, read when the brief is made
    text: str = ""  # the step's own instructions
    answer: Literal["plan", "report", "review", "recheck", "card", "note", "project", "lessons", "verdict"]
    artifact: str  # NN stands for the round, and UU for the unit
    may_change: Material = "any"

    @property
    def judges(self) -> bool:
        return self.answer in ("review", "recheck")

    @property
    def outcomes(self) -> list[str]:
        """Those that the agent states. The runner finds the others itself."""
        return [outcome for outcome in self.next if outcome not in ("empty", "stale")]

    @property
    def cold(self) -> bool:
        """It gets the project's files, and nothing that the run or a person has said."""
        return self.answer == "verdict"

    def artifact_in(self, round_: int, unit: int = 0) -> str:
        return self.artifact.replace("NN", f"{round_:02}").replace("UU", f"{unit:02}")


class CheckStep(_Step):
    kind: Literal["check"]
    baseline: bool = False  # it measures the tree before the run's edits
    # pass: nothing newly fails. green: nothing fails at all. fail: something newly does. flaky: it does now and then.
    expect: Literal["any", "pass", "green", "fail", "flaky"]
    uses: Literal["all", "checks", "gate", "own"] = "all"
    commands: dict[str, str] = {}  # its own, each under a glob that has to match a file of the project
    repeat: PositiveInt = 1


class DecisionStep(_Step):
    kind: Literal["decision"]
    asks: Asks
    when: str | None = None  # the key of a setting that must be on


Step = AgentStep | CheckStep | DecisionStep


class Workflow(_Part):
    name: str
    description: str = ""
    category: str = ""
    rules: list[str] = []  # for every brief
    contracts: list[str] = []
    ignore_deletions: list[str] = []
    weights: dict[str, float] = {}
    start: str
    starts: dict[Mode, str] = {}
    steps: dict[str, Annotated[Step, Field(discriminator="kind")]]

    def first(self, mode: Mode) -> str:
        return self.starts.get(mode, self.start)

    def answering(self, answer: str) -> AgentStep | None:
        """The first step that gives this kind of answer."""
        return next((s for s in self.steps.values() if isinstance(s, AgentStep) and s.answer == answer), None)

    def agent_steps(self, in_round: bool) -> dict[str, AgentStep]:
        """Those of a fix round, or the others."""
        return {n: s for n, s in self.steps.items() if isinstance(s, AgentStep) and ("NN" in s.artifact) == in_round}

    @property
    def approval(self) -> str | None:
        """The step at which the plan is approved."""
        asking = (name for name, step in self.steps.items() if isinstance(step, DecisionStep) and step.asks == "plan")
        return next(asking, None)


def compiled(root: Path, name: str = "default") -> Workflow:
    """The project's workflow of that name, or else the user's, or else the shipped one."""
    return Workflow.model_validate(compile_workflow(root, name))


def dump_workflow(workflow: Workflow) -> str:
    """The copy that a run keeps, so that no later edit or upgrade changes it under way."""
    data = workflow.model_dump(by_alias=True, exclude_defaults=True)
    return yaml.dump(
        data, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper), sort_keys=False, default_flow_style=None, width=120
    )


def load_workflow(path: Path) -> Workflow:
    file = yamlfile.load(path)
    try:
        workflow = Workflow.model_validate(file.data)
    except ValidationError as error:
        first = error.errors()[0]
        where = [part for n, part in enumerate(first["loc"]) if n != 2]  # the third is the step's kind, not a key
        raise KaizenError(f"{path}:{file.line(where)}: {'.'.join(map(str, where))}: {first['msg']}.") from None
    for keys, problem in _dead_ends(workflow):
        raise KaizenError(f"{path}:{file.line(keys)}: {problem}")
    return workflow


def _dead_ends(workflow: Workflow) -> Iterator[tuple[list[str], str]]:
    """Each as the keys that lead to it, and what is wrong."""
    for key, name in (("start", workflow.start), *(("starts", name) for name in workflow.starts.values())):
        if name not in workflow.steps:
            yield [key], f"it starts at {name!r}, which is no step. Name one that is."
    for name, step in workflow.steps.items():
        if name in (DONE, ABANDONED):
            yield ["steps", name], f"{name!r} is how a run ends. Give the step another name."
        for outcome, edge in step.next.items():
            for target in filter(None, (edge.to, edge.otherwise)):
                if target not in (*workflow.steps, DONE, ABANDONED):
                    problem = f"{name} leads to {target!r}, which is no step. Name one that is."
                    yield ["steps", name, "next", outcome], problem
