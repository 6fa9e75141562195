"""The routes, and the server."""

import asyncio
import json
import re
import socket
import threading
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from types import FrameType
from typing import Any, Literal
from urllib.parse import quote

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from .. import limits, words
from ..errors import InputError, TablebaseError
from ..game import protocols, registry
from ..game.interface import Game
from ..play.policy import Policy
from ..query import questions
from ..store.dataset import StoredDataset
from . import about
from .guard import Guard
from .opening import opened
from .queries import Queries
from .served import ServedDatasets
from .view import Wish, view

LOOPBACK = "127.0.0.1"

_STATIC = Path(__file__).parent / "static"
# Windows may have other ideas, and a browser refuses a script of the wrong type.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_LONGEST_QUERY = 100_000


def _json(content: Any, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")


def build(served: ServedDatasets, queries: Queries) -> Starlette:
    def datasets(request: Request) -> Response:
        return _json(served.listing())

    def named(request: Request) -> Response:
        return _json(list(map(_question, questions.questions().values())))

    def picture(request: Request) -> Response:
        folder = served.folder(request.query_params.get("dataset", ""))
        return Response(about.picture(folder), media_type=_TYPES[".svg"])

    def columns(request: Request) -> Response:
        paths = served.query(request.query_params.get("dataset", ""), "", False, {}).paths
        return _json(about.views([StoredDataset.open(Path(path)) for path in paths]))

    def probe(request: Request) -> Response:
        given = request.query_params
        with served.prober(served.holder(given.get("dataset", ""), given.get("board"))) as prober:
            return _json(asdict(prober.probe(given.get("board"), given.get("moves")).probe))

    def position(request: Request) -> Response:
        wish = _wish_of(request.query_params)
        dataset = served.holder(request.query_params.get("dataset", ""), wish.board)
        with served.prober(dataset) as prober:
            return _json({"dataset": dataset, **view(prober, wish)})

    async def open_text(request: Request) -> Response:
        given = request.query_params
        advice = "Use `tablebase label`."
        content = await _body(request, limits.WHOLE_FILE_BYTES, "the file", advice)
        number = int(_number(given, "game", "[0-9]{1,9}")) if given.get("game") else None
        place = given.get("dataset", ""), content, words.echo(given.get("name") or "the text")
        return _json(await run_in_threadpool(opened, served, *place, number))

    async def sql(request: Request) -> Response:
        query = await run_in_threadpool(served.query, *await _query_of(request))
        dropped = threading.Event()
        leaving = asyncio.ensure_future(request.receive())
        leaving.add_done_callback(lambda _: dropped.set())  # all that is left is a disconnect
        try:
            answer, csv = await run_in_threadpool(queries.run, query, dropped)
        finally:
            leaving.cancel()
        if not query.is_csv:
            return _json(answer)
        notes = quote(" ".join(answer["notes"]))
        return Response(csv, media_type="text/csv", headers={"x-notes": notes})

    def failure(request: Request, error: Exception) -> Response:
        return _json({"error": str(error)}, 400 if isinstance(error, InputError) else 500)

    routes = [
        *map(_static, _STATIC.iterdir()),
        Route("/api/datasets", datasets),
        Route("/api/questions", named),
        Route("/api/probe", probe),
        Route("/api/view", position),
        Route("/api/picture", picture),
        Route("/api/columns", columns),
        Route("/api/open", open_text, methods=["POST"]),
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


def _question(question: questions.Question) -> dict[str, Any]:
    parameters = zip(question.parameters.items(), question.meanings, strict=True)
    return {
        **{name: getattr(question, name) for name in ("name", "title", "note", "sql")},
        "parameters": [
            {"name": name, "takes": takes, "meaning": meaning}
            for (name, takes), meaning in parameters
        ],
    }


def _number(given: QueryParams, name: str, pattern: str) -> str:
    if not re.fullmatch(pattern, text := given.get(name) or "0"):
        raise InputError(f"{name} takes a number, not '{words.echo(text)}'.")
    return text


def _wish_of(given: QueryParams) -> Wish:
    return Wish(
        board=given.get("board"),
        moves=given.get("moves", ""),
        picked=given.getlist("picked"),
        values=given.get("values") != "no",
        policy=Policy.named(given.get("policy", "perfect")),
        side={"0": 0, "1": 1}.get(given.get("side", "")),
        record=given.get("record", ""),
        skipped=int(_number(given, "skipped", "[0-9]{1,9}")),
        komi=float(_number(given, "komi", r"-?[0-9]{1,9}(\.[0-9]{1,20})?")),
    )


async def _body(request: Request, limit: int, what: str, advice: str) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise InputError(f"{what} is over {limit:,} bytes. {advice}")
    return bytes(body)


class _Asked(msgspec.Struct):
    dataset: str
    sql: str
    format: Literal["json", "csv"] = "json"
    params: dict[str, str | int] = {}


async def _query_of(request: Request) -> tuple[str, str, bool, dict[str, str]]:
    body = await _body(request, _LONGEST_QUERY, "the query", "Use `tablebase sql`.")
    try:
        asked = msgspec.json.decode(body, type=_Asked)
    except (msgspec.DecodeError, ValueError, RecursionError):
        raise InputError('send JSON such as {"dataset": "NAME", "sql": "FROM datasets"}.') from None
    parameters = {name: str(value) for name, value in asked.params.items()}
    return asked.dataset, asked.sql, asked.format == "csv", parameters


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
