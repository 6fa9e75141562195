"""A game of OpenSpiel as Rules.

OpenSpiel has no key for a state. Ours is its printed board and whose turn it is, which may leave
out something that matters. So two states with one key are compared whenever they meet, and a game
that shows a difference is refused.
"""

import hashlib
import random
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NoReturn

from .. import limits, words
from ..errors import InputError
from ..game.outcome import DRAW, PLAYERS, VALUES
from .naming import with_settings
from .rules import Definition, Rules
from .source import Source

PREFIX = "openspiel:"
_TYPED = re.compile(r"([a-z][a-z0-9_]*)\s*(?:\(([-\w\s.,;=+]*)\))?", re.ASCII)
_RANDOM_GAMES = 300


def is_named(typed: str) -> bool:
    return typed.lower().startswith(PREFIX)


def _library() -> Any:
    try:
        import pyspiel
    except ImportError:
        raise InputError(
            "this game needs OpenSpiel. Install it with `pip install open_spiel`."
        ) from None
    return pyspiel


def _read(typed: str) -> tuple[str, dict[str, Any]]:
    """The game's short name, and the parameters that are not at their defaults."""
    found = _TYPED.fullmatch(typed[len(PREFIX) : limits.NAME_CHARACTERS].strip())
    if not found:
        raise InputError(
            f"{words.echo(typed)} is malformed. The pattern is {PREFIX}NAME(PARAMETER=VALUE,...)."
        )
    kinds = {kind.short_name: kind for kind in _library().registered_games()}
    if found[1] not in kinds:
        offers = words.did_you_mean(words.nearest(found[1], kinds))
        raise InputError(f"OpenSpiel has no game called {found[1]}.{offers}")
    if problem := _why_unsolvable(kinds[found[1]]):
        raise InputError(f"OpenSpiel's {found[1]} {problem}.")
    defaults = kinds[found[1]].parameter_specification
    # A dataset's manifest names its game too, and must not make us read a file.
    defaults = {name: own for name, own in defaults.items() if "file" not in name}
    pairs = [part.partition("=")[::2] for part in (found[2] or "").split(",") if part.strip()]
    given = {name.strip(): _parameter(name.strip(), text.strip(), defaults) for name, text in pairs}
    return found[1], {name: own for name, own in sorted(given.items()) if own != defaults[name]}


def _parameter(name: str, text: str, defaults: dict[str, Any]) -> Any:
    if name not in defaults:
        known = words.listed(defaults) if defaults else "none"
        raise InputError(f"this game has no parameter '{words.echo(name)}'. It has {known}.")
    # A parameter with no default is a size.
    kind = int if defaults[name] is None else type(defaults[name])
    try:
        return {"true": True, "false": False}[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError, TypeError):
        raise InputError(
            f"the parameter {name} takes a value of type {kind.__name__}, not '{words.echo(text)}'."
        ) from None


def _why_unsolvable(kind: Any) -> str | None:
    if kind.chance_mode != kind.ChanceMode.DETERMINISTIC:
        return "has chance in it, such as dice or cards, and a tablebase needs a game with none"
    if kind.dynamics != kind.Dynamics.SEQUENTIAL:
        return "has simultaneous moves, and a tablebase needs turns. Try `tablebase matrix`"
    if kind.information != kind.Information.PERFECT_INFORMATION:
        return "hides something from a player, and a tablebase needs perfect information"
    if not kind.min_num_players <= 2 <= kind.max_num_players:
        return "is not for two players, and a tablebase needs two"
    if kind.utility not in (kind.Utility.ZERO_SUM, kind.Utility.CONSTANT_SUM):
        return "is not zero-sum, and a tablebase needs one player's gain to be the other's loss"
    return None


class _Key(str):
    """Our state: a position's text. Being no plain value, it keeps the listing in one process."""

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise TypeError("its OpenSpiel state stays in this process")


