"""Chess: endings of up to six pieces, and the 3x3 board.

Its modules build their tables when imported, so they wait until a variant is asked for.
"""

import re
from collections.abc import Sequence
from itertools import combinations_with_replacement

from tablebase.game.family import Family, NameProblem
from tablebase.game.interface import Game
from tablebase.game.protocols import Protocols

_MAX_PIECES = 6


def build(given: Sequence[str]) -> Game:
    name = "".join(given)
    if name == "3x3":
        from .small import Small

        return Small()
    if shorthand(given):
        raise NameProblem("it stands for several tables, and only `tablebase generate` takes it")
    sides = re.fullmatch(r"(k[qrbnp]*)(?:vs?)?(k[qrbnp]*)", name)
    if not sides:
        raise NameProblem("it needs each side's pieces, king first")
    if len(sides[1] + sides[2]) > _MAX_PIECES:
        raise NameProblem(f"endings have up to {_MAX_PIECES} pieces, kings included")
    from .endings import Ending

    return Ending(sides[1].upper() + sides[2])


def shorthand(given: Sequence[str]) -> list[str]:
    if not (found := re.fullmatch(f"n([3-{_MAX_PIECES}])", "".join(given))):
        return []
    from .endings import stage_of, variant_of

    others = combinations_with_replacement("QRBNqrbnPp", int(found[1]) - 2)
    return list(dict.fromkeys(variant_of(stage_of("Kk" + "".join(own))) for own in others))


def any_table() -> Game:
    from .endings import Endings

    return Endings()


def protocols() -> Protocols:
    from . import lichess, uci

    return Protocols(lichess.ROUTES, uci.engine)


FAMILY = Family(
    name="chess",
    title="Chess",
    pattern="chess-(MATERIAL | nN | 3x3)",
    example="chess-kqvk",
    build=build,
    solves="every ending of up to six pieces, and the whole 3x3 board",
    known="unsolved; wins and draws are known up to seven pieces (published: Lomonosov, Syzygy)",
    ladder=("chess-kqvk", "chess-kqvkr", "chess-krbvkr"),
    shorthand=shorthand,
    any_table=any_table,
    protocols=protocols,
)
