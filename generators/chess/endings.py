"""Chess endings of up to six pieces, as games."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product

from tablebase import words
from tablebase.game.codec import CyclicCodec
from tablebase.game.index import Endgame, Ranking
from tablebase.game.interface import Game
from tablebase.game.logic import KeyLogic
from tablebase.game.notation import Detail, Parsed, PositionError
from tablebase.game.outcome import PLAYERS
from tablebase.game.size import Costs
from tablebase.game.symmetry import Symmetry
from tablebase.game.tiles import TiledIndex, Tiling

from . import keys, moves
from .board import Board
from .keys import SHIFT, SLOTS, assemble, code_of, count_of
from .notation import START, ChessKernels, ChessNotation, Fen, read_fen, refuse_check
from .pieces import (
    BLACK_KING,
    BLACK_PAWN,
    FIFTY_MOVES,
    LETTERS,
    NAMES,
    WHITE_KING,
    colour,
)

_UCI_CELLS = [
    f"{p}_{axis}" for p in ("white_king", "white_rook", "black_king") for axis in ("file", "rank")
]
_UCI_ROW = re.compile(r"\W*" + r"([a-h])\W*([1-8])\W*" * 3, re.IGNORECASE)


def stage_of(pieces: str, mover: int = 0) -> int:
    """For the letters of a FEN, in any order."""
    return assemble([LETTERS.index(letter) << 6 for letter in pieces], len(pieces), mover) >> SHIFT


def _letters(stage: int) -> str:
    return "".join(
        LETTERS[code_of(stage << SHIFT, slot)] for slot in range(count_of(stage << SHIFT))
    )


def material(stage: int) -> str:
    """`KRPvKR`."""
    held = Counter(_letters(stage))
    return "v".join("".join(k * held[case(k)] for k in NAMES) for case in (str.upper, str.lower))


@cache
def variant_of(stage: int) -> str:
    return f"chess-{material(stage).lower()}"


def _in_words(side: str) -> str:
    """`rook and 2 pawns`, for KRPP."""
    held = Counter(side[1:] or side).items()
    return words.listed(NAMES[kind] if n == 1 else f"{n} {NAMES[kind]}s" for kind, n in held)


_LOGIC = KeyLogic(moves.result, moves.successors)


class EndingCodec(CyclicCodec):
    """`keys.py` draws the key."""

    keeps_turn = True
    stage_shift, last_stage = SHIFT, keys.LAST_STAGE
    version, first_stage_shift = 3, keys.FIRST_SHIFT

    def __init__(self, has_pawns: bool) -> None:
        self.symmetry_order = 2 if has_pawns else 8
        self.symmetry_name = (
            "mirroring left and right" if has_pawns else "rotations and reflections"
        )

    def build_symmetry(self) -> Symmetry:
        return Symmetry(keys.canonical, keys.weight, keys.next_image)

    def slice_name(self, stage: int) -> str:
        return f"{material(stage)} {PLAYERS[stage & 1]}"


class EndingIndex(TiledIndex):
    def __init__(self, stage: int) -> None:
        self._stage = stage
        self.sides_with_exits = len(set(_letters(stage)) & set("Pp"))

    def groups(self) -> Sequence[Sequence[int]]:
        return [[self._stage, self._stage | 1]]

    def extent(self, stage: int) -> tuple[int, int]:
        return 64 * 64, 1 << keys.offset_bits(stage << SHIFT)

    def build_ranking(self) -> Ranking:
        return Ranking(
            rank=keys.rank,
            first_key=keys.first_key,
            unrank=keys.unrank,
            predecessors=None,
            null_move=keys.null_move,
            is_legal=moves.is_legal,
        )

    def build_tiling(self) -> Tiling:
        from .tiles import TILING  # its tables take a moment, which a probe is spared

        return TILING

    def tile_span(self, stage: int) -> int:
        return 1 << keys.offset_bits(stage << SHIFT)

    def estimate_tiles(self, stage: int, symmetric: bool) -> tuple[int, int]:
        outer = Counter(_letters(stage)[2:])
        pawns = outer["P"] + outer["p"]
        ways = (math.comb(48 if kind in "Pp" else 64, count) for kind, count in outer.items())
        tiles = math.prod(ways)
        if symmetric:
            # Few tiles are their own images, unless one piece alone tells them apart.
            tiles = tiles // 2 if pawns else (tiles * 10 // 64 if len(outer) == 1 else tiles // 7)
        return tiles + 1, (tiles // 6 if pawns else tiles) + 1


class AnyMaterial(Endgame):
    has_start = True

    def table_of(self, stage: int) -> str:
        return variant_of(stage)

    def whole_position(self, board: str | None) -> Board:
        return Board.read(START if board is None else board)


class Material(AnyMaterial):
    def __init__(self, stage: int) -> None:
        self._stage = stage

    def dependencies(self) -> Mapping[int, str]:
        """Bare kings need no table."""
        stages = {stage_of(left, mover) for left, mover in self._conversions() if len(left) > 2}
        return {stage: variant_of(stage) for stage in sorted(stages)}

    def _conversions(self) -> Iterator[tuple[str, int]]:
        """The pieces and the side to move after each capture, promotion, or both."""
        pieces = _letters(self._stage)
        for side, (own, other) in enumerate([("PQRBN", "pqrbn"), ("pqrbn", "PQRBN")]):
            for taken in ["", *set(pieces) & set(other)]:
                left = pieces.replace(taken, "", 1)
                if taken:
                    yield left, 1 - side
                if own[0] in left and taken != other[0]:
                    yield from ((left.replace(own[0], new, 1), 1 - side) for new in own[1:])


class EndingNotation(ChessNotation):
    max_text = 52
    description = (
        "A board is a FEN; `first` is White. A move is in SAN, and may be typed in UCI. A probe "
        "may give the material to either colour."
    )

    def __init__(self, stage: int | None) -> None:
        """With no stage, it reads any material."""
        super().__init__(ChessKernels(8, _LOGIC, moves.lay_out, keys.mover_of, moves.in_check))
        self._stage = stage

    def cell_names(self) -> Sequence[str]:
        return _UCI_CELLS if self._stage in (None, stage_of("KRk")) else ()

    def parse(self, text: str) -> Parsed:
        if self.cell_names() and (row := _UCI_ROW.fullmatch(text.lower())):
            # As in the UCI repository's King-Rook-King set, where Black is to move.
            squares = [ord(row[i]) - ord("a") + 8 * (int(row[i + 1]) - 1) for i in (1, 3, 5)]
            codes = WHITE_KING, LETTERS.index("R"), BLACK_KING
            fen = Fen(dict(zip(squares, codes, strict=True)), 1, None)
            if len(fen.pieces) < len(codes):
                raise PositionError("illegal", "two pieces are on one square")
        else:
            fen = read_fen(text, self.size)
        if any(code >= BLACK_PAWN and not 8 <= square < 56 for square, code in fen.pieces.items()):
            raise PositionError("illegal", "a pawn stands on the first or last rank")
        if len(fen.pieces) > SLOTS:
            raise PositionError(
                "not", f"it has {len(fen.pieces)} pieces, and tables go up to {SLOTS}"
            )
        if not moves.is_legal(key := _key_of(fen.pieces, fen.mover)):
            raise refuse_check(fen, self.size)
        parsed = fen.parsed(key if fen.passed is None else _with_passing(fen, fen.passed, key))
        if self._stage not in (None, (key >> SHIFT) & ~1):
            command = words.command("generate", variant_of(key >> SHIFT))
            raise PositionError("not", f"it has other material, whose table is made by `{command}`")
        return parsed

    def details(self) -> Sequence[Detail]:
        if self._stage is None:
            return ()

        def by_side_and_kind(entry: tuple[int, int]) -> tuple[int, int, int]:
            slot, code = entry
            return colour(code), list(NAMES).index(LETTERS[code].upper()), -slot

        squares = tuple(map(self.square_name, range(64)))
        found = []
        seen = Counter[str]()
        codes = map(LETTERS.index, _letters(self._stage))
        for slot, code in sorted(enumerate(codes), key=by_side_and_kind):
            piece = f"{self.players[colour(code)].lower()}_{NAMES[LETTERS[code].upper()]}"
            seen[piece] += 1
            name = f"{piece}_{seen[piece]}" if seen[piece] > 1 else piece
            found.append(Detail(name, "its square on `board`", slot, squares))
        return [*found, Detail("in_check", "the side to move is in check", SLOTS, None)]

    def build_detail(self) -> Callable[[int, int], int]:
        return moves.detail


def _key_of(pieces: Mapping[int, int], mover: int) -> int:
    return assemble([(code << 6) | square for square, code in pieces.items()], len(pieces), mover)


def _with_passing(fen: Fen, passed: int, without: int) -> int:
    """Many programs name the square after every double step, even if nothing can capture."""
    square = fen.passing_pawn(passed)
    # The pawn's mark may be a square that another piece stands on.
    mark = square - 24 if fen.mover else square + 24
    pieces = [(code << 6) | (mark if at == square else at) for at, code in fen.pieces.items()]
    marked = assemble(pieces, len(pieces), fen.mover)
    return marked if moves.is_legal(marked) else without


class Endings(Game):
    """Every material at once. It has no table, but can say which one a position is in."""

    variant = "chess"
    max_moves = moves.MAX_MOVES
    clock = FIFTY_MOVES
    costs = Costs(1.0, 5.0)
    rules = (
        "Chess, with depths to mate through any captures and promotions. Only mate and stalemate "
        "end the game, and endless play is a draw; just the columns value50 and dtz "
        "obey the fifty-move rule. Nobody may castle, and a right to capture en passant counts "
        "only where the capture is legal."
    )

    def __init__(self) -> None:
        self._stage = stage_of("KRk")
        self.codec = EndingCodec(has_pawns=False)
        self.notation = EndingNotation(None)
        self.index = EndingIndex(self._stage)
        self.endgame = AnyMaterial()

    @property
    def kernel_id(self) -> str:
        return "chess"

    def build_logic(self) -> KeyLogic:
        return _LOGIC

    def build_start(self) -> int:
        codes = [LETTERS.index(letter) for letter in _letters(self._stage)]
        spots = [(10, 11, 13), (49, 54, 55), (19, 21, 28), (33, 39, 47), (46, 45, 44), (25, 30, 31)]
        boards = (
            [(code << 6) | square for code, square in zip(codes, squares, strict=False)]
            for squares in product(*spots)
        )
        return next(filter(moves.is_legal, (assemble(board, len(codes), 0) for board in boards)))


class Ending(Endings):
    def __init__(self, pieces: str) -> None:
        self._stage = stage = stage_of(pieces) & ~1
        self.variant = variant_of(stage)
        self.rules += f" This table has every legal position of {material(stage)}."
        self.subtitle = " against ".join(map(_in_words, material(stage).split("v")))
        self.codec = EndingCodec("p" in pieces.lower())
        self.notation = EndingNotation(stage)
        self.index = EndingIndex(stage)
        self.endgame = Material(stage)
