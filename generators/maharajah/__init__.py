"""The Maharajah and the Sepoys: one royal queen-and-knight against a whole chess army."""

from collections.abc import Sequence

from tablebase.game.family import Family, NameProblem, Options
from tablebase.game.interface import Game
from tablebase.game.logic import KeyLogic
from tablebase.game.search import Heuristics

from . import search
from .codec import MaharajahCodec
from .index import MaharajahIndex
from .notation import MaharajahNotation
from .rules import MAX_MOVES, MaharajahRules


class Maharajah(Game):
    codec: MaharajahCodec
    notation: MaharajahNotation
    max_moves = MAX_MOVES

    def __init__(self, width: int, height: int) -> None:
        self.variant = "maharajah" + (f"-{width}x{height}" if (width, height) != (8, 8) else "")
        self.rules = (
            f"On {width}x{height}, White has only the Maharajah, which moves as a queen or a "
            "knight and is royal, against Black's army. The rules are those of chess, with no "
            "promotion and no castling. Mate loses; stalemate and endless play are draws."
        )
        self.codec = MaharajahCodec(width, height)
        self._rules = MaharajahRules(self.codec)
        self.notation = MaharajahNotation(self._rules)
        self.index = MaharajahIndex(self._rules)

    def build_logic(self) -> KeyLogic:
        return self._rules.logic()

    def build_start(self) -> int:
        back, width = self.codec.back_rank, self.codec.width
        home = "".join("M" if piece == "k" else "." for piece in back)
        ranks = [back, "p" * width, *["." * width] * (self.codec.height - 3), home]
        return self.codec.pack(self.notation.squares_of("".join(ranks[::-1])), 0)

    def build_heuristics(self) -> Heuristics:
        return search.heuristics(self._rules, self.start, self.notation.names)


def build(given: Sequence[str]) -> Maharajah:
    options = Options(given)
    width, height = options.size(most=8, default=(8, 8))
    options.finish()
    if height < 4:
        raise NameProblem("the height runs from 4 to 8")
    return Maharajah(width, height)


FAMILY = Family(
    name="maharajah",
    title="Maharajah and the Sepoys",
    pattern="maharajah[-WxH]",
    example="maharajah",
    build=build,
    solves="a proof of 8x8, and tables of up to three files",
    known="Black wins, within 25 moves (published)",
    aliases={"maharajah-and-the-sepoys": "maharajah"},
    ladder=("maharajah-2x4", "maharajah-3x4"),
)
