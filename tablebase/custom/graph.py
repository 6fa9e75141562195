"""A user's game as a Game whose kernels read arrays, and the cache that keeps those arrays."""

import bisect
import hashlib
import inspect
import os
import re
import sys
import time
import zipfile
from collections.abc import Collection, Sequence
from contextlib import redirect_stdout, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..game import scenes
from ..game.index import CyclicGame, Ranking
from ..game.interface import LOSS, PLAYERS, WIN, Game, Kernels, PositionError, SizeEstimate
from ..game.kernel import Buffer, kernel
from ..game.scene import Scene
from .rulebook import Rulebook, Rules, geometry_of

Array = NDArray[Any]

SHIFT = 32
NUMBER = (1 << SHIFT) - 1
"""A key is a stage above the position's number, which indexes most arrays of a Graph."""

_WORTH_KEEPING = 2.0  # seconds to list


class Graph(NamedTuple):
    facts: Array
    """The start, whether there are cycles, whether stages tell the mover, the longest step, a
    checksum of the game, the top score or -1, whether there are extra turns, and a checksum of
    the moves' names and the passes."""
    keys: Array
    outcomes: Array
    scores: Array
    classes: Array
    """The number of the least image."""
    passes: Array
    starts: Array
    counts: Array
    """With `starts`, which of the `children` are this position's."""
    children: Array
    text_offsets: Array
    text_bytes: Array
    name_lines: Array
    """Which of the texts below has this position's moves, with spaces between them."""
    name_offsets: Array
    name_bytes: Array


@kernel
def _rank(key: int) -> tuple[int, int]:
    return 0, key & NUMBER


@kernel
def _page(stage: int, lead: int) -> int:
    return stage << SHIFT


@kernel
def _unrank(page: int, tail: int) -> int:
    return page | tail


def _by_arrays(*arguments: Any) -> Any:
    raise NotImplementedError("solve/graph.py does this from the arrays")


