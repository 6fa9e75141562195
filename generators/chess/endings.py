"""Chess endings of up to five pieces, as games."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import product

from tablebase import words
from tablebase.game.index import Ranking
from tablebase.game.interface import PLAYERS, Detail, Kernels, PositionError
from tablebase.game.kernel import kernel

from . import keys, moves
from .keys import SHIFT, SLOTS, assemble, code_of, count_of
from .notation import ChessGame, Fen, build_name, build_text, read_fen, refuse_check
from .pieces import BLACK_KING, BLACK_PAWN, LETTERS, NAMES, WHITE_KING, WHITE_PAWN, colour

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


def variant_of(stage: int) -> str:
    return f"chess-{material(stage).lower()}"


@kernel
def _mover(key: int) -> int:
    return key >> SHIFT & 1


@cache
def _kernels() -> Kernels:
    return Kernels(
        moves.outcome,
        moves.children,
        keys.canonical,
        keys.weight,
        build_text(8, moves.lay_out, _mover),
        keys.next_image,
        name=build_name(8, moves.lay_out, moves.children, moves.in_check, moves.outcome),
        detail=moves.detail,
    )


class Endings(ChessGame):
    """Every material at once. It has no table, but can say which one a position is in."""

    variant, size, from_movers_side = "chess", 8, False
    stage_shift, last_stage = SHIFT, keys.LAST_STAGE
    max_moves, max_text = moves.MAX_MOVES, 48
    symmetry, symmetry_order = "rotations and reflections", 8
    rules = (
        "Chess, with depths to mate through any captures and promotions. Only mate and stalemate "
        "end the game: there is no fifty-move rule, and endless play is a draw. Nobody may castle, "
        "and a right to capture en passant counts only where the capture is legal."
    )
    notation = (
        "A board is a FEN; `first` is White. A move is in SAN, and may be typed in UCI. A probe "
        "may give the material to either colour."
    )

    def __init__(self) -> None:
        self._stage = stage_of("KRk")

    @property
    def kernel_id(self) -> str:
        return "chess"

    @cached_property
    def start(self) -> int:  # type: ignore[override]
        codes = [LETTERS.index(letter) for letter in _letters(self._stage)]
        spots = [(10, 11, 13), (49, 54, 55), (19, 21, 28), (33, 39, 47), (46, 45, 44)]
        boards = (
            [code << 6 | square for code, square in zip(codes, squares, strict=False)]
            for squares in product(*spots)
        )
        return next(filter(moves.legal, (assemble(board, len(codes), 0) for board in boards)))

    def build_kernels(self) -> Kernels:
        return _kernels()

    def build_ranking(self) -> Ranking:
        ranks = keys.rank, keys.page, keys.unrank
        return Ranking(*ranks, moves.parents, keys.passed, moves.legal, moves.leaving)

    def groups(self) -> Sequence[Sequence[int]]:
        return [[self._stage, self._stage | 1]]

    def extent(self, stage: int) -> tuple[int, int]:
        return 64 * 64, 1 << keys.offset_bits(stage << SHIFT)

    def home(self, stage: int) -> str | None:
        """Bare kings need no table."""
        bare = count_of(stage << SHIFT) == 2 and stage not in self.stages
        return None if bare else variant_of(stage)

    def table_of(self, stage: int) -> str | None:
        return variant_of(stage)

    def slice_name(self, stage: int) -> str:
        return f"{material(stage)} {PLAYERS[stage & 1]}"

    def cell_names(self) -> Sequence[str]:
        return _UCI_CELLS if self._stage == stage_of("KRk") else ()

    def parse_position(self, text: str) -> tuple[int, int]:
        if self.cell_names() and (row := _UCI_ROW.fullmatch(text.lower())):
            # As in the UCI repository's King-Rook-King set, where Black is to move.
            squares = [ord(row[i]) - ord("a") + 8 * (int(row[i + 1]) - 1) for i in (1, 3, 5)]
            codes = WHITE_KING, LETTERS.index("R"), BLACK_KING
            fen = Fen(dict(zip(squares, codes, strict=True)), 1, None, 0)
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
        if not moves.legal(key := _key_of(fen.pieces, fen.mover)):
            raise refuse_check(fen, self.size)
        key = key if fen.passed is None else _with_passing(fen, fen.passed, key)
        self.check_stage(key >> SHIFT)
        return key, fen.mover

    def check_stage(self, stage: int) -> None:
        """Raises PositionError for a material that is not here."""


def _key_of(pieces: Mapping[int, int], mover: int) -> int:
    return assemble([code << 6 | square for square, code in pieces.items()], len(pieces), mover)


def _with_passing(fen: Fen, passed: int, without: int) -> int:
    """Many programs name the square after every double step, even if nothing can capture."""
    pawn, step = (WHITE_PAWN, 8) if fen.mover else (BLACK_PAWN, -8)
    stepped = passed >> 3 == 5 - 3 * fen.mover and fen.pieces.get(passed + step) == pawn
    if not stepped or {passed, passed - step} & set(fen.pieces):
        raise PositionError("illegal", "no pawn has just passed its en passant square")
    pieces = {**fen.pieces, passed - 2 * step: pawn}
    del pieces[passed + step]
    marked = _key_of(pieces, fen.mover)
    return marked if moves.legal(marked) else without


class Ending(Endings):
    def __init__(self, pieces: str) -> None:
        self._stage = stage_of(pieces) & ~1
        self.variant = variant_of(self._stage)
        self.rules += f" This table has every legal position of {material(self._stage)}."
        if "p" in pieces.lower():
            self.symmetry, self.symmetry_order = "mirroring left and right", 2

    def borrowed(self) -> Mapping[int, str]:
        stages = [stage_of(pieces, mover) for pieces, mover in self._conversions()]
        return {stage: home for stage in sorted(set(stages)) if (home := self.home(stage))}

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

    def details(self) -> Sequence[Detail]:
        squares, found, seen = list(map(self.square_name, range(64))), [], Counter[str]()
        codes = map(LETTERS.index, _letters(self._stage))
        for slot, code in sorted(
            enumerate(codes),
            key=lambda entry: (
                colour(entry[1]),
                list(NAMES).index(LETTERS[entry[1]].upper()),
                -entry[0],
            ),
        ):
            piece = f"{self.players[colour(code)].lower()}_{NAMES[LETTERS[code].upper()]}"
            seen[piece] += 1
            name = piece + f"_{seen[piece]}" * (seen[piece] > 1)
            found.append(Detail(name, "its square on `board`", slot, squares))
        return [*found, Detail("in_check", "the side to move is in check", SLOTS, None)]

    def check_stage(self, stage: int) -> None:
        if stage not in self.stages:
            command = words.command("generate", variant_of(stage))
            raise PositionError("not", f"it has other material, whose table is made by `{command}`")
