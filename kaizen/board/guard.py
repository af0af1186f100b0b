"""Only the board's user gets in.

The secret opens every path. A cookie would not do: browsers send those to every port of 127.0.0.1.
"""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 16 << 20

_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "referrer-policy": "same-origin",  # with `no-referrer`, our own forms would send `Origin: null`
    "x-content-type-options": "nosniff",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}
_NO_SECRET = "This is not the board's address. Use the whole one that `kaizen board` printed; it is new at each start."


class Guard:
    def __init__(self, app: ASGIApp, port: int, secret: str) -> None:
        self._app, self._secret = app, secret
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
        # Other users can read a browser's command line, so it gets an address that works once.
        self.invitation = secrets.token_urlsafe()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._own_answer(scope) or self._app)(scope, receive, send_with_policy)

    def _own_answer(self, scope: Scope) -> Response | None:
        headers, key = Headers(scope=scope), scope["path"][1:].partition("/")[0].encode(errors="replace")
        if headers.get("host") not in self._hosts:
            return PlainTextResponse("The board answers only as 127.0.0.1 or localhost, on its own port.", 403)
        if headers.get("origin") not in (None, f"http://{headers['host']}"):
            return PlainTextResponse("The board takes no request from another site.", 403)
        if self.invitation and secrets.compare_digest(key, self.invitation.encode()):
            self.invitation = ""
            return RedirectResponse(f"/{self._secret}/")
        if not secrets.compare_digest(key, self._secret.encode()):
            return PlainTextResponse(_NO_SECRET, 403)
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY:
            return PlainTextResponse(f"A form states its length, which is {MAX_BODY >> 20} MB at most.", 413)
        return None
