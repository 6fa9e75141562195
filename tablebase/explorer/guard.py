"""Keeps other web sites out. Any page that the user visits can send requests to loopback."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, since a tunnel may change it. A name that an attacker points here is refused.
_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?")
_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = JSONResponse({"error": "the explorer answers only its own page."}, 403)
        await (self._app if _is_ours(scope) else refusal)(scope, receive, send_guarded)


def _is_ours(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    host = ",".join(headers.getlist("host")).lower()
    # A link from elsewhere may open the page, but may ask for nothing else.
    foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    return (
        bool(_HOST.fullmatch(host))
        and all(origin == f"http://{host}" for origin in headers.getlist("origin"))
        and not (foreign and scope["path"] != "/")
    )
