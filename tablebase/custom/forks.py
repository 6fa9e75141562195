"""Listing the rest of a large game on every core, in forked processes.

A worker reports the marks of its positions' children, and is told which of those are new: they are
its work in the next ply. So states stay where they were made, unless another worker runs out.

Whatever is out of the ordinary raises Doubt. The game is then listed again in one process, whose
dict has the last word.
"""

import marshal
import multiprocessing
import random
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..array_types import Array, Integers
from ..errors import InputError
from ..progress import Advance
from .caller import BATCH, Caller, Visit
from .listing import Listing
from .rules import overrides

if TYPE_CHECKING:
    from .marks import Marker

_WAITING_BYTES = 400  # of a state that a worker holds
_REPLAYS, _REPLAY_PLIES, _REPLAY_SECONDS = 300, 200, 0.3


class Doubt(Exception):
    pass


class _Relatives(NamedTuple):
    """Of some states, in the order of `Caller.relatives`."""

    marks: list[Array]
    hashes: list[Integers]
    """Python's own: first of the states themselves, and then of each kind of relative."""


class _Report(NamedTuple):
    visit: Visit
    has_scores: bool | None
    child_marks: Array
    relatives: _Relatives


def are_possible(caller: Caller) -> bool:
    """Only on Linux is a fork safe. Rules that may use chance are watched in one process."""
    is_main = threading.current_thread() is threading.main_thread()
    may_fork = sys.platform == "linux" and is_main and not multiprocessing.current_process().daemon
    return may_fork and not caller.source.may_use_chance


def suit(caller: Caller, states: Sequence[Any]) -> bool:
    """Whether the listing can be shared out from here on."""
    knows_players = len(caller.labels) == 2 or not overrides(caller.rules, "player")
    return knows_players and _marker_for(states) is not None


def _marker_for(states: Sequence[Any]) -> "Marker | None":
    from . import marks  # numba is slow to import

    for marker in (marks.by_marshal, marks.by_pickle):
        with suppress(Exception):
            marker([*states[:BATCH], *states[-BATCH:]])
            return marker
    return None


def _relatives(caller: Caller, marker: "Marker", states: Sequence[Any]) -> _Relatives:
    found = caller.relatives(states)
    hashes = [np.fromiter(map(hash, own), np.int64) for own in (states, *found)] if found else []
    return _Relatives(list(map(marker, found)), hashes)


