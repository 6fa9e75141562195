"""One run of a proof's search, which leaves what the next needs to resume."""

import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ... import progress, words
from ...errors import DamagedDatasetError, UnfinishedError
from ...game.interface import CustomGame
from ...game.position import Place, Position
from ...game.value import Value
from ...prover.certificate import Certifier, goals_for
from ...prover.claims import Contradiction, narrowing, securing
from ...prover.guide import Guide, Spread
from ...prover.parts import Parts
from ...prover.searcher import Searcher
from ...prover.winning_line import winning_line
from ...store import files
from ...store.dataset import StoredDataset
from ...store.library import Library
from ...store.proof import proof_name
from ...store.proof_rows import Rows
from ..searching import ROWS_SHARE, SearchLimits
from . import finished
from .request import Proved, Request

_WITHOUT_ROWS = "answers"  # of a cluster, which a certificate could not use


class ProofRun:
    def __init__(
        self,
        library: Library,
        root: Position,
        request: Request,
        limits: SearchLimits,
        tables: Sequence[StoredDataset],
    ) -> None:
        self._library = library
        self._root = root
        self._request = request
        self._limits = limits
        self._name = proof_name(root)
        self._work: Path = library.work_folder(self._name)
        self._saved = self._work / "transpositions"
        self._reserved = limits.room // ROWS_SHARE
        self._search = limits.search(root.game, tables, self._reserved)
        self._parts = Parts(self._search)
        self._shelf = finished.Shelf(self._work / "parts", root.game, tables)
        self._found = Proved(Value.by_rules(root))
        self._trusted: set[str] = set()
        """The digests of the parts that the search's results rest on."""
        self._children: dict[Place, Value] = {}

    def run(self, publish: Callable[[Proved, Rows], Proved]) -> Proved:
        search, certificate = self._search, self._request.certificate
        parts = self._finished_parts()
        wanted = self._restore() or certificate
        search.save = lambda: self._save(wanted)
        try:
            with search, ExitStack() as stack:
                self._show_openings()
                for part in parts:
                    self._parts.add(part)
                guide = Guide(search, self._parts, self._request.hints, self._spread(stack))
                rows = self._solve(guide)
            if rows:
                done = publish(self._found, rows)
                self._found = replace(done, best_move=done.best_move or self._found.best_move)
        except Contradiction:
            if not parts:
                raise
            raise DamagedDatasetError(
                f"a proof that {self._name} reuses contradicts the search. `tablebase verify` "
                f"names it. Move it away, delete {self._work}, and prove again."
            ) from None
        except (UnfinishedError, KeyboardInterrupt, OSError) as stop:
            with suppress(OSError):
                search.save()
            if not isinstance(stop, UnfinishedError):
                raise
            self._found.stopped = str(stop)
        else:
            if certificate or not wanted:
                self._saved.unlink(missing_ok=True)
            if certificate:
                self._shelf.clear()
        finally:
            shutil.rmtree(self._work / "cluster", ignore_errors=True)
        return replace(self._found, positions=search.nodes, seconds=time.monotonic() - search.began)

    def _finished_parts(self) -> list[Rows]:
        found = {}
        if not self._request.force:
            tables = self._search.endgames.folders
            found = finished.in_library(self._library, self._root.game, tables, self._reserved // 2)
        found |= self._shelf.read()
        self._trusted.update(found)
        if self._request.cluster and not self._request.certificate:
            self._trusted.add(_WITHOUT_ROWS)
        return list(found.values())

    def _spread(self, stack: ExitStack) -> Spread | None:
        if not self._request.cluster:
            return None
        if isinstance(self._root.game, CustomGame):
            progress.say(f"note: {self._name} is searched here: your rules never go to a cluster.")
            return None
        from .errands import spreading

        setting = self._request, self._search, self._limits, self._work / "cluster"
        return stack.enter_context(spreading(*setting, self._shelf, self._keep))

    def _keep(self, name: str, rows: Rows) -> None:
        self._trusted.add(name)
        self._parts.add(rows)

    def _solve(self, guide: Guide) -> Rows | None:
        root, search, found = self._root, self._search, self._found
        certifier = (
            Certifier(search, self._parts, self._reserved) if self._request.certificate else None
        )
        openings = guide.in_order(root) if self._request.openings else []
        for child in openings:
            self._solve_opening(guide, certifier, child, len(openings))
        for value in self._narrowing(guide, root):
            found.value = value.within(found.value)
            self._report(f"for the side to move, {found.value.outlook(root.game)}")
        if not root.is_over:
            (moves,) = search.each(lambda own, _: securing(own, root, found.value.low), [0])
            found.best_move = moves[0]
        if not certifier:
            if root.game.shows_line:
                line = partial(
                    winning_line, value=found.value.low, written=self._parts.winning_move
                )
                (found.line,) = search.each(line, [root])
                found.best_move = next(iter(found.line), found.best_move)
            return None
        goals = goals_for(root, found.value.low)
        for child in openings:
            goals += goals_for(child, self._children[child.place].low, 1)
        with progress.bar("Writing", None, " positions") as advance:
            return certifier.rows(goals, advance)

    def _narrowing(self, guide: Guide, position: Position) -> Iterator[Value]:
        known = self._parts.value(position)
        if known.is_exact and position is not self._root:
            return iter([known])
        (first,) = self._search.each(Searcher.first_bound, [position])
        return narrowing(position, lambda claim: guide.decide(position, claim.bound), first)

    def _solve_opening(
        self, guide: Guide, certifier: Certifier | None, child: Position, openings: int
    ) -> None:
        """Its strategies are put by at once, since the search may forget them."""
        root = self._root
        is_finished = self._parts.value(child).is_exact
        for value in self._narrowing(guide, child):
            self._children[child.place] = value
            self._show_openings()
        move = next(name for name, own in root.moves().items() if own.place == child.place)
        self._report(f"by {move}, {self._found.openings[move].outlook(root.game)}")
        if certifier and not is_finished:
            with progress.bar("Writing", None, " positions") as advance:
                rows = certifier.rows(goals_for(child, value.low), advance, openings)
            self._keep(self._shelf.keep(rows), rows)

    def _show_openings(self) -> None:
        root, found = self._root, self._found
        if self._request.openings:
            for move, child in root.moves().items():
                value = self._children.get(child.place) or Value.by_rules(child)
                found.openings[move] = value.of_move(root, child)
            lows, highs = zip(*(own.bounds for own in found.openings.values()), strict=True)
            found.value = found.value.within(Value(max(lows), max(highs)))

    def _report(self, news: str) -> None:
        if (spent := int(time.monotonic() - self._search.began)) >= 10:
            progress.say(f"After {words.duration(spent)}: {news}.")

    def _save(self, certificate: bool) -> None:
        with files.atomic(self._saved) as file:
            parts = " ".join(self._trusted)
            file.write(f"{self._search.compiled.stamp}\n{parts}\n{certificate:d}".encode())
            self._search.transpositions.save(file)

    def _restore(self) -> bool:
        """Load a stopped run's transposition table, unless other code, rules or parts made it.

        Returns whether that run wanted a certificate.
        """
        for draft in self._work.glob(".*.tmp"):
            draft.unlink(missing_ok=True)
        with suppress(OSError), self._saved.open("rb") as file:
            is_ours = file.readline(1000) == f"{self._search.compiled.stamp}\n".encode()
            if is_ours and self._trusted.issuperset(file.readline().decode("latin-1").split()):
                progress.say(f"Resuming {self._name}.")
                certificate = file.read(1) == b"1"
                self._search.transpositions.restore(file)
                return certificate
        return False
