"""A user's game as a Game. Its functions read a Graph's arrays, and are never compiled."""

import bisect
import re
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from ..game import scenes
from ..game.codec import Codec
from ..game.index import Index, Ranking, one_block
from ..game.interface import CustomGame, Fingerprint
from ..game.kernel import Buffer
from ..game.logic import OPEN, KeyLogic
from ..game.notation import Notation, Parsed, PositionError, Writer
from ..game.outcome import LOSS, ONGOING, PLAYERS, WIN
from ..game.scene import Scene
from ..game.size import Costs, SizeEstimate
from ..game.symmetry import Symmetry
from .graph import NUMBER, SHIFT, Facts, Graph
from .rules import Rules, geometry_of
from .source import Source


def _children(graph: Graph, key: int) -> list[int]:
    start = graph.starts[key & NUMBER]
    count = graph.counts[key & NUMBER]
    return list(map(int, graph.children[start : start + count]))


class GraphCodec(Codec):
    stage_shift = SHIFT
    symmetry_name = "the symmetries in its rules"

    def __init__(self, graph: Graph, facts: Facts) -> None:
        self._graph, self._cycles = graph, facts.cycles
        self.last_stage = (int(graph.keys.max()) >> SHIFT) | 1
        self.max_step = facts.max_step
        self.keeps_turn = bool(facts.keeps_turn)
        self.uneven = bool(facts.extra_turns)
        self.weights = np.bincount(graph.classes)[graph.classes]
        self.symmetry_order = int(self.weights.max())

    def build_symmetry(self) -> Symmetry:
        keys, classes = self._graph.keys, self._graph.classes

        def next_image(key: int) -> int:
            members = keys[classes == classes[key & NUMBER]].tolist()
            return int(members[members.index(key) - 1])

        return Symmetry(
            canonical=lambda key: int(keys[classes[key & NUMBER]]),
            weight=lambda key: int(self.weights[key & NUMBER]),
            next_image=next_image,
        )

    def slice_name(self, stage: int) -> str:
        if not self._cycles:
            return super().slice_name(stage)
        return PLAYERS[stage] if self.keeps_turn else "all"


class GraphIndex(Index):
    def __init__(self, graph: Graph, facts: Facts) -> None:
        self._graph = graph
        self._stages = range(2 if facts.keeps_turn else 1)

    def groups(self) -> Sequence[Sequence[int]]:
        return [self._stages]

    def extent(self, stage: int) -> tuple[int, int]:
        return 1, len(self._graph.keys)

    def build_ranking(self) -> Ranking:
        return one_block(SHIFT, None, lambda key: int(self._graph.passes[key & NUMBER]))


