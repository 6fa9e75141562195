"""The routes, and the server."""

import asyncio
import json
import socket
import threading
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from types import FrameType
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from ..errors import InputError, TablebaseError
from ..game import protocols, registry
from ..game.interface import Game
from ..play.policy import Policy
from ..query import questions
from .guard import Guard
from .queries import Queries
from .served import ServedDatasets
from .view import view

LOOPBACK = "127.0.0.1"

_STATIC = Path(__file__).parent / "static"
# Windows may have other ideas, and a browser refuses a script of the wrong type.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_LONGEST_BODY = 100_000


def _json(content: Any, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")


def build(served: ServedDatasets, queries: Queries) -> Starlette:
    def datasets(request: Request) -> Response:
        return _json(served.listing())

    def named(request: Request) -> Response:
        found = questions.questions().values()
        return _json([{"name": q.name, "title": q.title, "sql": q.sql} for q in found])

    def probe(request: Request) -> Response:
        given = request.query_params
        with served.prober(served.holder(given.get("dataset", ""), given.get("board"))) as prober:
            return _json(asdict(prober.probe(given.get("board"), given.get("moves")).probe))

    def position(request: Request) -> Response:
        given = request.query_params
        board = given.get("board")
        moves = given.get("moves", "")
        picked = given.getlist("picked")
        values = given.get("values") != "no"
        policy = Policy.named(given.get("policy", "perfect"))
        dataset = served.holder(given.get("dataset", ""), board)
        with served.prober(dataset) as prober:
            return _json({"dataset": dataset, **view(prober, board, moves, picked, values, policy)})

    async def sql(request: Request) -> Response:
        dataset, text, style = await _query_of(request)
        paths = await run_in_threadpool(served.comparable, dataset)
        dropped = threading.Event()
        leaving = asyncio.ensure_future(request.receive())
        leaving.add_done_callback(lambda _: dropped.set())  # all that is left is a disconnect
        try:
            answer = await run_in_threadpool(queries.run, paths, text, style == "csv", dropped)
        finally:
            leaving.cancel()
        if style == "csv":
            return Response(answer["csv"].encode(errors="replace"), media_type="text/csv")
        return _json(answer)

    def failure(request: Request, error: Exception) -> Response:
        return _json({"error": str(error)}, 400 if isinstance(error, InputError) else 500)

    routes = [
        *map(_static, _STATIC.iterdir()),
        Route("/api/datasets", datasets),
        Route("/api/questions", named),
        Route("/api/probe", probe),
        Route("/api/view", position),
        Route("/api/sql", sql, methods=["POST"]),
        *_of_families(served),
    ]
    handlers = dict.fromkeys((TablebaseError, OSError), failure)
    return Starlette(routes=routes, middleware=[Middleware(Guard)], exception_handlers=handlers)


def _of_families(served: ServedDatasets) -> Iterator[Route]:
    """The routes that a game's own clients know from other servers."""

    def route(path: str, answer: protocols.Route, family: Game) -> Route:
        def endpoint(request: Request) -> Response:
            status, content = answer(request.query_params, served.look_up(family))
            return _json(content, status)

        return Route(path, endpoint)

    for family, own in registry.protocols():
        yield from (route(path, answer, family) for path, answer in own.routes.items())


def _static(path: Path) -> Route:
    address = "/" if path.name == "index.html" else f"/{path.name}"
    return Route(address, lambda request: FileResponse(path, media_type=_TYPES.get(path.suffix)))


async def _query_of(request: Request) -> list[str]:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _LONGEST_BODY:
            raise InputError(f"the query is over {_LONGEST_BODY:,} bytes. Use `tablebase sql`.")
    try:
        given = {"format": "json", **json.loads(body)}
        fields = [given[name] for name in ("dataset", "sql", "format")]
        if all(isinstance(field, str) for field in fields) and fields[2] in ("json", "csv"):
            return fields
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    raise InputError('send JSON such as {"dataset": "NAME", "sql": "FROM datasets"}.')


def listen(port: int) -> socket.socket:
    """Raises OSError if the port is taken."""
    listener = socket.create_server((LOOPBACK, port))
    # Asyncio sets this only on sockets of its own; without it, each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(served: ServedDatasets, queries: Queries, listener: socket.socket) -> None:
    """Until Ctrl-C."""

    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            queries.closing.set()
            super().handle_exit(sig, frame)

    config = uvicorn.Config(
        build(served, queries), log_level="error", lifespan="off", ws="none", proxy_headers=False
    )
    Server(config).run([listener])
