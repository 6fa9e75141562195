"""What a solve would cost, and the refusal of one that cannot fit."""

import re
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .. import machine, words
from ..errors import InputError
from ..game import registry
from ..game.codec import KEY_BITS
from ..game.interface import CustomGame, Game
from ..game.size import SizeEstimate
from ..game.tiles import TiledIndex
from ..machine import Resources
from ..solve.planes import size as planes
from ..store.library import Library, Target
from . import cost

_LISTED_INDICES, _LISTED_ROWS = 30_000_000, 3_000_000
_SMALL_FILES = {True: 6000, False: 9000}
_DASK_MEMORY = 150_000_000


@dataclass(frozen=True)
class Estimate:
    """The likely cost of a solve."""

    variant: str
    classes: int
    positions: int
    method: str
    """How the counts were found: `formula`, `listed`, `sampled`, `fitted` or `upper bound`."""
    dataset_bytes: int
    disk_bytes: int
    """At the peak, work files included."""
    memory_bytes: int
    seconds: int
    fits: bool


def parse_size(size: str | int) -> int:
    """Bytes. `4GB` is decimal, as we print sizes; `4G` and `4GiB` are binary, as in GNU's tools."""
    text = str(size).strip().lower()
    found = re.fullmatch(r"(\d{1,20}(?:\.\d{1,9})?) ?(?:([kmgt])(|b|i|ib)|b)?", text)
    if not found:
        raise InputError(
            f"--memory takes a size such as 4GB or 512MB, not '{words.echo(str(size))}'."
        )
    base: int = 1000 if found[3] == "b" else 1024
    return int(Fraction(found[1]) * base ** " kmgt".index(found[2] or " "))


class Plan(NamedTuple):
    estimate: Estimate
    threads: int
    room: int
    """The memory that is left for the passes."""
    shortage: str | None


