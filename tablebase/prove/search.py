"""Running the prover's methods: on every core, within the time, and with work that can resume."""

import sys
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from .. import progress
from ..errors import UnfinishedError
from ..game.search import ALPHA_BETA, CYCLIC, PROOF_NUMBERS
from ..jit.compiled import Compiled
from ..jit.pointers import WORD, address_of, words
from . import alphabeta, context, cyclic_search, dfpn
from .compiled_game import CHECK, EFFORT, TAG, Claim, CompiledGame, room
from .context import DEEPEST, MEMO, STEP, STOPPED, known
from .cyclic_search import fact
from .endgames import EndgameTables
from .transposition import TranspositionTable, recall, store, variant_of, work_of

Task = TypeVar("Task")
Result = TypeVar("Result")

_METHODS: dict[str, tuple[Compiled[..., int], Compiled[..., int]]] = {
    ALPHA_BETA: (alphabeta.search, alphabeta.glance),
    PROOF_NUMBERS: (dfpn.search, dfpn.deepen),
    CYCLIC: (cyclic_search.search, cyclic_search.visit),
}
OUT_OF_TIME = "the time ran out"

_NOTE = 3  # a kind of entry in the memo
_STACK_BYTES = 1 << 25
_MAX_MARKS = 1 << 25
_TICK = 0.05
_SAVE_SECONDS = 180.0
_FAULTS = {
    context.TOO_DEEP: "a line of play is too long to search, so try a smaller size",
    context.TOO_WIDE: "the positions that can repeat do not fit, so allow more --memory",
}


@Compiled
def _inspect(context: int, node: int, bound: int, salt: int) -> tuple[int, int, int]:
    me, record = words(context), words(node)
    note = recall(me[MEMO], record[CHECK] ^ salt, variant_of(record[TAG], _NOTE, bound))
    return work_of(known(me, record)), fact(me, record, bound), (note & 3) * (record[EFFORT] >= 0)


@Compiled
def _note(context: int, node: int, bound: int, salt: int, note: int, work: int) -> None:
    record = words(node)
    tag = variant_of(record[TAG], _NOTE, bound)
    store(words(context)[MEMO], record[CHECK] ^ salt, tag, note, work, 0)


class Knowledge(NamedTuple):
    work: int
    """About how many positions its search took."""
    plies: int
    """With cycles, the length of the attacker's win, or less than 0."""
    note: int
    """What `Searcher.note` left, or 0."""


class Halted(Exception):
    """A task was stopped from outside."""


class Searcher:
    """One thread's part of a search."""

    def __init__(self, port: CompiledGame, endings: EndgameTables, marks: int) -> None:
        self._port, (self._method, helper) = port, _METHODS[port.tactics.method]
        self.context = me = room(context.CONTEXT * WORD)
        self._out, self.path = room(port.listing), room(STEP * WORD * (DEEPEST + 2))
        spare = port.stride * (port.game.move_limit + 1) + port.listing
        self._stack = room(_STACK_BYTES + spare)
        self._marks, self._slots = room(marks * cyclic_search.MARK_BYTES), room(2 * marks * WORD)
        self._address, self._root = address_of(me), address_of(self._stack)
        # A note holds only for the tables that it was made with.
        self._salt = zlib.crc32(
            repr([table.manifest.variant for table in endings.folders]).encode()
        )
        settings = {
            context.SELF: self._address,
            context.SURVEY: port.survey.address(),
            context.RECORD: port.record.address(),
            context.ESTIMATE: port.estimate.address(),
            context.METHOD: self._method.address(),
            context.HELPER: helper.address(),
            context.ENDINGS: endings.address,
            context.STRIDE: port.stride,
            context.OUT: address_of(self._out),
            context.END: self._root + _STACK_BYTES,
            context.PATH: address_of(self.path),
            context.NO_DRAWS: not port.tactics.draws,
            context.HORIZON: port.tactics.horizon,
            context.MARKS: address_of(self._marks),
            context.SLOTS: address_of(self._slots),
            context.MAX_MARKS: marks,
        }
        me[list(settings)] = list(settings.values())

    def _enter(self, claim: Claim) -> int:
        """Returns the points that the root's state leaves out."""
        banked = self._port.load(claim.key, self._out)
        self._port.record(address_of(self._out), 1, self._root, int(self.context[context.ENDINGS]))
        return banked

    def test(self, claim: Claim, limit: int = sys.maxsize >> 1, within: int = -1) -> int | None:
        """A lower bound if the claim holds, else an upper one; None after so many positions.

        With cycles, `within` asks instead what the attacker can get in so many plies.
        """
        me, banked = self.context, self._enter(claim)
        me[context.POLL], me[context.LIMIT] = 0, me[context.NODES] + limit
        me[context.FLOOR], me[context.FAULT], me[context.WITHIN] = -1, 0, within
        top = self._root + self._port.stride
        try:
            value = self._method(self._address, self._root, claim.bound - banked, top, 0)
        except Exception:
            cyclic_search.abandon(me, self._marks, self._slots)
            raise
        if me[context.FAULT]:
            raise UnfinishedError(_FAULTS[me[context.FAULT]])
        if me[context.HALT] and value == STOPPED:
            raise Halted
        return None if value == STOPPED else value + banked

    def inspect(self, claim: Claim) -> Knowledge:
        bound = claim.bound - self._enter(claim)
        work, plies, note = _inspect(self._address, self._root, bound, self._salt)
        return Knowledge(1 << work, plies, note)

    def note(self, claim: Claim, note: int, work: int) -> None:
        """Keep a number from 1 to 3 with a claim, for as long as so much work deserves."""
        _note(self._address, self._root, claim.bound - self._enter(claim), self._salt, note, work)