class GraphNotation(Notation):
    description = "Boards and moves are written as its rules write them."

    def __init__(self, graph: Graph, facts: Facts, rules: Rules) -> None:
        self._graph, self._effect_bits = graph, facts.extra_turns
        self._geometry = geometry_of(rules)
        self.max_text = int(np.diff(graph.text_offsets).max())

    def _text_of(self, number: int) -> bytes:
        start, stop = self._graph.text_offsets[number : number + 2]
        return self._graph.text_bytes[start:stop].tobytes()

    def build_write(self) -> Writer:
        def write(key: int, out: Buffer, at: int) -> int:
            text = self._text_of(key & NUMBER)
            out[at : at + len(text)] = text
            return at + len(text)

        return write

    def move(self, key: int, number: int) -> str:
        graph = self._graph
        line = graph.name_lines[key & NUMBER]
        names = graph.name_bytes[graph.name_offsets[line] : graph.name_offsets[line + 1]]
        by_child = sorted(zip(_children(graph, key), names.tobytes().split(), strict=True))
        return by_child[number >> self._effect_bits][1].decode()

    def scene(self, board: str, turn: int) -> Scene:
        return scenes.plotted(board, *self._geometry) if self._geometry else scenes.guessed(board)

    def route(self, scene: Scene, move: str, after: str) -> Sequence[str]:
        return scene.moved_in(self.scene(after, 0))

    def parse(self, text: str) -> Parsed:
        numbers = range(len(self._graph.keys))
        # Our CSV puts an apostrophe before text that a spreadsheet would run.
        for spelling in (text.strip(), re.sub(r"^'(?=[-+=@])", "", text.strip())):
            wanted = spelling.encode(errors="replace")
            number = bisect.bisect_left(numbers, wanted, key=self._text_of)
            if number in numbers and self._text_of(number) == wanted:
                return Parsed(int(self._graph.keys[number]))
        raise PositionError("unknown", "no position that can be reached is written so")

    def split_line(self, text: str) -> tuple[str, str]:
        """Any word may be part of a board."""
        return text, ""

    def split_moves(self, text: str) -> list[str]:
        """Commas and numbering are left out, unless they are part of a move's name."""
        moves: list[str] = []
        for word in self.without_result(text).split():
            whole = [own for own in (word, word.rstrip(",;")) if self.is_move(own.lower())]
            moves += whole[:1] or re.findall(r"[^,;]+", re.sub(r"^\d+\.+$", "", word))
        return moves

    def find_move(self, key: int, flipped: bool, typed: str, legal: Collection[str]) -> str | None:
        alike = [move for move in legal if move.lower() == typed.lower()]
        return typed if typed in legal else alike[0] if len(alike) == 1 else None

    def is_move(self, word: str) -> bool:
        return word.lower() in self._every_name

    @cached_property
    def _every_name(self) -> set[str]:
        graph = self._graph
        spaced = np.insert(graph.name_bytes[: graph.name_offsets[-1]], graph.name_offsets, ord(" "))
        return {name.decode().lower() for name in set(spaced.tobytes().split())}


class GraphGame(CustomGame):
    """With or without cycles. A move's number is its place in the order of its child's key."""

    def __init__(self, name: str, source: Source, rules: Rules, graph: Graph) -> None:
        self.variant, self.graph, self._source = name, graph, source
        self.rules = source.describe(rules)
        self._facts = facts = Facts(*graph.facts.tolist())
        self.codec: GraphCodec = GraphCodec(graph, facts)
        self.notation = GraphNotation(graph, facts, rules)
        self.index = GraphIndex(graph, facts) if facts.cycles else None
        self.max_score = None if facts.max_score < 0 else facts.max_score
        self.has_halves = bool(facts.has_halves)
        self.max_moves = int(graph.counts.max())
        # The solver adds arrays of its own: classes, and each position's predecessors.
        self.costs = Costs(held_bytes=2 * sum(array.nbytes for array in graph))

    @property
    def kernel_id(self) -> str:
        return "graph"

    @property
    def fingerprint(self) -> Fingerprint:
        facts, source = self._facts, self._source
        return Fingerprint(
            facts.graph_checksum, source.sha256, facts.moves_checksum, source.openspiel
        )

    def build_start(self) -> int:
        return self._facts.start

    def build_logic(self) -> KeyLogic:
        graph, effect_bits = self.graph, self._facts.extra_turns

        def result(key: int) -> int:
            is_over = graph.outcomes[key & NUMBER] != ONGOING
            return int(graph.scores[key & NUMBER]) if is_over else OPEN

        def successors(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
            for move, child in enumerate(sorted(_children(graph, key))):
                again = (~(key ^ child) >> SHIFT) & effect_bits
                keys[at + move] = child
                moves[at + move] = (move << effect_bits) | again
            return at + int(graph.counts[key & NUMBER])

        return KeyLogic(result, successors, effect_bits)

    def estimate_size(self, *, sample: bool) -> SizeEstimate:
        stages = self.graph.keys >> SHIFT
        least = self.graph.classes == np.arange(len(stages))
        return SizeEstimate(
            np.bincount(stages).tolist(), "listed", np.bincount(stages[least]).tolist()
        )

    def last_mover_never_wins(self) -> bool:
        outcomes = self.graph.outcomes
        return not self.extra_turns and WIN in outcomes and LOSS not in outcomes
