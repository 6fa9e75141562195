"""Listing every position of a user's game, breadth first. A dict decides which states are equal."""

import gc
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import count, islice, repeat
from typing import Any

import numpy as np

from .. import machine, progress
from . import forks
from .caller import BATCH, Caller, numbers
from .chance import refuse_chance
from .listing import Listing

_WIDE_PLY = 5000  # positions, which are worth sharing out


def list_positions(
    caller: Caller, name: str, plies: int | None, memory: int | None, threads: int | None
) -> Listing:
    """With `plies`, it makes no move beyond them."""
    processes = threads or machine.cores()
    is_collecting = gc.isenabled()
    gc.disable()  # it would walk all the states again and again
    try:
        if processes > 1 and plies is None and forks.are_possible(caller):
            with suppress(forks.Doubt):
                return _Enumerator(caller, name, memory).run(plies, processes)
        return _Enumerator(caller, name, memory).run(plies, 1)
    finally:
        if is_collecting:
            gc.enable()


class _Enumerator:
    def __init__(self, caller: Caller, name: str, memory: int | None) -> None:
        self._caller = caller
        self._name = name
        self._listing = Listing(caller, memory)
        self._states = [caller.start]
        self._number = defaultdict[Any, int](count(1).__next__, {caller.start: 0})
        self._began = time.monotonic()

    def run(self, plies: int | None, processes: int) -> Listing:
        listing, states = self._listing, self._states
        with progress.bar("Listing", None, " positions") as advance:
            while (first := listing.visited) < (stop := len(states)):
                if processes > 1 and stop - first >= _WIDE_PLY and forks.suit(self._caller, states):
                    self._refuse_chance()
                    forks.finish(self._caller, listing, states, processes, advance)
                    return listing
                for at in range(first, stop, BATCH):
                    batch = states[at : min(at + BATCH, stop)]
                    self._visit(batch, expand=len(listing.layers) - 1 != plies)
                    advance(len(batch))
                listing.end_ply()
        self._refuse_chance()
        listing.states = states
        by_batch = (self._relatives(states[at : at + BATCH]) for at in range(0, stop, BATCH))
        listing.relatives = list(map(np.concatenate, zip(*by_batch, strict=True)))
        return listing

    def _refuse_chance(self) -> None:
        refuse_chance(self._caller, self._name, self._states, time.monotonic() - self._began)

    def _visit(self, batch: Sequence[Any], expand: bool) -> None:
        visit, children = self._caller.visit(batch, expand)
        try:
            found = numbers(map(self._number.__getitem__, children), len(children))
        except Exception as error:
            self._caller.refuse_unhashable(batch)
            raise self._caller.source.failure(error, "") from None
        newest_first = islice(reversed(self._number), len(self._number) - len(self._states))
        self._states += reversed(list(newest_first))
        self._listing.add(visit, found, len(self._states))

    def _relatives(self, batch: Sequence[Any]) -> list[Any]:
        return [
            numbers(map(self._number.get, own, repeat(-1)), len(own))
            for own in self._caller.relatives(batch)
        ]
