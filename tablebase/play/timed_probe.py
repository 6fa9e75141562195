"""A probe in a game with the fifty-move rule."""

from collections.abc import Callable
from typing import Any

from .. import words
from ..game.clock import CURSED, MAYBE, category_name
from ..game.outcome import PLAYERS
from ..game.position import Position
from ..game.timed_moves import Timed, Timer
from ..game.value import Entry
from .probe import MateMove, MateProbe, mate_in

_CURSED_PLIES = 10


def _warning(timer: Timer, timed: Timed, plies_passed: int) -> str | None:
    """What a player should know where the clock may run out before mate."""
    if not timed.may_be_delayed:
        return None
    depth = timed.depth or 0
    side = "the side to move" if timed.category > 0 else "the other side"
    without = (
        f"Without the fifty-move rule, {side} mates in {mate_in(depth)} ({words.plies(depth)})."
    )
    left = words.plies(max(timer.limit - plies_passed, 0))
    if abs(timed.category) == MAYBE:
        return (
            f"{without} The clock has {left} left. `generate` gives this table the dtz to decide."
        )
    if abs(timed.category) == CURSED:
        return f"{without} But the clock has {left} left, and it cannot be reset in time to win."
    return f"{without} With it, mate may take longer."


def timed_columns(timer: Timer, timed: Timed, position: Position) -> dict[str, Any]:
    """What `probe` and `label` both say of a position."""
    value = timed.value
    return {
        **value.columns(position.game),
        "winner": value.winner(position),
        "mate_in": mate_in(timed.depth or 0) if value.name in ("win", "loss") else None,
        "warning": _warning(timer, timed, position.clock),
        "category": category_name(timed.category),
        "dtz": timed.dtz,
    }


class TimedProber:
    def __init__(self, timer: Timer, look_up: Callable[[Position], Entry]) -> None:
        self._timer = timer
        self._look_up = look_up

    def probe(
        self, variant: str, position: Position, line: list[str]
    ) -> tuple[MateProbe, list[str]]:
        """With the moves that are as good as the first."""
        game, children = position.game, position.moves()
        ranked = self._timer.ranked(position, self._look_up)
        own = self._timer.position(self._look_up(position), position.clock, list(ranked.values()))
        moves = [
            MateMove(
                move=name,
                **timed.value.columns(game),
                board=children[name].board_with_clock,
                category=category_name(timed.category),
                dtz=timed.dtz,
            )
            for name, timed in ranked.items()
        ]
        found = MateProbe(
            variant=variant,
            board=position.board_with_clock,
            to_move=PLAYERS[position.turn] if position.sided else None,
            terminal=position.is_over,
            line=line,
            moves=list(moves),
            **timed_columns(self._timer, own, position),
        )
        top = max((timed.rank for timed in ranked.values()), default=0)
        return found, [name for name, timed in ranked.items() if timed.rank == top]

    def line_against_the_clock(self, position: Position) -> tuple[list[str], Position | None]:
        """Best play until the clock no longer matters, and the position there.

        Where the rule draws, that never happens. It is then the first few plies, and None.
        """
        line: list[str] = []
        while not self._is_free(position):
            name, timed = next(iter(self._timer.ranked(position, self._look_up).items()))
            is_long = len(line) >= _CURSED_PLIES and abs(timed.category) == CURSED
            if is_long or position.clock >= self._timer.limit:
                return line, None
            line.append(name)
            position = position.moves()[name]
        return line, position

    def until_drawn(self, position: Position, line: list[str]) -> list[str]:
        """A drawing line ends when the clock runs out."""
        for ply, move in enumerate(line):
            if position.clock >= self._timer.limit:
                return line[:ply]
            position = position.moves()[move]
        return line

    def _is_free(self, position: Position) -> bool:
        return self._timer.mates_in_time(self._look_up(position).value.depth or 0, position.clock)