class Search:
    """Use it in `with`. The caller's thread only waits, and so hears Ctrl-C."""

    def __init__(
        self,
        port: CompiledGame,
        endings: EndgameTables,
        threads: int,
        memory: int,
        seconds: float | None = None,
    ) -> None:
        """`memory` is for the memo, and for each thread's marks."""
        self.port, self.endings, self.threads = port, endings, threads
        cyclic = port.tactics.method == CYCLIC
        marks = cyclic * memory // (2 * threads * (cyclic_search.MARK_BYTES + 2 * WORD))
        if cyclic:
            marks = min(marks, 16 * sum(port.game.census(sample=False).positions), _MAX_MARKS)
        self.memo = TranspositionTable(memory // 2 if cyclic else memory)
        self._searchers = [Searcher(port, endings, marks) for _ in range(threads)]
        self._idle, self._stack = self._searchers.copy(), ExitStack()
        self._peers = np.array([address_of(own.path) for own in self._searchers], np.int64)
        self._set(context.PEERS, address_of(self._peers))
        self._seconds, self._shown = seconds, 0
        self.save: Callable[[], None] = lambda: None
        """Called every few minutes."""

    def __enter__(self) -> Self:
        self._set(MEMO, self.memo.address)
        self.began = self._saved = time.monotonic()
        self._stack.callback(threading.stack_size, threading.stack_size(1 << 26))
        self._pool = self._stack.enter_context(ThreadPoolExecutor(self.threads))
        self._advance = self._stack.enter_context(progress.bar("Searching", None, " positions"))
        return self

    def __exit__(self, *exception: object) -> None:
        self.halt()
        self._stack.close()

    def halt(self) -> None:
        """End every task, for good."""
        self._set(context.HALT, 1)
        self._pool.shutdown(cancel_futures=True)

    @property
    def nodes(self) -> int:
        return sum(int(own.context[context.NODES]) for own in self._searchers)

    @property
    def is_small(self) -> bool:
        """So far one thread does everything, and a small proof is the same on every run."""
        return self.nodes < 4 * self.port.tactics.leaf_nodes

    def decide(self, claim: Claim) -> int:
        """As `Searcher.test`, with every thread on the one claim."""
        if self.is_small:
            limit = 4 * self.port.tactics.leaf_nodes - self.nodes
            (value,) = self.each(lambda searcher, claim: searcher.test(claim, limit), [claim])
            if value is not None:
                return value
        cyclic, horizon = self.port.tactics.method == CYCLIC, self.port.tactics.horizon
        self._set(context.THREADS, 0 if cyclic else self.threads)
        for number, searcher in enumerate(self._searchers):
            searcher.context[context.HORIZON] = horizon + number
        running = [self._pool.submit(searcher.test, claim) for searcher in self._searchers]
        try:
            value = self._first_of(running).result()
        finally:
            self._set(context.HALT, 1)
            wait(running)
            for field, normal in (
                (context.HALT, 0),
                (context.THREADS, 0),
                (context.HORIZON, horizon),
            ):
                self._set(field, normal)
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

    def _set(self, field: int, value: int) -> None:
        for searcher in self._searchers:
            searcher.context[field] = value

    def _first_of(self, running: list[Future[Any]]) -> Future[Any]:
        while True:
            self._keep_house()
            if done := wait(running, _TICK, FIRST_COMPLETED).done:
                return done.pop()

    def _keep_house(self) -> None:
        now, shown, self._shown = time.monotonic(), self._shown, self.nodes
        self._advance(self._shown - shown)
        if self._seconds is not None and now > self.began + self._seconds:
            raise UnfinishedError(OUT_OF_TIME)
        self.memo.grow(partial(self._set, MEMO))
        if now > self._saved + _SAVE_SECONDS:
            self.save()
            self._saved = time.monotonic()