def _work(pipe: Connection, caller: Caller, marker: "Marker", ply: list[Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops us
    try:
        following: list[Any] = []
        while True:
            while ply:
                batch, ply[-BATCH:] = ply[-BATCH:], []
                visit, children = caller.visit(batch)
                relatives = _relatives(caller, marker, batch)
                pipe.send(_Report(visit, caller.has_scores, marker(children), relatives))
                new, surplus = pipe.recv()
                following += map(children.__getitem__, new.tolist())
                if surplus:
                    pipe.send_bytes(marshal.dumps(ply[:surplus]))
                    del ply[:surplus]
            if handed_over := pipe.recv_bytes():
                ply = marshal.loads(handed_over)
            else:  # every worker has finished the ply
                ply, following = following, []
    except Exception:  # even a fault in the rules may come of their being in two processes
        with suppress(OSError):
            pipe.send(Doubt())


@contextmanager
def _worker(caller: Caller, marker: "Marker", ply: list[Any]) -> Iterator[Connection]:
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()

    def work() -> None:
        ours.close()  # or this process would outlive a parent that is killed
        _work(theirs, caller, marker, ply)

    process = context.Process(target=work, daemon=True)
    process.start()
    theirs.close()
    try:
        yield ours
    finally:
        process.kill()
        process.join()
        ours.close()


class _Crew:
    """Positions are numbered as they are found, and at the end again, as they were visited."""

    def __init__(
        self, caller: Caller, listing: Listing, states: list[Any], marker: "Marker"
    ) -> None:
        from .marks import Numbering, by_marshal

        self._caller = caller
        self._listing = listing
        self._may_hand_over = marker is by_marshal  # any other state may not survive a copy
        self._numbering = Numbering()
        self._texts = Numbering()
        self._numbering.add(marker(states))
        if self._numbering.count < len(states):
            raise Doubt
        for visit in listing.visits:
            self._refuse_repeats(visit)
        self._visited = [np.arange(listing.visited)]
        self._relatives = [_relatives(caller, marker, states[: listing.visited])]

    def run_ply(self, due: dict[Connection, Integers], advance: Advance) -> dict[Any, Integers]:
        """From the numbers of each worker's positions to those of its next ply's."""
        found = {pipe: [numbers[:0]] for pipe, numbers in due.items()}
        while busy := [pipe for pipe, numbers in due.items() if len(numbers)]:
            for pipe in filter(wait(busy).__contains__, busy):
                if isinstance(report := pipe.recv(), Exception):
                    raise report
                first_new = self._numbering.count
                children = self._numbering.add(report.child_marks)
                found[pipe].append(np.arange(first_new, self._numbering.count))
                due[pipe], done = np.split(due[pipe], [-len(report.visit.counts)])
                # A new number is above all those before it.
                greatest = np.maximum.accumulate(np.append(first_new - 1, children))
                self._answer(pipe, np.flatnonzero(np.diff(greatest)), due)
                self._enter(report, done, children)
                advance(len(done))
        self._listing.end_ply()
        for pipe in due:
            pipe.send_bytes(b"")
        return {pipe: np.concatenate(parts) for pipe, parts in found.items()}

    def _answer(self, pipe: Connection, new: Integers, due: dict[Connection, Integers]) -> None:
        """Half of what a worker has left goes to any that is idle."""
        idle = next((other for other in due if not len(due[other])), None)
        is_worth_it = self._may_hand_over and idle and len(due[pipe]) >= 2 * BATCH
        surplus = len(due[pipe]) // 2 if is_worth_it else 0
        pipe.send((new, surplus))
        if idle and surplus:
            idle.send_bytes(pipe.recv_bytes())
            due[idle], due[pipe] = np.split(due[pipe], [surplus])

    def _enter(self, report: _Report, numbers: Integers, children: Integers) -> None:
        if {report.has_scores, self._caller.has_scores} == {True, False}:
            raise Doubt
        if report.has_scores is not None:
            self._caller.has_scores = report.has_scores
        self._refuse_repeats(report.visit)
        self._visited.append(numbers)
        self._relatives.append(report.relatives)
        found = self._numbering.count
        elsewhere = _WAITING_BYTES * (found - self._listing.layers[-1])
        self._listing.add(report.visit, children.astype(np.int32), found, elsewhere)

    def _refuse_repeats(self, visit: Visit) -> None:
        """One state that got two marks would have its text twice."""
        from .marks import of_texts

        before = self._texts.count
        self._texts.add(of_texts(visit.texts))
        if self._texts.count - before < len(visit.counts):
            raise Doubt

    def renumber(self) -> None:
        listing = self._listing
        number = np.full(listing.visited + 1, -1, np.int32)  # the last entry is for -1
        number[np.concatenate(self._visited)] = np.arange(listing.visited)
        listing.children = [number[own] for own in listing.children]
        marks, hashes = (
            list(map(np.concatenate, zip(*parts, strict=True)))
            for parts in zip(*self._relatives, strict=True)
        )
        listing.relatives = [number[self._numbering.find(own)] for own in marks]
        for found, own in zip(listing.relatives, hashes[1:], strict=True):
            if np.isin(own[found < 0], hashes[0]).any():  # it may be there, with another mark
                raise Doubt


def finish(
    caller: Caller, listing: Listing, states: list[Any], processes: int, advance: Advance
) -> None:
    """`states` are all that have been found, and end with a whole ply that is not yet visited."""
    marker = _marker_for(states)
    assert marker
    _ = caller.symmetries  # any note about them is given once
    shares = np.array_split(np.arange(listing.visited, len(states)), processes)
    try:
        with ExitStack() as stack:
            due = {
                stack.enter_context(_worker(caller, marker, [states[i] for i in share])): share
                for share in shares
            }
            crew = _Crew(caller, listing, states, marker)
            while any(map(len, due.values())):
                due = crew.run_ply(due, advance)
        crew.renumber()
        _replay(caller, listing)
    except (InputError, MemoryError):
        raise
    except Exception:
        raise Doubt from None


def _replay(caller: Caller, listing: Listing) -> None:
    """Random games in this process. Rules that remember things would differ from the workers'."""
    texts, names, children = listing.texts(), listing.names(), np.concatenate(listing.children)
    counts = listing.column("counts")
    starts, lines = np.cumsum(counts) - counts, np.cumsum(counts > 0) - 1
    chance = random.Random(0)
    deadline = time.monotonic() + _REPLAY_SECONDS
    for _ in range(_REPLAYS):
        state, number = caller.start, 0
        for _ in range(_REPLAY_PLIES):
            rules = caller.rules
            moves = rules.moves(state) if rules.result(state) is None else {}
            listed = names[lines[number]].as_py().split() if counts[number] else []
            if rules.text(state) != texts[number].as_py() or set(moves) != set(listed):
                raise Doubt
            if not moves:
                break
            pick = chance.randrange(len(listed))
            state, number = moves[listed[pick]], children[starts[number] + pick]
        if time.monotonic() > deadline:
            return
