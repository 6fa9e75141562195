"""Where a user's games come from, and how a fault in them names its place."""

import hashlib
import inspect
import traceback
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from .. import words
from ..errors import InputError
from .naming import name_of, settings_of
from .rules import Definition, Rules


class Source(ABC):
    path: Path
    """Of the user's code."""
    sha256: str
    """Likewise."""
    openspiel: str | None = None
    """The game's name there, if it is one of OpenSpiel's."""

    @abstractmethod
    def find_games(self) -> Iterable[Definition]:
        pass

    @cached_property
    def games(self) -> dict[str, Definition]:
        found: dict[str, Definition] = {}
        for game in self.find_games():
            first = found.setdefault(name := name_of(game), game)
            if not _is_same(first, game):
                raise InputError(f"two games in {self.path} are called {name}. Give each a `name`.")
        return found

    def rules_of(self, game: Definition) -> Rules:
        if isinstance(game, Rules):
            return game
        if needs_arguments(game):
            raise InputError(
                f"{game.__name__} takes arguments, so a game is one of its instances. Make one, "
                f"as in `game = {game.__name__}(...)`."
            )
        try:
            return game()
        except Exception as error:
            raise self.failure(error, "") from None

    def describe(self, rules: Rules) -> str:
        """For the data card."""
        text = " ".join(inspect.cleandoc(type(rules).__doc__ or "Not stated.").split())
        settings = [f"{name} = {words.echo(str(own))}" for name, own in settings_of(rules).items()]
        return f"{text} In this variant, {words.listed(settings)}." if settings else text

    # What a source may know better.

    @property
    def stamp(self) -> str | None:
        """A text that changes whenever the games may have. With none, they are never cached."""
        return None

    @property
    def may_use_chance(self) -> bool:
        return False

    def run_again(self, name: str) -> Rules | None:
        """The same game as another process would get it."""
        return None

    def check(self, has_cycles: bool) -> None:  # noqa: B027 (most have nothing to check)
        """Raises InputError if the listed game cannot be the one that is meant."""

    # Faults.

    def failure(self, error: BaseException, place: str, line: int | None = None) -> InputError:
        """An exception from the user's code, with the last line of theirs that it passed."""
        if isinstance(error, InputError):
            return error
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(self.path)]
        detail = str(error)
        if isinstance(error, SyntaxError) and error.filename == str(self.path):
            lines = [error.lineno]
            detail = error.msg
        problem = type(error).__name__ + (f": {words.echo(detail)}" if detail else "")
        return self.fault(lines[-1] if lines else line, f"{problem.rstrip('.')}{place}")

    def fault(self, line: int | None, problem: str) -> InputError:
        return InputError(f"{self.path}{f', line {line}' if line else ''}: {problem}.")


def needs_arguments(kind: type[Rules]) -> bool:
    try:
        inspect.signature(kind.__init__).bind(None)
    except TypeError:
        return True
    return False


def _is_same(one: Definition, other: Definition) -> bool:
    """Of two with one name. Instances may have been altered after they were made."""
    if isinstance(one, type) or isinstance(other, type):
        return one is other or type(one) is other or one is type(other)
    ours, theirs = ({**vars(own), "_arguments": None} for own in (one, other))
    with suppress(ValueError):  # arrays do not compare
        return type(one) is type(other) and ours == theirs
    return False


class Objects(Source):
    """Classes and instances of the running program, such as a notebook's."""

    def __init__(self, games: Iterable[Definition]) -> None:
        self._games = list(games)
        first = self._games[0]
        kind = first if isinstance(first, type) else type(first)
        code = getattr(inspect.unwrap(kind.moves), "__code__", None)
        is_written = code and kind.moves is not Rules.moves
        self.path = Path(code.co_filename if code and is_written else kind.__name__)
        text = kind.__qualname__
        with suppress(OSError, TypeError):
            text = inspect.getsource(kind)
        self.sha256 = hashlib.sha256(text.encode(errors="replace")).hexdigest()

    def find_games(self) -> Iterable[Definition]:
        return self._games
