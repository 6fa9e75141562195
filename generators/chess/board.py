"""A whole chess board in plain Python, for the positions that no key holds.

A game record or a GUI gives a game from its first move, and a client of Lichess may send any
position. These need the moves of 32 pieces, and castling. No value ever comes from here.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tablebase.game.notation import PositionError

from .keys import SLOTS
from .moves import BETWEEN, REACH
from .notation import CASTLING, Fen, read_fen, refuse_check
from .pieces import BLACK_KING, LETTERS, WHITE_KING, colour
from .ranks import build_write_ranks

_CASTLINGS = {"K": (4, 7), "Q": (4, 0), "k": (60, 63), "q": (60, 56)}
"""The squares of the king and the rook."""
_BITS = [1 << square for square in range(64)]
_TYPED = re.compile(r"([KQRBNPkqrn]?)([a-h]?[1-8]?)[-x:]?([a-h][1-8])[=(/]?([QRBNqrbn]?)\)?")
_write_ranks = build_write_ranks(8, 8, LETTERS)


def _name(square: int) -> str:
    return "abcdefgh"[square & 7] + str((square >> 3) + 1)


def _square(name: str) -> int:
    return "abcdefgh".index(name[0]) + 8 * (int(name[1]) - 1)


class Move(NamedTuple):
    origin: int
    target: int
    promotion: str = ""

    @property
    def uci(self) -> str:
        return _name(self.origin) + _name(self.target) + self.promotion.lower()


class Board:
    """A WholePosition."""

    sided = True

    def __init__(self, fen: Fen) -> None:
        self.fen = fen
        self._occupied = sum(map(_BITS.__getitem__, fen.pieces))

    @classmethod
    def read(cls, text: str) -> "Board":
        """Raises PositionError."""
        board = cls(fen := read_fen(text, 8))
        if any(board._kind(square) == "P" and not 8 <= square < 56 for square in fen.pieces):
            raise PositionError("illegal", "a pawn stands on the first or last rank")
        if board._is_in_check(1 - fen.mover):
            raise refuse_check(fen, 8)
        if not all(map(board._may_castle, fen.castling)):
            raise PositionError("illegal", "its castling rights do not fit its kings and rooks")
        if fen.passed is not None:
            fen.passing_pawn(fen.passed)
        return board

    @property
    def text(self) -> str:
        fen, out = self.fen, [0] * 72
        cells = [fen.pieces.get(square, 0) for square in range(64)]
        ranks = bytes(out[: _write_ranks(cells, out, 0)]).decode()
        passed = "-" if fen.passed is None else _name(fen.passed)
        rights = fen.castling or "-"
        return f"{ranks} {'wb'[fen.mover]} {rights} {passed} {fen.clock} {fen.move_number}"

    @property
    def turn(self) -> int:
        return self.fen.mover

    @property
    def may_be_tabled(self) -> bool:
        return len(self.fen.pieces) <= SLOTS and not self.fen.castling

    def after(self, typed: str) -> tuple[str, "Board"] | None:
        """SAN, long algebraic or UCI. The name is as typed."""
        children = map(self._after, self._meant(typed.rstrip("+#")))
        legal = [child for child in children if not child._is_in_check(self.fen.mover)]
        return (typed, legal[0]) if len(legal) == 1 else None

    def _meant(self, word: str) -> Iterator[Move]:
        """The moves that fit a word, of which some may leave the king in check."""
        if castling := CASTLING.fullmatch(word):
            is_long = bool(castling[1])
            yield from (m for m in self._castlings() if (m.target < m.origin) == is_long)
        if not (found := _TYPED.fullmatch(word)):
            return
        piece, hint, name, promotion = found.groups()
        pieces, mover = self.fen.pieces, self.fen.mover
        target = _square(name)
        kind = piece.upper() or (self._kind(_square(hint)) if len(hint) == 2 else "P")
        if kind == "K":
            yield from (move for move in self._castlings() if move.uci == word)
        is_taken = target in pieces and colour(pieces[target]) == mover
        if is_taken or bool(promotion) != (kind == "P" and not 8 <= target < 56):
            return
        wanted = LETTERS.index(kind.lower() if mover else kind)
        for origin in [at for at, code in pieces.items() if code == wanted]:
            # A pawn that names no file goes straight on.
            if (hint or (name[0] if kind == "P" else "")) in _name(origin):
                reached = [target] if self._attacks(origin, target) else []
                if target in (self._pawn_targets(origin, reached) if kind == "P" else reached):
                    yield Move(origin, target, promotion.upper())

    @cached_property
    def children(self) -> dict[Move, "Board"]:
        return dict(self._legal())

    @property
    def in_check(self) -> bool:
        return self._is_in_check(self.fen.mover)

    @cached_property
    def has_no_move(self) -> bool:
        return next(self._legal(), None) is None

    @property
    def lacks_material(self) -> bool:
        """No series of moves can mate: one minor piece is left, or bishops of one colour."""
        others = [square for square in self.fen.pieces if self._kind(square) != "K"]
        kinds = "".join(map(self._kind, others))
        shades = {(square + (square >> 3)) & 1 for square in others}
        return kinds == "N" or (not kinds.strip("B") and len(shades) <= 1)

    def converts(self, move: Move) -> bool:
        return bool(move.promotion) or len(self.children[move].fen.pieces) < len(self.fen.pieces)

    def san(self, move: Move) -> str:
        child = self.children[move]
        mark = ("#" if child.has_no_move else "+") if child.in_check else ""
        kind, origin = self._kind(move.origin), _name(move.origin)
        if kind == "K" and abs(move.target - move.origin) == 2:
            return ("O-O" if move.target > move.origin else "O-O-O") + mark
        takes = "x" if len(child.fen.pieces) < len(self.fen.pieces) else ""
        if kind == "P":
            promotion = f"={move.promotion}" if move.promotion else ""
            return f"{origin[0] if takes else ''}{takes}{_name(move.target)}{promotion}{mark}"
        rivals = [
            _name(other.origin)
            for other in self.children
            if other.target == move.target and other != move and self._kind(other.origin) == kind
        ]
        parts = ("", origin[0], origin[1], origin)
        which = next(part for part in parts if not any(part in rival for rival in rivals))
        return f"{kind}{which}{takes}{_name(move.target)}{mark}"

    def _kind(self, square: int) -> str:
        return LETTERS[self.fen.pieces.get(square, 0)].upper()

    def _squares(self, side: int) -> list[int]:
        return sorted(square for square, code in self.fen.pieces.items() if colour(code) == side)

    def _attacks(self, origin: int, target: int) -> bool:
        aims = (REACH[(self.fen.pieces[origin] << 6) | origin] >> target) & 1
        return bool(aims) and not BETWEEN[(origin << 6) | target] & self._occupied

    def _is_attacked(self, square: int, by: int) -> bool:
        aimed = _BITS[square]
        return any(
            colour(code) == by and self._attacks(origin, square)
            for origin, code in self.fen.pieces.items()
            if REACH[(code << 6) | origin] & aimed
        )

    def _is_in_check(self, side: int) -> bool:
        pieces = self.fen.pieces
        king = list(pieces)[list(pieces.values()).index(BLACK_KING if side else WHITE_KING)]
        return self._is_attacked(king, 1 - side)

    def _may_castle(self, right: str) -> bool:
        letters = (LETTERS[self.fen.pieces.get(at, 0)] for at in _CASTLINGS.get(right, ()))
        return "".join(letters) == ("KR" if right.isupper() else "kr")

    def _legal(self) -> Iterator[tuple[Move, "Board"]]:
        mover = self.fen.mover
        own = self._squares(mover)
        for origin in own:
            is_pawn = self._kind(origin) == "P"
            reached = [at for at in range(64) if at not in own and self._attacks(origin, at)]
            for target in self._pawn_targets(origin, reached) if is_pawn else reached:
                promotes = is_pawn and not 8 <= target < 56
                for promotion in "NBRQ" if promotes else [""]:
                    move = Move(origin, target, promotion)
                    if not (child := self._after(move))._is_in_check(mover):
                        yield move, child
        for move in self._castlings():
            yield move, self._after(move)

    def _pawn_targets(self, origin: int, attacked: list[int]) -> Iterator[int]:
        pieces, mover = self.fen.pieces, self.fen.mover
        yield from (at for at in attacked if at in pieces or at == self.fen.passed)
        step = -8 if mover else 8
        if origin + step not in pieces:
            yield origin + step
            if origin >> 3 == 1 + 5 * mover and origin + 2 * step not in pieces:
                yield origin + 2 * step

    def _castlings(self) -> Iterator[Move]:
        for right in self.fen.castling:
            king, rook = _CASTLINGS[right]
            step = 1 if rook > king else -1
            if (
                right.islower() == self.fen.mover
                and not BETWEEN[(king << 6) | rook] & self._occupied
            ):
                path = (king, king + step, king + 2 * step)
                if not any(self._is_attacked(square, 1 - self.fen.mover) for square in path):
                    yield Move(king, king + 2 * step)

    def _after(self, move: Move) -> "Board":
        fen, (origin, target, promotion) = self.fen, move
        kind, pieces = self._kind(origin), dict(fen.pieces)
        is_zeroing = kind == "P" or target in pieces
        pieces[target] = pieces.pop(origin)
        if promotion:
            pieces[target] = LETTERS.index(promotion.lower() if fen.mover else promotion)
        if kind == "P" and target == fen.passed:
            del pieces[(origin & 56) | (target & 7)]
        if kind == "K" and abs(target - origin) == 2:
            rook = origin + 3 if target > origin else origin - 4
            pieces[(origin + target) // 2] = pieces.pop(rook)
        kept = (right for right in fen.castling if {origin, target}.isdisjoint(_CASTLINGS[right]))
        after = Fen(
            pieces=pieces,
            mover=1 - fen.mover,
            passed=(origin + target) // 2 if kind == "P" and abs(target - origin) == 16 else None,
            clock=0 if is_zeroing else fen.clock + 1,
            move_number=fen.move_number + fen.mover,
            castling="".join(kept),
        )
        return Board(after)
