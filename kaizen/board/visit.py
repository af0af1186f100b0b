"""One request: the project that it is about, and how its answer or its refusal is made."""

import hashlib
import os
import secrets
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from markupsafe import Markup
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from kaizen.board import listing
from kaizen.board.guard import MAX_BODY
from kaizen.board.rendering import render
from kaizen.errors import KaizenError
from kaizen.store import projects
from kaizen.store.home import Home
from kaizen.store.summary import Summary

PAGE_SIZE = 30

Row = TypeVar("Row")
Page = Callable[["Visit"], tuple[str, Mapping[str, Any]]]  # gives a template, and what it shows
Action = Callable[["Visit", FormData], str]  # gives the address to go to


class Missing(KaizenError):
    """The address names nothing that is there."""


def key_of(root: Path) -> str:
    """Stands for a project in an address, so that no address can name a folder."""
    return hashlib.sha256(os.fsencode(root)).hexdigest()[:10]


@dataclass(frozen=True)
class Board:
    root: Path
    by: str
    secret: str = field(default_factory=lambda: secrets.token_urlsafe(24))

    def showing(self, page: Page) -> Callable[[Request], Response]:
        def show(visit: Visit) -> Response:
            pulse = listing.pulse(visit.home, visit.listed, visit.followed)  # first, so that no change can slip by
            if visit.request.headers.get("if-none-match") == pulse:
                return Response(status_code=304)
            template, shown = page(visit)
            waiting = sum(run.condition == "waiting" for run in visit.runs)
            return HTMLResponse(render(template, visit=visit, pulse=pulse, waiting=waiting, **shown))

        return lambda request: Visit(self, request).answer(show)

    def acting(self, action: Action) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            async with request.form(max_files=0, max_fields=100_000, max_part_size=MAX_BODY) as form:
                answer = Visit(self, request).answer
                return await run_in_threadpool(answer, lambda visit: RedirectResponse(action(visit, form), 303))

        return endpoint


class Visit:
    def __init__(self, board: Board, request: Request) -> None:
        self.request, self.by, self.top = request, board.by, f"/{board.secret}"
        self.projects = {key_of(root): root for root in sorted({board.root, *projects.known()})}
        self._asked: str = request.path_params["project"]
        self.key = self._asked if self._asked in self.projects else key_of(board.root)
        self.root = self.projects[self.key]

    def answer(self, respond: Callable[["Visit"], Response]) -> Response:
        try:
            if self._asked != self.key:
                raise Missing("That project is not set up any more. `kaizen init` in its folder brings it back.")
            return respond(self)
        except (KaizenError, OSError) as error:
            page = render("refused.html", visit=self, reason=str(error))
            return HTMLResponse(page, 404 if isinstance(error, Missing) else 409)

    @cached_property
    def home(self) -> Home:
        return Home(self.root)

    @cached_property
    def listed(self) -> listing.Listing:
        return listing.listed(self.home)

    @property
    def runs(self) -> list[Summary]:
        return self.listed.runs

    @property
    def run(self) -> Summary:
        """The one that the address names. An id is looked up among the runs, and never becomes a path."""
        wanted = self.request.path_params["run"]
        if run := next((run for run in self.runs if run.id == wanted), None):
            return run
        raise Missing("There is no such run. It may have been pruned: `state.keep_runs` says how many are kept.")

    @property
    def followed(self) -> str:
        """The run whose output the page shows, if it shows any."""
        return "" if "tab" in self.request.path_params else str(self.request.path_params.get("run", ""))

    def url(self, *parts: str, **query: object) -> Markup:
        path = "/".join(quote(os.fsencode(part), safe="") for part in parts)
        asked = urlencode({name: value for name, value in query.items() if value})
        return Markup.escape(f"{self.top}/{self.key}/{path}?{asked}".removesuffix("?"))

    def paged(self, rows: Sequence[Row]) -> tuple[Sequence[Row], int]:
        """Those of the page that was asked for, and the number of the next page if there is one."""
        asked = self.request.query_params.get("page", "")[:9]
        page = max(int(asked), 1) if asked.isdecimal() else 1
        return rows[(page - 1) * PAGE_SIZE : page * PAGE_SIZE], page + 1 if len(rows) > page * PAGE_SIZE else 0
