"""Templates, and the ways in which foreign text gets into one. Whatever is not made here is escaped and redacted."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from kaizen.evidence.credentials import redact
from kaizen.prose import ago, dollars, duration

STATIC = Path(__file__).with_name("static")
MAX_MARKDOWN = 300_000  # characters; more is shown as it was written
_SHORT = 12  # characters; no credential is, and a long diff has thousands of such values

# These are invisible, or can make a line read as another.
_HIDDEN = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
_SIGNS = {"+": "added", "-": "removed", "@": "hunk"}


def render(template: str, **shown: object) -> bytes:
    page = _templates().get_template(template).render(shown)
    return re.sub(_HIDDEN, lambda found: f"[U+{ord(found[0]):04X}]", page).encode()


def prepare() -> None:
    """Does now what the first page would otherwise wait for."""
    for name in _templates().list_templates():
        _templates().get_template(name)
    markdown("Ready")


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        finalize=_without_credentials,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (markdown, inline, sentence, ago, clock, duration, dollars)
    templates.filters |= {each.__name__: each for each in filters}
    return templates


def _without_credentials(value: object) -> object:
    return redact(value) if type(value) is str and len(value) > _SHORT else value


@cache
def _parser() -> MarkdownIt:
    """No HTML and no image. No link definition or entity either, with which text could hide from the reader."""
    parser = MarkdownIt("js-default", {"breaks": True, "highlight": _fenced})
    parser.disable(["image", "reference", "entity"])
    parser.validateLink = lambda url: url.lower().startswith(("http://", "https://"))  # type: ignore[method-assign]
    return parser


def _fenced(code: str, language: str, _attributes: str) -> str:
    if language != "diff":
        return ""
    line = Markup('<span class="line {}">{}\n</span>')
    return "".join(line.format(_SIGNS.get(each[:1], ""), each) for each in code.removesuffix("\n").split("\n"))


def markdown(text: str) -> Markup:
    if len(text) > MAX_MARKDOWN:
        return Markup("<pre>{}</pre>").format(redact(text))
    tokens = _parser().parse(redact(text))
    for token in tokens:
        if token.type.startswith("heading_"):  # below the page's own
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
        token.attrs.pop("style", None)  # a table's alignment, which the policy would refuse
    return _html(tokens)


def inline(text: str) -> Markup:
    return _html(_parser().parseInline(redact(text)))


def _html(tokens: Sequence[Token]) -> Markup:
    return Markup(_parser().renderer.render(tokens, _parser().options, {}))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def clock(stamp: Any) -> str:
    try:
        moment = datetime.fromisoformat(stamp).astimezone()
    except (TypeError, ValueError, OverflowError):
        return ""
    return f"{moment:%d %b %H:%M}"
