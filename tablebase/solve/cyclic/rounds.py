"""Running a pass in blocks: one in memory, several in turns, or one on each worker of a cluster.

In a round, each block that has work reads its mail and then settles one level, or part of it. The
order in which a level's results arrive does not matter, so every division gives the same table.
"""

import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ...errors import InputError
from ...machine import Held, LostWorker, Workers
from ...progress import Advance
from ..budget import MAILING_BYTES, WORD_BYTES, windows
from ..packing import MATE
from ..work.column import Checksum, Column
from ..work.snapshot import Snapshot
from .block import Block, Division
from .mail import Bundle
from .propagation import Propagation

_PIECE = 1 << 16
_OPENING_INDICES = 1 << 24  # of a block in one round
_SHARED_INDICES = 1 << 26  # below this, a cluster's rounds take longer than the work in them
_MAX_LOSSES = 5


def propagate(
    passes: Sequence[Propagation], workers: Workers, advance: Advance
) -> Iterator[Propagation]:
    """Run passes that do not depend on each other. Yields each when it is stored."""
    total = sum(len(own.indices) for own in passes)

    def is_shared(own: Propagation) -> bool:
        size = len(own.indices)
        holds_up = size >= _SHARED_INDICES and size * workers.hosts > total
        return workers.hosts > 1 and (holds_up or divide(own, workers.room, 1).is_spilled)

    # The largest first, so that a cluster's workers finish together.
    by_size = sorted(passes, key=lambda own: -len(own.indices))
    shared = list(filter(is_shared, by_size))
    for own in shared:
        run(own, workers, advance)
        yield own
    alone = [own for own in by_size if own not in shared]
    for own, _ in zip(alone, workers.share(run, alone, advance), strict=True):
        yield own


def run(propagation: Propagation, workers: Workers, advance: Advance) -> None:
    """When a worker is lost, so are its blocks. All then go back to the last snapshot."""
    folder = propagation.table.folder
    snapshot = Snapshot(folder / propagation.name)
    shown = losses = 0

    def show(steps: int) -> None:
        nonlocal shown, losses
        if steps > shown:
            advance(steps - shown)
            shown, losses = steps, 0

    is_done = False
    while not is_done:
        if losses == _MAX_LOSSES:
            raise InputError(
                "workers keep dying at one point of the solve. Give them more memory or lower "
                "--memory, then run the command again to resume."
            )
        try:
            _Rounds(propagation, snapshot, workers, show).run()
            is_done = True
        except LostWorker:
            losses += 1
        workers.forget()
        for path in folder.glob(f"{propagation.name}-*.tmp"):
            path.unlink(missing_ok=True)
    snapshot.discard()


def divide(propagation: Propagation, room: int, hosts: int, threads: int = 1) -> Division:
    """Earlier results get up to a quarter of the room, and whatever the words leave."""
    size = len(propagation.indices)
    for_words = room - min(propagation.sources, room // 4)
    is_whole = hosts == 1 and size * WORD_BYTES <= for_words
    each = WORD_BYTES if is_whole else MAILING_BYTES
    count = -(-size // _PIECE)
    parts = windows(range(count), count if is_whole else int(for_words / each) // _PIECE, hosts)
    blocks = [range(size)[part.start * _PIECE : part.stop * _PIECE] for part in parts]
    left = room - int(max(map(len, blocks)) * each)
    window = None if propagation.sources <= left else max(left, room // 4) // threads
    prefix = propagation.table.folder / f"{propagation.name}-{secrets.token_hex(8)}"
    return Division(propagation, prefix, blocks, _PIECE, len(blocks) > hosts, window)


class _Order(NamedTuple):
    name: tuple[str, int]
    serial: int
    """How many orders the block has had."""
    beginning: tuple[Division, int, int, Column | None] | None
    mail: Sequence[Bundle]
    method: Callable[..., Any]
    arguments: tuple[Any, ...]


def _obey(order: _Order, held: Held, workers: Workers) -> Any:
    if order.beginning:
        held[order.name] = 0, Block(*order.beginning)
    serial, block = held.pop(order.name, (None, None))
    if serial != order.serial:  # this process is new, or has been given one order twice
        raise LostWorker
    block.wake()
    if order.mail:
        block.receive(workers, order.mail)
    result = order.method(block, workers, *order.arguments)
    block.rest()
    if order.method is not Block.store:
        held[order.name] = serial + 1, block
    return result


class _Rounds:
    """One attempt at a pass, from its last snapshot."""

    def __init__(
        self, propagation: Propagation, snapshot: Snapshot, workers: Workers, show: Advance
    ) -> None:
        """`show` takes the steps that are done in all."""
        self._propagation = propagation
        self._snapshot = snapshot
        self._workers = workers
        self._show = show
        self._division = divide(propagation, workers.room, workers.hosts, workers.threads)
        restored = snapshot.restore(workers)
        self._saved = restored[0] if restored else None
        state = restored[1] if restored else [MATE, False, 0]
        self._first_level, self._has_open_moves, self._settled = state
        self._numbers = range(len(self._division.blocks))
        self._levels = [self._first_level for _ in self._numbers]
        """The highest at which each block may have a class to settle."""
        self._serials = [0 for _ in self._numbers]
        self._mail = defaultdict[int, list[Bundle]](list)

    def run(self) -> None:
        size = len(self._propagation.indices)
        self._open()
        while self._has_open_moves and (level := max(self._levels)):
            self._settle(level)
            self._show(size * self._propagation.opening_steps + self._settled)
            if level not in self._levels:  # a snapshot cannot hold part of a level
                self._pause()
        self._round(self._numbers, Block.store)
        self._show(2 * size * self._propagation.opening_steps)

    def _open(self) -> None:
        blocks = self._division.blocks
        opened = [0 for _ in blocks]
        while due := [number for number in self._numbers if opened[number] < len(blocks[number])]:
            for number, report in self._round(due, Block.open, _OPENING_INDICES).items():
                opened[number] = report.indices
                self._has_open_moves |= report.has_open_moves
            self._show(sum(opened) * self._propagation.opening_steps)
            self._pause()

    def _settle(self, level: int) -> None:
        due = [n for n in self._numbers if self._levels[n] == level or n in self._mail]
        reports = self._round(due, Block.settle, level)
        for number, report in reports.items():
            self._levels[number] = report.next_level
            self._settled += report.classes
            if report.classes:
                self._propagation.check_level(level)
            for recipient, bundles in report.mail.items():
                self._mail[recipient] += bundles
        for recipient in self._mail:
            self._levels[recipient] = max(self._levels[recipient], level - 1)

    def _pause(self) -> None:
        def save(file: Column) -> Iterable[Checksum]:
            return self._round(self._numbers, Block.save, file).values()

        self._snapshot.offer(save, [max(self._levels), self._has_open_moves, self._settled])

    def _round(
        self, numbers: Iterable[int], method: Callable[..., Any], *arguments: Any
    ) -> dict[int, Any]:
        """Every block that has mail must be among `numbers`."""
        division = self._division
        orders = {}
        for number in numbers:
            name, serial = (division.prefix.name, number), self._serials[number]
            beginning = None if serial else (division, number, self._first_level, self._saved)
            mail = self._mail.pop(number, [])
            orders[number] = _Order(name, serial, beginning, mail, method, arguments)
            self._serials[number] += 1
        results = self._workers.visit(_obey, orders)
        for path in {bundle.path for order in orders.values() for bundle in order.mail}:
            path.unlink()
        return results
