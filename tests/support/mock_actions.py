"""What a scripted model can do in one turn."""

from dataclasses import dataclass, field


@dataclass
class Read:
    path: str


@dataclass
class Write:
    path: str
    content: str  # patches end every line, the last one too


@dataclass
class Shell:
    command: str


@dataclass
class Tool:
    """Any tool, by the name that one host gives it."""

    name: str
    arguments: dict | str  # text for a free-form tool


@dataclass
class Say:
    text: str


@dataclass
class HttpError:
    status: int
    error: dict = field(default_factory=dict)  # added to the body's `error` object
    headers: dict = field(default_factory=dict)
