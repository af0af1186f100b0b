"""The config, checked. Its default values are in config.default.yml and nowhere else."""

import json
import re
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from kaizen.errors import KaizenError
from kaizen.resources import shipped
from kaizen.store import settings
from kaizen.store.layers import DEFAULTS, Layers, merge

MAX_MINUTES = 7 * 24 * 60
MAX_SHOWN = 60  # characters of a wrong value

_OWN_FILES = r"0[0-5]-.*|state\.json|events\.jsonl|config\.yml|installed\.json|memory\.md|spec(-\w+)?\.md|\.gitignore"
_ALLOWED = {
    "bool": "should be true or false",
    "int": "should be a whole number",
    "float": "should be a number",
    "list": "should be a list, such as [one, two]",
}


def _text(value: Any) -> str:
    """`[sleep, 5]` and the command `true` are text too."""
    if isinstance(value, bool | int | float):
        return json.dumps(value)
    if not isinstance(value, str):
        raise ValueError("should be text (put it in quotes if it holds a colon or a bracket)")
    if "\0" in value:
        raise ValueError("should hold no NUL character")
    return value


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def _filled(value: str) -> str:
    if not value.strip():
        raise ValueError("should not be blank")
    return value


def _one_or_more(value: Any) -> Any:
    return [value] if isinstance(value, str | bool) else value


def _program(value: Any) -> Any:
    if not isinstance(value, list) or not value or value[0] == "":
        words = value.split() if isinstance(value, str) and value.strip() else ["python3", "my_agent.py"]
        raise ValueError(f"should be a list of the program and its arguments, such as {_shown(words)}")
    return value


def _file_name(value: str) -> str:
    path = PureWindowsPath(value)  # knows both kinds of slash, and drives
    if path.anchor or not path.parts or ".." in path.parts:
        raise ValueError("should be the name of a file that stays inside its folder")
    if re.fullmatch(_OWN_FILES, path.parts[0].lower()):
        raise ValueError("should be a name that kaizen does not use for another file")
    return value


def _statuses(value: list[str]) -> list[str]:
    if "open" not in value:
        raise ValueError("should include open")
    return value


Text = Annotated[str, BeforeValidator(_text)]
Filled = Annotated[Text, AfterValidator(_filled)]
FileName = Annotated[Filled, AfterValidator(_file_name)]
Count = Annotated[int, Field(ge=0), BeforeValidator(_number)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False), BeforeValidator(_number)]
Minutes = Annotated[float, Field(gt=0, le=MAX_MINUTES, allow_inf_nan=False), BeforeValidator(_number)]


class _Group(BaseModel):
    # Deferred, each group's schema is built once, as a part of Config's, instead of twice.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Approvals(_Group):
    plan: bool
    review: bool
    each_file: bool


class PerStage(_Group):
    default: Text
    plan: Text
    build: Text
    review: Text


class Agent(PerStage):
    commands: dict[str, Annotated[list[Text], BeforeValidator(_program)]]
    timeout_minutes: Minutes
    idle_minutes: Minutes


class Checks(_Group):
    commands: Annotated[list[Filled], BeforeValidator(_one_or_more)]
    timeout_minutes: Minutes


class AutoFix(_Group):
    enabled: bool
    min_severity: Literal["critical", "high", "medium", "low"]
    max_iterations: Count


class Budget(_Group):
    tokens: Count
    usd: Amount
    minutes: Amount


class Track(_Group):
    default: Text


class Review(_Group):
    checks: list[Filled]
    track_checks: dict[str, list[Filled]]
    write_memory: bool
    memory_max_lines: Annotated[int, Field(ge=1), BeforeValidator(_number)]


class Backlog(_Group):
    enabled: bool
    file: FileName
    statuses: Annotated[list[Filled], AfterValidator(_statuses)]
    orphan_file: FileName


class State(_Group):
    dir: Filled
    keep_runs: Count


class Git(_Group):
    auto_commit: bool
    branch_before_implement: bool


class Worktree(_Group):
    setup: Text


class Work(_Group):
    land: bool
    push: bool
    claim_minutes: Minutes


class Hooks(_Group):
    exclude: Annotated[list[Filled], BeforeValidator(_one_or_more)]


class Config(_Group):
    mode: Literal["approve", "plan-only", "auto", "review-only"]
    trust: Literal["prudent", "balanced", "aggressive"]
    notify: Text
    approvals: Approvals
    agent: Agent
    model: PerStage
    checks: Checks
    auto_fix: AutoFix
    budget: Budget
    track: Track
    review: Review
    backlog: Backlog
    state: State
    git: Git
    worktree: Worktree
    work: Work
    hooks: Hooks


def load_config(root: Path, overrides: Mapping[str, object] = {}) -> tuple[Config, list[str]]:
    """The config and its warnings. An override is a dotted key; one whose value is None is not given."""
    defaults = str(shipped(DEFAULTS))
    stamp = settings.stamp(root, defaults)  # before reading, so that an edit meanwhile leaves the cache stale
    layers = merge(root, overrides)
    config = validate(layers)
    if all(value is None for value in overrides.values()):
        settings.remember(root, defaults, stamp, config.model_dump())
    return config, layers.warnings


def validate(layers: Layers) -> Config:
    try:
        return Config.model_validate(layers.data())
    except ValidationError as error:
        problems: dict[str, str] = {}
        for each in error.errors():
            key = ".".join(part for part in each["loc"] if isinstance(part, str))
            where = layers.settings[key].where(*(part for part in each["loc"] if isinstance(part, int)))
            problems.setdefault(key, f"{where}{key} is {_shown(each['input'])}, but {_allowed(each)}.")
        raise KaizenError("\n".join(problems.values())) from None


def _allowed(error: Mapping[str, Any]) -> str:
    return _ALLOWED.get(error["type"].partition("_")[0]) or re.sub("^(Input|Value error,) ", "", error["msg"])


def _shown(value: object) -> str:
    text = json.dumps(value, default=str)
    return text if len(text) <= MAX_SHOWN else f"{text[:MAX_SHOWN]}..."