class Planner:
    """Weighs solves against one library's disk and one limit on memory."""

    def __init__(self, library: Library, threads: int | None, memory: str | int | None) -> None:
        if threads is not None and not 1 <= threads <= 1024:
            raise InputError(f"--threads takes a number from 1 to 1024, not {threads}.")
        self._library, self._threads = library, threads
        self._allowed = None if memory is None else parse_size(memory)
        self.cluster: Resources | None = None
        self.promised_disk = 0
        """Bytes of the datasets that will be written before the next one that is planned."""
        self._listed: dict[Target, SizeEstimate] = {}
        book = library.rulebook
        book.means = book.means._replace(memory=self._allowed, threads=threads)

    def list_if_cheap(self, target: Target) -> None:
        """Spend some seconds to have an exact count in place of a loose one."""
        game = target.game
        size_estimate = _estimate_size(target.game, True)
        loose = size_estimate.method in ("upper bound", "fitted") or (
            game.index and not game.endgame
        )
        cheap = _LISTED_INDICES if game.index else _LISTED_ROWS
        order = game.codec.symmetry_order if target.symmetric else 1
        size = sum(_estimate_size(game, False).positions) // order
        if loose and size_estimate.method != "listed" and game.codec.fits_key and size < cheap:
            from . import listing  # numba is slow to import

            self._listed[target] = listing.size_estimate(target, self._threads)

    def estimate(self, target: Target, lean: bool) -> Estimate:
        return self.plan(target, lean).estimate

    def plan(
        self, target: Target, lean: bool, *, sample: bool = True, checking: bool = False
    ) -> Plan:
        game = target.game
        limit, source = self._limit()
        size_estimate = self._listed.get(target) or _estimate_size(game, sample)
        sizes = size_estimate.positions
        if target.symmetric:
            sizes = size_estimate.classes or [
                -(-count // game.codec.symmetry_order) for count in sizes
            ]
        classes = sum(sizes)
        cores = machine.cores()
        threads = self.cluster.threads if self.cluster else self._threads or cores
        row_bytes = game.costs.lean_row_bytes if lean else game.costs.full_row_bytes
        each = min(cost.THREAD_MEMORY[lean and not checking], classes * 1000)
        if isinstance(game.index, TiledIndex) and not checking:
            needs = cost.by_tiles(game, game.index, target.symmetric, classes, lean)
            each += cost.tiles_per_thread(classes)
        elif game.index:
            needs = cost.with_cycles(game, game.index, target.symmetric, classes, lean, checking)
        elif game.placement and planes.suits(game) and not checking:
            order = game.codec.symmetry_order if target.symmetric else 1
            needs = cost.by_planes(game.placement, order, sizes, row_bytes, lean)
            each += cost.planes_per_thread(game.placement, lean)
        else:
            needs = cost.without_cycles(game, sizes, lean, threads)
        base = cost.BASE_MEMORY[game.index is not None] + game.costs.held_bytes
        if self.cluster:
            base += _DASK_MEMORY
        if not self.cluster and not self._threads:
            threads = max(1, min(threads, (limit - base - needs.least) // each))
        base += threads * each
        room = max(limit - base, needs.least)
        dataset = cost.scaled(classes, row_bytes) + _SMALL_FILES[lean]
        disk = needs.disk_in(room) + dataset
        memory = base + min(room, needs.most)
        if checking:
            shortage = _lack_of_disk(Path(tempfile.gettempdir()), needs.disk_in(room), memory)
        else:
            work = self._library.work_folder(target.name)
            shortage = _lack_of_disk(work, disk, memory, _size_of(work) - self.promised_disk)
        if not game.codec.fits_key:  # then no disk would do
            shortage = f"its positions do not fit a key of {KEY_BITS} bits"
        if not shortage and memory > limit:
            shortage = f"needs {words.size(memory)} of memory, where {words.size(limit)} {source}"
        busy = self.cluster.cores if self.cluster else min(threads, cores)
        estimate = Estimate(
            variant=target.name,
            classes=classes,
            positions=sum(size_estimate.positions),
            method=size_estimate.method,
            dataset_bytes=dataset,
            disk_bytes=disk,
            memory_bytes=memory,
            seconds=1 + (needs.time if shortage else needs.time_in(room)) // (10**9 * busy),
            fits=shortage is None,
        )
        return Plan(estimate, threads, room, shortage)

    def admit(self, target: Target, lean: bool, *, checking: bool = False) -> Plan:
        """The plan of a solve that fits, or of its `verify`; raises InputError if it does not."""
        plan = self.plan(target, lean, sample=False, checking=checking)
        if plan.shortage or plan.estimate.seconds > 20:
            plan = self.plan(target, lean, checking=checking)
        if plan.shortage and checking:
            raise InputError(
                f"verifying {target.name} {plan.shortage}. Allow more --memory, set TMPDIR to a "
                "folder with more room, or use --sample 1000 or --quick."
            )
        if plan.shortage:
            raise InputError(self.refusal(target, lean))
        return plan

    def refusal(self, target: Target, lean: bool) -> str:
        estimate, _, _, shortage = self.plan(target, lean)
        search = self._library.command("prove", target.game.variant)
        large = (
            not (target.game.endgame or isinstance(target.game, CustomGame))
            and estimate.classes > 10**9
        )
        about = "up to" if estimate.method == "upper bound" else "about"
        return (
            f"{target.name} has {about} {words.roughly(estimate.classes)} classes and {shortage}. "
            f"{self._way_out(target, estimate)}"
            + (f" `{search}` searches from the start, with no table." if large else "")
        )

    def _limit(self) -> tuple[int, str]:
        """The memory of each process, and where the figure comes from."""
        sharers = self.cluster.sharers if self.cluster else 1
        if self._allowed is None:
            limit = machine.safe_memory()
            source = "are safely free"
        else:
            limit, source = self._allowed, "are allowed by --memory"
        if self.cluster and self.cluster.memory < limit // sharers:
            return self.cluster.memory, "are free on the smallest worker"
        return limit // sharers, source + (
            f" for each of {sharers} processes" if sharers > 1 else ""
        )

    def _way_out(self, target: Target, estimate: Estimate) -> str:
        ladder = reversed(registry.family_of(target.game).ladder)
        for other in (target, *map(Target.named, ladder)):
            lean = self.estimate(other, lean=True)
            if lean.fits and lean.classes <= estimate.classes:
                command = self._library.generate_command(other.name, "--lean")
                return f"Try `{command}` (about {words.duration(lean.seconds)}), or a smaller size."
        if not target.game.codec.fits_key:
            return "Choose a smaller size."
        return "Allow more --memory, or give --dir a folder with more room."


def _lack_of_disk(folder: Path, disk: int, memory: int, reusable: int = 0) -> str | None:
    if disk > (free := max(machine.free_disk(folder, memory) + reusable, 0)):
        return f"needs {words.size(disk)} of disk, where {words.size(free)} are free"
    return None


@cache
def _estimate_size(game: Game, sample: bool) -> SizeEstimate:
    return game.estimate_size(sample=sample)


def _size_of(folder: Path) -> int:
    size = 0
    with suppress(OSError):  # another run may be at work in it
        for path in folder.rglob("*"):
            size += path.stat().st_size
    return size
