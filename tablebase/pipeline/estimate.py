"""What a solve would cost, and the refusal of one that cannot fit. Nothing here compiles."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .. import machine, words
from ..errors import InputError
from ..rules import catalogue
from ..rules.cyclic import CyclicGame
from ..rules.game import KEY_BITS, Census, Game
from ..solve.cells import CellPlan
from ..store.library import Library, Target

# Bytes and nanoseconds of one core, lean and full. docs/performance.md has the runs behind them.
_DATASET_BYTES = {True: 1, False: 10}
_SCRATCH_BYTES = {True: 10, False: 42}
_THREAD_MEMORY = {True: 50_000_000, False: 120_000_000}
_ROW_TIME = {True: 70, False: 330}
_MOVE_TIME = {True: 14, False: 26}
_BASE_MEMORY = 230_000_000
_LOOKUP_BYTES = 11
_CELL_BYTES = 24
_CELL_TIME, _UNEVEN_SPREAD = 3, 30
_CYCLIC_TIME = {True: 700, False: 1400}

Cost = tuple[int, int, int]
"""Bytes of disk, bytes of memory, and nanoseconds."""


@dataclass(frozen=True)
class Estimate:
    """The likely cost of a solve."""

    variant: str
    classes: int
    positions: int
    method: str
    """How the counts were found: `formula`, `listed`, `sampled` or `upper bound`."""
    dataset_bytes: int
    disk_bytes: int
    """At the peak, work files included."""
    memory_bytes: int
    seconds: int
    fits: bool


def parse_size(size: str | int) -> int:
    """Bytes from `4G`, `512MB` or `1.5 GiB`."""
    found = re.fullmatch(r"(\d{1,20}(?:\.\d{1,9})?) ?(?:([kmgt])i?)?b?", str(size).strip().lower())
    if not found:
        raise InputError(
            f"--memory takes a size such as 4G or 512M, not '{words.echo(str(size))}'."
        )
    return int(float(found[1]) * (1 << 10 * " kmgt".index(found[2] or " ")))


class Planner:
    """Weighs solves against one library's disk and one limit on memory."""

    def __init__(self, library: Library, threads: int | None, memory: str | int | None) -> None:
        if threads is not None and not 1 <= threads <= 1024:
            raise InputError(f"--threads takes a number from 1 to 1024, not {threads}.")
        self._library, self._threads = library, threads or machine.cores()
        self._allowed = None if memory is None else parse_size(memory)
        if library.rulebook:
            library.rulebook.memory = self._allowed

    def estimate(self, target: Target, lean: bool, *, sample: bool = True) -> Estimate:
        game = target.game
        census = _census(game, sample)
        sizes = census.positions
        if target.symmetric:
            sizes = census.classes or [-(-count // game.symmetry_order) for count in sizes]
        classes = sum(sizes)
        dataset = classes * _DATASET_BYTES[lean] + 10_000
        if isinstance(game, CyclicGame) and game.cycles:
            disk, memory, time = _with_cycles(game, target.symmetric, classes, lean, dataset)
        else:
            disk, memory, time = _without_cycles(game, sizes, lean, dataset)
        memory += _BASE_MEMORY + min(self._threads * _THREAD_MEMORY[lean], classes * 1000)
        return Estimate(
            variant=target.name,
            classes=classes,
            positions=sum(census.positions),
            method=census.method,
            dataset_bytes=dataset,
            disk_bytes=disk,
            memory_bytes=memory,
            seconds=1 + time // (10**9 * min(self._threads, machine.cores())),
            fits=self._shortage(target, disk, memory) is None,
        )

    def admit(self, target: Target, lean: bool) -> Estimate:
        """The estimate of a solve that fits; raises InputError for one that does not."""
        estimate = self.estimate(target, lean, sample=False)
        if not estimate.fits or estimate.seconds > 60:
            estimate = self.estimate(target, lean)
        if not estimate.fits:
            raise InputError(self.refusal(target, lean, estimate))
        return estimate

    def refusal(self, target: Target, lean: bool, estimate: Estimate) -> str:
        about = "up to" if estimate.method == "upper bound" else "about"
        shortage = self._shortage(target, estimate.disk_bytes, estimate.memory_bytes)
        return (
            f"{target.name} has {about} {words.roughly(estimate.classes)} classes and {shortage}. "
            f"{self._way_out(target, estimate)}"
        )

    def _shortage(self, target: Target, disk: int, memory: int) -> str | None:
        free = machine.free_disk(self._library.path) + _size_of(
            self._library.work_folder(target.name)
        )
        if disk > free:
            return f"needs {words.size(disk)} of disk, where {words.size(free)} are free"
        if not target.game.fits_key:
            return f"its positions do not fit a key of {KEY_BITS} bits"
        limit = machine.free_memory() if self._allowed is None else self._allowed
        if memory > limit:
            source = "are free" if self._allowed is None else "are allowed by --memory"
            return f"needs {words.size(memory)} of memory, where {words.size(limit)} {source}"
        return None

    def _way_out(self, target: Target, estimate: Estimate) -> str:
        ladder = reversed(catalogue.family_of(target.game).ladder)
        for other in (target, *map(Target.named, ladder)):
            cost = self.estimate(other, lean=True)
            if cost.fits and cost.classes <= estimate.classes:
                command = self._library.generate_command(other.name, "--lean")
                return f"Try `{command}` (about {words.duration(cost.seconds)}), or a smaller size."
        return "Allow more --memory, or give --dir a folder with more room."


def _without_cycles(game: Game, sizes: Sequence[int], lean: bool, dataset: int) -> Cost:
    rows = {stage: count for stage, count in enumerate(sizes) if count}
    classes, plan = sum(sizes), CellPlan(rows, game.longest_step)
    cells = 0 if lean else (3 * classes if game.uneven else plan.cells) * _CELL_BYTES
    time = classes * _ROW_TIME[lean]
    for stage, count in rows.items():
        spread = _UNEVEN_SPREAD if game.uneven else len(plan.ply_range[stage])
        moves = count * min(game.most_moves, game.last_stage - stage)
        time += moves * (_MOVE_TIME[lean] + (not lean) * spread * _CELL_TIME)
    in_reach = min(classes, max(sizes) * game.longest_step)
    disk = classes * _SCRATCH_BYTES[lean] + max(dataset, cells)
    return disk, in_reach * _LOOKUP_BYTES + cells, time


def _with_cycles(game: CyclicGame, symmetric: bool, classes: int, lean: bool, dataset: int) -> Cost:
    """A place has a merit and a ply of two bytes each, and four while its group is solved."""
    order = game.symmetry_order if symmetric else 1
    groups = [sum(map(game.ranks, stages)) // order for stages in (game.borrowed(), *game.groups())]
    plies = 0 if game.endgame else 2 * sum(groups)
    in_reach = min(sum(groups) - max(groups), 2 * max(groups))
    memory = max(plies, 4 * max(groups) + 2 * in_reach)
    return 2 * sum(groups) + plies + dataset, memory, classes * _CYCLIC_TIME[lean]


@cache
def _census(game: Game, sample: bool) -> Census:
    return game.census(sample=sample)


def _size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
