"""`odds` and `blunders`: the match that is asked for, and the best way to play it out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from .. import progress, words
from ..errors import InputError
from ..game.interface import Game
from ..play import odds
from ..play.formula import formula_for
from ..play.lines import Moves, set_up, unreachable
from ..play.odds import Experiment, Odds
from ..play.policy import Match, Policy
from ..store.dataset import StoredDataset
from ..store.library import Library

LISTED_COLUMNS = ("game", "plies", "winner", "moves")

_SAMPLED_GAMES, _AGENT_GAMES, _LISTED_GAMES = 1_000_000, 10_000, 20
_CYCLIC_PLIES = 200
_QUICK_CLASSES = 5_000_000  # exact odds over so many take a second or two


class Contest:
    """A match, with the table of its game if there is one."""

    def __init__(
        self,
        library: Library,
        game: Game,
        folder: StoredDataset | None,
        policies: tuple[Policy, Policy],
        board: str | None,
        moves: Moves,
        max_plies: int | None,
        threads: int | None,
    ) -> None:
        line = set_up(game, board, moves)
        if folder and board is not None:
            from ..store.reader import Reader  # only now, so that bad input is answered at once

            if Reader(folder).find(line.origin.key) is None:
                raise unreachable(game, board)
        self._folder = folder
        self._threads = threads
        self._has_own_limit = max_plies is not None
        self._solve = library.generate_command(game.variant)
        limit = _CYCLIC_PLIES if game.index and max_plies is None else max_plies
        self.match = Match(*policies, line.end, limit)
        if not folder and self.match.needs_table:
            name = next(policy.name for policy in policies if policy.needs_table)
            raise InputError(f"{name} play needs the table of {game.variant}. Run `{self._solve}`.")

    @property
    def _is_small(self) -> bool:
        """With cycles, every ply of exact odds may visit the whole table."""
        quick = _QUICK_CLASSES // (100 if self.match.game.index else 1)
        return self._folder is not None and self._folder.manifest.classes < quick

    def odds(self, games: int | None, seed: int) -> Odds:
        """Exact, unless `games` is given or that would cost too much."""
        match, folder, game = self.match, self._folder, self.match.game
        if games:
            return self.experiment(games, seed).run()
        is_stored = folder and odds.is_stored(match, folder)
        if match.random and not is_stored and (formula := formula_for(match.origin, self._threads)):
            return odds.by_formula(match, formula)
        is_cheap = self._is_small or not game.index or self._has_own_limit
        if folder and game.codec.keeps_lead and is_cheap:
            return odds.exact(match, folder, self._threads)

        games = _AGENT_GAMES if match.has_agent else _SAMPLED_GAMES // (10 if game.index else 1)
        why, way = ("cycles", "--max-plies") if folder else ("no table", f"`{self._solve}`")
        sampling = f"this samples {words.counted(games, 'game')}."
        if game.codec.keeps_lead:
            progress.say(f"note: with {why}, {sampling} Exact odds need {way}.")
        else:
            progress.say(f"note: the table leaves out the points won so far, so {sampling}")
        return self.experiment(games, seed).run()

    def experiment(self, games: int | None, seed: int) -> Experiment:
        return Experiment(self.match, self._folder, games or _LISTED_GAMES, seed, self._threads)

    def theory(self) -> Odds | None:
        """The exact odds to set beside a sample, if they come cheaply."""
        match, folder = self.match, self._folder
        is_quick = self._is_small and match.game.codec.keeps_lead and not match.has_agent
        if folder and (is_quick or odds.is_stored(match, folder)):
            return odds.exact(match, folder, self._threads)
        return None

    def blunders(self, sides: Sequence[int]) -> Iterator[dict[str, Any]]:
        """Of the first policy, as each of some sides in turn."""
        from ..play import judging  # numba is slow to import
        from ..play.bulk_prober import BulkProber

        assert self._folder
        if not self.match.game.codec.keeps_lead:
            progress.say("note: this table leaves out the points won so far, and so do its boards.")
        judged, opponent = self.match.policies
        with BulkProber(self.match.game, [self._folder]) as table:
            for side in sides:
                first, second = (opponent, judged) if side else (judged, opponent)
                match = replace(self.match, first=first, second=second)
                yield from judging.blunders(match, side, table)
