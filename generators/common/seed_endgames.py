"""Tables of every board of up to so many seeds, from the mover's side, with no captured seeds.

The mover's pits come first, and sowing runs on into the other's.
"""

import math
import re
from collections.abc import Callable, Sequence
from functools import cached_property

from tablebase import words
from tablebase.game import scenes
from tablebase.game.codec import CyclicCodec
from tablebase.game.index import Endgame, Index, Ranking, one_block
from tablebase.game.interface import Game
from tablebase.game.kernel import Buffer, buffer, kernel
from tablebase.game.notation import Parsed, PositionError, Writer
from tablebase.game.scene import Scene

from .seeds import PitNotation, Shares, read_numbers, row_of, shares, write_pits, write_slash
from .whole_game import KeyedPosition

MAX_SEEDS = 63
"""The most that a table may have, since a move's number has six bits for its gain."""


class SeedsCodec(CyclicCodec):
    """| seeds, 6 bits | the rank of the way in which they are shared out, 57 bits |"""

    keeps_lead = False
    stage_shift, last_stage = 57, MAX_SEEDS

    def __init__(self, pits: int) -> None:
        self.pits = pits

    @cached_property
    def shares(self) -> Shares:
        return shares(2 * self.pits, MAX_SEEDS)

    @cached_property
    def unpack(self) -> Callable[[int, Buffer], int]:
        unrank, shift = self.shares.unrank, self.stage_shift
        return kernel(lambda key, cells: unrank(key & ((1 << shift) - 1), key >> shift, cells))

    @cached_property
    def rows(self) -> Callable[[int], tuple[int, int]]:
        """A kernel that gives the mover's row and the other's, with a byte for each pit."""
        unpack = self.unpack
        pits = self.pits
        length = 2 * self.pits

        @kernel
        def rows(key: int) -> tuple[int, int]:
            cells = buffer(length)
            unpack(key, cells)
            return row_of(cells, 0, pits), row_of(cells, pits, length)

        return rows

    def pack(self, cells: Buffer) -> int:
        return (sum(cells) << self.stage_shift) | self.shares.rank(cells, 0)


class SeedsIndex(Index):
    def __init__(self, codec: SeedsCodec, seeds: int) -> None:
        self.codec = codec
        self._seeds = seeds
        self.max_predecessors = codec.pits * MAX_SEEDS

    def groups(self) -> Sequence[Sequence[int]]:
        return [[seeds] for seeds in range(self._seeds + 1)]

    def extent(self, stage: int) -> tuple[int, int]:
        return 1, math.comb(stage + 2 * self.codec.pits - 1, stage)

    def ranking_with(self, predecessors: Callable[[int, Buffer, int], int]) -> Ranking:
        rows = self.codec.rows
        rank = self.codec.shares.rank_rows
        shift = self.codec.stage_shift

        @kernel
        def null_move(key: int) -> int:
            own, other = rows(key)
            return ((key >> shift) << shift) | rank(other, own)

        return one_block(shift, predecessors, null_move)


class SeedsTable(Endgame):
    def __init__(self, series: str, seeds: int, at_start: int | None) -> None:
        """`series` is a variant's name, with {} for the seeds. A game begins with `at_start`."""
        self.series, self.seeds = series, seeds
        self.has_start = at_start is not None
        self._whole = series.format(at_start or MAX_SEEDS)

    def table_of(self, stage: int) -> str:
        return self.series.format(max(stage, self.seeds))

    def subtables(self) -> Sequence[str]:
        return [self.series.format(seeds) for seeds in range(self.seeds - 1, 1, -1)]

    def whole_position(self, board: str | None) -> KeyedPosition:
        return KeyedPosition.read(self._whole, board)


class SeedsNotation(PitNotation):
    description = (
        "A board is the mover's pits, then the other's, each from its owner's left: 1,0,2/0,3,1. "
        "The seeds that each has captured may follow, as in 1,0,2/0,3,1 5,4. A move is a pit, "
        "from 1. `score` is the margin still to be gained, and `depth` runs to the next gain or "
        "the end."
    )

    def __init__(self, codec: SeedsCodec, table: SeedsTable) -> None:
        super().__init__(codec.pits)
        self._codec = codec
        self._table = table
        self.max_text = 6 * codec.pits + 2

    def build_write(self) -> Writer:
        unpack = self._codec.unpack
        pits = self.pits
        length = 2 * self.pits

        @kernel
        def write(key: int, out: Buffer, at: int) -> int:
            cells = buffer(length)
            unpack(key, cells)
            at = write_slash(out, write_pits(cells, 0, pits, out, at))
            return write_pits(cells, pits, length, out, at)

        return write

    def _numbers(self, text: str) -> list[int]:
        """The pits, and then any captured seeds."""
        pits = self.pits
        row = ",".join("0" * self.pits)
        shape = f"{pits} pits a side, and if you like each side's captured seeds: {row}/{row} 5,4"
        numbers = read_numbers(
            text, (2 * pits, 2 * pits + 2), (pits, pits + 1, 2 * pits + 1), shape
        )
        gaps = re.findall(r"(?<=\d)\D+(?=\d)", text)
        # With no slash, only a gap of its own sets the captured seeds apart from the pits.
        apart = len(numbers) == 2 * pits or gaps[2 * pits - 1] not in gaps[: 2 * pits - 1]
        if not apart and not re.search("[/|]", text):
            reason = f"the stores may follow each row or both, so put / between the rows: {shape}"
            raise PositionError("malformed", reason)
        if len(re.findall(r"\d+", re.split("[/|]", text)[0])) == pits + 1:
            # Each row ends in its store, as on the board.
            numbers = read_numbers(text, [2 * pits + 2], [pits + 1], shape)
            numbers.insert(-1, numbers.pop(pits))
        return numbers

    def parse(self, text: str) -> Parsed:
        numbers = self._numbers(text)
        cells = numbers[: 2 * self.pits]
        captured = numbers[2 * self.pits :]
        if (seeds := sum(cells)) > self._table.seeds:
            command = words.command("generate", self._table.table_of(seeds))
            raise PositionError("not", f"it has {seeds} seeds, and needs `{command}`")
        return Parsed(self._codec.pack(cells), lead=captured[0] - captured[1] if captured else None)

    def with_lead(self, board: str, lead: int) -> str:
        return f"{board} {max(lead, 0)},{max(-lead, 0)}"

    def scene(self, board: str, turn: int) -> Scene:
        rows = [list(map(int, row.split(","))) for row in board.split("/")]
        return scenes.pits(rows[::-1] if turn else rows, turn=turn)


class SeedsEndgame(Game):
    codec: SeedsCodec
    endgame: SeedsTable
    max_score = MAX_SEEDS

    def __init__(
        self, series: str, codec: SeedsCodec, seeds: int, at_start: int | None = None
    ) -> None:
        self.variant = series.format(seeds)
        self.max_moves = codec.pits
        self.codec = codec
        self.endgame = SeedsTable(series, seeds, at_start)
        self.notation = SeedsNotation(codec, self.endgame)

    @property
    def kernel_id(self) -> str:
        return self.endgame.series

    def build_start(self) -> int:
        """The seeds are dealt to the two rows in turn."""
        pits = self.codec.pits
        cells = [0] * 2 * self.codec.pits
        for seed in range(self.endgame.seeds):
            cells[seed // 2 % pits + seed % 2 * pits] += 1
        return self.codec.pack(cells)