class Adapter(Rules):
    """A move's name is its action number."""

    def __init__(self, name: str, game: Any) -> None:
        self.name = name
        self.game = game
        self._has_margins = (game.min_utility(), game.max_utility()) not in ((-1, 1), (0, 1))
        self._first = game.new_initial_state().current_player()
        self._states: dict[str, Any] = {}
        """The first that was met with each text."""
        self._outlines: dict[str, int] = {}
        self.start = self._key(game.new_initial_state())

    def _mover(self, state: Any) -> int:
        """At the end it is whoever did not make the last move."""
        if state.is_terminal():
            return int(state.full_history()[-1].player == self._first)
        return int(state.current_player() != self._first)

    def text_of(self, state: Any) -> str:
        rows = "/".join(row.rstrip() for row in str(state).strip("\n").splitlines())
        return f"{rows} {PLAYERS[self._mover(state)]}".strip()

    def _margin(self, state: Any) -> float:
        """For the side to move. In a zero-sum game it is that side's return."""
        first, second = state.returns()[:: -1 if self._first else 1]
        return float((second - first if self._mover(state) else first - second) / 2)

    def _outline(self, state: Any) -> int:
        """A hash of all that a state must share with any other that has its text."""
        if state.is_terminal():
            return hash(repr(self._margin(state) + 0.0))
        return hash(tuple((own, self.text_of(state.child(own))) for own in state.legal_actions()))

    def _key(self, state: Any) -> _Key:
        text, outline = self.text_of(state), self._outline(state)
        self._states.setdefault(text, state)
        if self._outlines.setdefault(text, outline) != outline:
            raise _hiding(self.name, f"two different states are both printed {words.echo(text)}")
        return _Key(text)

    def moves(self, state: str) -> dict[str, _Key]:
        own = self._states[state]
        return {str(action): self._key(own.child(action)) for action in own.legal_actions()}

    def result(self, state: str) -> str | float | None:
        own = self._states[state]
        if not own.is_terminal():
            return None
        margin = self._margin(own)
        if self._has_margins:
            return margin
        if 0 < abs(margin) < self.game.max_utility() - (self.game.utility_sum() or 0) / 2:
            raise InputError(f"{self.name} ends with a return of {margin:g}, which is no margin.")
        return VALUES[DRAW + (margin > 0) - (margin < 0)]

    def text(self, state: str) -> str:
        return str(state)

    def player(self, state: str) -> int:
        return self._mover(self._states[state])

    def play_at_random(self, chance: random.Random) -> None:
        """Long and winding games meet limits and repetitions that the shortest ways do not."""
        state = self.game.new_initial_state()
        while not state.is_terminal():
            state = state.child(chance.choice(state.legal_actions()))
            self._key(state)


def _hiding(name: str, sign: str) -> InputError:
    return InputError(
        f"{name} depends on more than its printed board and whose turn it is: {sign}. A table "
        "would be of another game. Write it as your own game, with all that matters in its state."
    )


class OpenSpiel(Source):
    def __init__(self, typed: str) -> None:
        from importlib.metadata import version

        short_name, parameters = _read(typed)
        settings = ",".join(f"{name}={own}" for name, own in parameters.items())
        self.openspiel = f"{PREFIX}{short_name}({settings})"
        self.path = Path(self.openspiel)
        try:
            game = _library().load_game(short_name, parameters)
            if game.num_players() != 2:
                problem = f"has {game.num_players()} players, and a tablebase needs two"
                raise InputError(f"{self.openspiel} {problem}.")
            name = with_settings(f"openspiel-{short_name.replace('_', '-')}", parameters)
            self.adapter = Adapter(name, game)
        except RuntimeError as error:
            raise InputError(f"OpenSpiel refuses {typed}: {words.echo(str(error))}") from None
        self.sha256 = hashlib.sha256(
            f"{self.openspiel} {version('open_spiel')}".encode()
        ).hexdigest()

    def find_games(self) -> Iterable[Definition]:
        return [self.adapter]

    def describe(self, rules: Rules) -> str:
        title = self.adapter.game.get_type().long_name
        return f"OpenSpiel's {title}, as {self.openspiel}. A move's name is its action number."

    @property
    def stamp(self) -> str:
        return self.sha256

    def check(self, has_cycles: bool) -> None:
        if has_cycles:
            raise _hiding(self.adapter.name, "a position repeats, yet every game there must end")
        chance = random.Random(0)
        for _ in range(_RANDOM_GAMES):
            self.adapter.play_at_random(chance)

    def text_of(self, state: Any) -> str:
        """Raises InputError for a state of another game."""
        if str(state.get_game()) != str(self.adapter.game):
            other = OpenSpiel(f"{PREFIX}{state.get_game()}")
            if other.openspiel != self.openspiel:
                raise InputError(f"this is a state of {other.openspiel}, not {self.openspiel}.")
        return self.adapter.text_of(state)
