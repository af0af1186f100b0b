"""The board's server: a socket on loopback, the routes, and the guard before them."""

import socket
from contextlib import suppress
from pathlib import Path

import python_multipart  # noqa: F401  # Starlette would miss it only when the first form arrives
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from kaizen.board import actions, listing, pages
from kaizen.board.guard import Guard
from kaizen.board.rendering import STATIC, prepare
from kaizen.board.visit import Board, key_of
from kaizen.errors import KaizenError
from kaizen.store.home import Home

LOOPBACK = "127.0.0.1"


class Server:
    """It listens from the moment that it is made, so its address can be given out at once."""

    def __init__(self, root: Path, by: str, port: int) -> None:
        try:
            self._socket = socket.create_server((LOOPBACK, port))
        except OSError as error:
            raise KaizenError(
                f"Port {port} cannot be used: {error.strerror}. Name another, or leave --port out."
            ) from None
        # Or else each answer's body waits 40 ms behind its headers.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = self._socket.getsockname()[1]
        self._board = board = Board(root, by)
        self._app = Guard(_application(board), port, board.secret)
        self.address = f"http://{LOOPBACK}:{port}/{board.secret}/"
        self.invitation = f"http://{LOOPBACK}:{port}/{self._app.invitation}"

    def serve(self) -> None:
        prepare()  # while the browser starts
        with suppress(KaizenError, OSError):  # the page will say what is wrong
            listing.listed(Home(self._board.root))
        config = uvicorn.Config(
            self._app,
            log_level="error",
            access_log=False,  # every path holds the secret
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
        uvicorn.Server(config).run([self._socket])


def _application(board: Board) -> Starlette:
    def front(_: Request) -> Response:
        return RedirectResponse(f"/{board.secret}/{key_of(board.root)}/")

    routes = [
        Route("/", front),
        Mount("/static", StaticFiles(directory=STATIC)),
        *(Route(f"/{{project}}{path}", board.showing(page)) for path, page in pages.ROUTES.items()),
        *(Route(f"/{{project}}{path}", board.acting(act), methods=["POST"]) for path, act in actions.ROUTES.items()),
    ]
    return Starlette(routes=[Mount(f"/{board.secret}", routes=routes)])