class GraphGame(CyclicGame):
    """With or without cycles. A move's number is its place in the order of its child's key."""

    stage_shift, max_text = SHIFT, 0
    symmetry = "the symmetries in its rules"
    notation = "Boards and moves are written as its rules write them."

    def __init__(self, name: str, kind: type[Rules], sha256: str, graph: Graph) -> None:
        self.variant, self.rules_sha256, self.graph = name, sha256, graph
        self.rules = " ".join((inspect.cleandoc(kind.__doc__ or "Not stated.")).split())
        self.start, cycles, coloured, self.max_step, self.key_version = graph.facts[:5].tolist()
        top, self.effect_bits, self.moves_checksum = graph.facts[5:].tolist()
        self.max_score = None if top < 0 else top
        self.extra_turns = self.uneven = bool(self.effect_bits)
        self.cycles, self.from_movers_side = bool(cycles), not coloured
        self.last_stage, self.max_moves = (
            int(graph.keys.max()) >> SHIFT | 1,
            int(graph.counts.max()),
        )
        self._geometry = geometry_of(kind)
        self.weights = np.bincount(graph.classes)[graph.classes]
        self.symmetry_order = int(self.weights.max())

    @property
    def kernel_id(self) -> str:
        return "graph"

    def build_kernels(self) -> Kernels:
        graph = self.graph

        def children(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
            for move, child in enumerate(sorted(self._children(key))):
                again = ~(key ^ child) >> SHIFT & self.effect_bits
                keys[at + move], moves[at + move] = child, move << self.effect_bits | again
            return at + int(graph.counts[key & NUMBER])

        return Kernels(
            outcome=lambda key: int(graph.outcomes[key & NUMBER]),
            children=children,
            canonical=lambda key: int(graph.keys[graph.classes[key & NUMBER]]),
            weight=lambda key: int(self.weights[key & NUMBER]),
            text=_by_arrays,
            next_image=_by_arrays,
            score=lambda key: int(graph.scores[key & NUMBER]),
        )

    def build_ranking(self) -> Ranking:
        return Ranking(_rank, _page, _unrank, _by_arrays, _by_arrays)

    def passed(self, key: int) -> int:
        return int(self.graph.passes[key & NUMBER])

    def groups(self) -> Sequence[Sequence[int]]:
        return [range(2 - self.from_movers_side)]

    def extent(self, stage: int) -> tuple[int, int]:
        return 1, len(self.graph.keys)

    def held_bytes(self) -> int:
        # The solver adds arrays of its own: classes, and each position's parents.
        return 2 * sum(array.nbytes for array in self.graph)

    def census(self, *, sample: bool) -> SizeEstimate:
        stages = self.graph.keys >> SHIFT
        least = self.graph.classes == np.arange(len(stages))
        return SizeEstimate(
            np.bincount(stages).tolist(), "listed", np.bincount(stages[least]).tolist()
        )

    def last_mover_never_wins(self) -> bool:
        outcomes = self.graph.outcomes
        return not self.extra_turns and WIN in outcomes and LOSS not in outcomes

    def slice_name(self, stage: int) -> str:
        if not self.cycles:
            return super().slice_name(stage)
        return "all" if self.from_movers_side else PLAYERS[stage]

    def _children(self, key: int) -> list[int]:
        start, count = self.graph.starts[key & NUMBER], self.graph.counts[key & NUMBER]
        return list(map(int, self.graph.children[start : start + count]))

    def _characters(self, number: int) -> bytes:
        start, stop = self.graph.text_offsets[number : number + 2]
        return self.graph.text_bytes[start:stop].tobytes()

    def text(self, key: int, turn: int | None = None) -> str:
        return self._characters(key & NUMBER).decode()

    def name(self, key: int, move: int, turn: int | None = None) -> str:
        graph, children = self.graph, self._children(key)
        line = graph.name_lines[key & NUMBER]
        names = graph.name_bytes[graph.name_offsets[line] : graph.name_offsets[line + 1]]
        return sorted(zip(children, names.tobytes().split(), strict=True))[
            move >> self.effect_bits
        ][1].decode()

    def scene(self, board: str, turn: int) -> Scene:
        return scenes.plotted(board, *self._geometry) if self._geometry else scenes.guessed(board)

    def route(self, scene: Scene, move: str, after: str) -> Sequence[str]:
        return scene.moved_in(self.scene(after, 0))

    def parse_board(self, text: str) -> int:
        numbers = range(len(self.graph.keys))
        # Our CSV puts an apostrophe before text that a spreadsheet would run.
        for spelling in (text.strip(), re.sub(r"^'(?=[-+=@])", "", text.strip())):
            wanted = spelling.encode(errors="replace")
            number = bisect.bisect_left(numbers, wanted, key=self._characters)
            if number in numbers and self._characters(number) == wanted:
                return int(self.graph.keys[number])
        raise PositionError("unknown", "no position that can be reached is written so")

    def split_moves(self, text: str) -> list[str]:
        """Commas and numbering are left out, unless they are part of a move's name."""
        moves: list[str] = []
        for word in text.split():
            whole = [own for own in (word, word.rstrip(",;")) if self.is_move(own.lower())]
            moves += whole[:1] or re.findall(r"[^,;]+", re.sub(r"^\d+\.+$", "", word))
        return moves

    def find_move(self, key: int, turn: int, typed: str, legal: Collection[str]) -> str | None:
        alike = [move for move in legal if move.lower() == typed.lower()]
        return typed if typed in legal else alike[0] if len(alike) == 1 else None

    def is_move(self, word: str) -> bool:
        return word.lower() in self._every_name

    @cached_property
    def _every_name(self) -> set[str]:
        graph = self.graph
        spaced = np.insert(graph.name_bytes[: graph.name_offsets[-1]], graph.name_offsets, ord(" "))
        return {name.decode().lower() for name in set(spaced.tobytes().split())}


def graph_game(book: Rulebook, name: str, plies: int | None) -> Game:
    from platformdirs import user_cache_path

    kind = book.classes[name]
    owner = hashlib.sha256(os.fsencode(book.path.absolute())).hexdigest()[:16]
    cache = user_cache_path("tablebase") / "graphs" / f"{name}-{owner}.npz"
    stamp = _stamp(book)
    # Nothing short of listing it again shows whether a game that reads other files has changed.
    keepable = plies is None and book.is_self_contained
    graph = _load(cache, stamp) if keepable and book.trusts_cache else None
    if graph is None:
        from .enumerator import Enumerator
        from .tabulate import survey

        started = time.monotonic()
        with redirect_stdout(sys.stderr):  # what the rules print is no result
            graph = survey(Enumerator(book, kind), plies)
        if keepable and time.monotonic() - started > _WORTH_KEEPING:
            _save(cache, stamp, graph)
    return GraphGame(name, kind, book.sha256, graph)


def _stamp(book: Rulebook) -> str:
    """Of the rules, the Python that runs them, and the code that lists them."""
    digest = hashlib.sha256(f"{book.sha256} {sys.version}".encode())
    for path in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _load(cache: Path, stamp: str) -> Graph | None:
    with (
        suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile),
        np.load(cache) as kept,
    ):
        if kept["stamp"] == stamp:
            return Graph(*(kept[field] for field in Graph._fields))
    return None


def _save(cache: Path, stamp: str, graph: Graph) -> None:
    """A zip file checks itself, so one that is cut short is only listed again."""
    with suppress(OSError):
        cache.parent.mkdir(parents=True, exist_ok=True)
        np.savez(cache, stamp=stamp, **graph._asdict())
