"""Running the prover's methods: on every core, within the time, and with work that can resume."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np

from .. import progress
from ..errors import UnfinishedError
from ..jit.pointers import WORD, address_of
from ..machine import deep_stacks
from .compiled_game import Claim, CompiledGame
from .cyclic_search import MARK_BYTES
from .endgames import EndgameTables
from .search_rules import Method
from .searcher import LookUp, Searcher
from .transposition import TranspositionTable

Task = TypeVar("Task")
Result = TypeVar("Result")

OUT_OF_TIME = "the time ran out"

_MAX_MARKS = 1 << 25
_TICK = 0.05
_SAVE_SECONDS = 180.0


class Search:
    """Use it in `with`. The caller's thread only waits, and so hears Ctrl-C."""

    def __init__(
        self,
        compiled: CompiledGame,
        endgames: EndgameTables,
        threads: int,
        memory: int,
        seconds: float | None = None,
    ) -> None:
        """`memory` is for the transposition table, and for each thread's marks."""
        self.compiled = compiled
        self.endgames = endgames
        self.threads = threads
        cyclic = compiled.method is Method.CYCLIC
        marks = 0
        if cyclic:
            room = memory // (2 * threads * (MARK_BYTES + 2 * WORD))
            positions = sum(compiled.game.estimate_size(sample=False).positions)
            marks = min(room, 16 * positions, _MAX_MARKS)
        self.transpositions = TranspositionTable(memory // 2 if cyclic else memory)
        self._searchers = [Searcher(compiled, endgames, marks) for _ in range(threads)]
        self._idle = self._searchers.copy()
        self._stack = ExitStack()
        self._peers = np.array([own.context.path for own in self._searchers], np.int64)
        self._set("peers", address_of(self._peers))
        self._seconds = seconds
        self._shown = self._elsewhere = 0
        self.save: Callable[[], None] = lambda: None
        """Called every few minutes."""
        self.advance: progress.Advance | None = None
        """Told of the positions searched, in place of a bar of its own."""

    def __enter__(self) -> Self:
        """It may be entered again, and then remembers what it has found."""
        self._set("halt", 0)
        self._set("transpositions", self.transpositions.address)
        self.began = self._saved = time.monotonic()
        self._stack.enter_context(deep_stacks())
        self._pool = self._stack.enter_context(ThreadPoolExecutor(self.threads))
        bar = progress.bar("Searching", None, " positions")
        self._advance = self.advance or self._stack.enter_context(bar)
        return self

    def __exit__(self, *exception: object) -> None:
        self.halt()
        self._stack.close()

    def halt(self) -> None:
        """End every task."""
        self._set("halt", 1)
        self._pool.shutdown(cancel_futures=True)

    @property
    def nodes(self) -> int:
        return self._elsewhere + sum(own.context.nodes for own in self._searchers)

    def consult(self, book: LookUp) -> None:
        """For `solve` and `securing`, which search only what it lacks."""
        for searcher in self._searchers:
            searcher.book = book

    def count(self, nodes: int) -> None:
        """Of positions that other machines have searched."""
        self._elsewhere += nodes

    @property
    def seconds_left(self) -> float | None:
        return None if self._seconds is None else self.began + self._seconds - time.monotonic()

    @property
    def is_small(self) -> bool:
        """So far one thread does everything, and a small proof is the same on every run."""
        return self.nodes < 4 * self.compiled.heuristics.leaf_nodes

    def decide(self, claim: Claim) -> int:
        """As `Searcher.test`, with every thread on the one claim."""
        if self.is_small:
            limit = 4 * self.compiled.heuristics.leaf_nodes - self.nodes
            (value,) = self.each(lambda searcher, claim: searcher.test(claim, limit), [claim])
            if value is not None:
                return value
        cyclic = self.compiled.method is Method.CYCLIC
        horizon = self.compiled.heuristics.horizon
        self._set(
            "threads", 0 if cyclic and not self.compiled.is_guided(claim.bound) else self.threads
        )
        for number, searcher in enumerate(self._searchers):
            searcher.context.horizon = horizon + number
        running = [self._pool.submit(searcher.test, claim) for searcher in self._searchers]
        try:
            value = self._first_of(running).result()
        finally:
            self._set("halt", 1)
            wait(running)
            self._set("halt", 0)
            self._set("threads", 0)
            self._set("horizon", horizon)
        return int(value)

    def each(
        self, work: Callable[[Searcher, Task], Result], tasks: Iterable[Task], alone: bool = False
    ) -> Iterator[Result]:
        """Results in order, with one thread on each task; or `alone`, one task at a time."""

        def run(task: Task) -> Result:
            searcher = self._idle.pop()
            try:
                return work(searcher, task)
            finally:
                self._idle.append(searcher)

        running: list[Future[Result]] = []
        for task in tasks:
            running.append(self._pool.submit(run, task))
            if len(running) > (0 if alone else 64 * self.threads):
                yield self._first_of([running.pop(0)]).result()
        yield from (self._first_of([future]).result() for future in running)

    def _set(self, field: str, value: int) -> None:
        for searcher in self._searchers:
            setattr(searcher.context, field, value)

    def _first_of(self, running: list[Future[Any]]) -> Future[Any]:
        while True:
            self._keep_house()
            if done := wait(running, _TICK, FIRST_COMPLETED).done:
                return done.pop()

    def _keep_house(self) -> None:
        now = time.monotonic()
        shown = self._shown
        self._shown = self.nodes
        self._advance(self._shown - shown)
        if self._seconds is not None and now > self.began + self._seconds:
            raise UnfinishedError(OUT_OF_TIME)
        self.transpositions.grow(partial(self._set, "transpositions"))
        if now > self._saved + _SAVE_SECONDS:
            self.save()
            self._saved = time.monotonic()
