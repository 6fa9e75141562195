"""Setting up a search: its time, its share of memory, and the tables that it may stop at."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from .. import machine, progress, words
from ..errors import InputError
from ..game.interface import Game
from ..store.dataset import StoredDataset
from ..store.library import Library, Target
from .estimate import parse_size

if TYPE_CHECKING:
    from ..prover.search import Search

ROWS_SHARE = 5
"""A fifth of a proof's memory is for its rows."""

_BASE_MEMORY = 450_000_000
_THREAD_MEMORY = 25_000_000
_MIN_ROOM = 40_000_000
_UNITS = {"d": 86_400, "h": 3600, "m": 60, "s": 1, "": 1}
_SPAN = (
    r"(\d{1,9}(?:\.\d{1,9})?) ?"
    r"(?:(d)(?:ays?)?|(h)(?:ours?|rs?)?|(m)(?:inutes?|ins?)?|(s)(?:econds?|ecs?)?|$) ?"
)


def parse_time(text: str) -> float:
    """Seconds from `30m`, `1h30m` or `90`."""
    plain = text.strip().lower()
    seconds = sum(float(n) * _UNITS["".join(unit)] for n, *unit in re.findall(_SPAN, plain))
    if re.sub(_SPAN, "", plain) or not seconds:
        raise InputError(f"--time takes a length such as 90s, 30m or 2h, not '{words.echo(text)}'.")
    return seconds


@dataclass(frozen=True)
class SearchLimits:
    """What a search may use."""

    threads: int
    room: int
    """Bytes, beyond those of the libraries and the threads."""
    seconds: float | None

    @classmethod
    def of(cls, threads: int | None, memory: str | int | None, time: str | float | None) -> Self:
        limit = machine.safe_memory() if memory is None else parse_size(memory)
        spare = limit - _BASE_MEMORY - _MIN_ROOM
        threads = threads or max(1, min(machine.cores(), spare // (2 * _THREAD_MEMORY)))
        if spare < threads * _THREAD_MEMORY:
            least = words.size(limit - spare + threads * _THREAD_MEMORY)
            raise InputError(f"a search needs {least} of memory. Allow more --memory.")
        seconds = None if time is None else parse_time(str(time))
        return cls(threads, cls.room_in(limit, threads), seconds)

    @staticmethod
    def room_in(memory: int, threads: int) -> int:
        return max(memory - _BASE_MEMORY - threads * _THREAD_MEMORY, _MIN_ROOM)

    def search(
        self,
        game: Game,
        tables: Sequence[StoredDataset],
        reserved: int = 0,
        *,
        obeys_clock: bool = False,
    ) -> "Search":
        from ..prover.compiled_game import compiled_game_for  # numba is slow to import
        from ..prover.endgames import EndgameTables
        from ..prover.search import Search

        endgames = EndgameTables(tables, self.threads, obeys_clock=obeys_clock)
        compiled = compiled_game_for(game)
        held = endgames.bytes + game.costs.held_bytes + compiled.lemmas.memo_bytes
        room = self.room - reserved - held
        if room < _MIN_ROOM // 4:
            lack = words.size(_MIN_ROOM - room)
            raise InputError(f"a search of {game.variant} needs {lack} more. Allow more --memory.")
        return Search(compiled, endgames, self.threads, room, self.seconds)


def tables_for(
    game: Game, library: Library, room: int, *, quiet: bool = False
) -> list[StoredDataset]:
    """Those of the game's endgame tables that are in the library and fit so many bytes."""
    from ..prover.endgames import memory_for

    found, stages = [], set[int]()
    for name in game.endgame_tables():
        if (library.path / name).exists() and library.has(target := Target.named(name)):
            folder = library.open_target(target)
            own = folder.index().stages
            if not stages.isdisjoint(own):
                continue
            if memory_for(folder) > room:
                progress.say(f"note: {name} would help the search, but needs more --memory.")
                continue
            found.append(folder)
            stages = stages | own
            room = room - memory_for(folder)
    if found and not quiet:
        progress.say(f"Using {words.listed(folder.manifest.variant for folder in found)}.")
    return found
