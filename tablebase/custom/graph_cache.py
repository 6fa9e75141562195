"""Listing a user's game, and the cache that spares doing so again."""

import hashlib
import os
import sys
import time
import zipfile
from contextlib import redirect_stdout, suppress
from pathlib import Path

import numpy as np

from .graph import Facts, Graph
from .rules import Rules
from .source import Source

_WORTH_KEEPING = 2.0  # seconds to list


def graph_of(
    source: Source,
    name: str,
    rules: Rules,
    plies: int | None,
    memory: int | None,
    threads: int | None,
    trusts_cache: bool,
) -> Graph:
    from platformdirs import user_cache_path

    owner = hashlib.sha256(os.fsencode(source.path.absolute())).hexdigest()[:16]
    cache = user_cache_path("tablebase") / "graphs" / f"{name}-{owner}.npz"
    stamp = _stamp(source.stamp) if plies is None and source.stamp else None
    graph = _load(cache, stamp) if stamp and trusts_cache else None
    if graph is None:
        from .caller import Caller  # Arrow's functions are slow to import
        from .enumerator import list_positions
        from .tabulate import tabulate

        started = time.monotonic()
        with redirect_stdout(sys.stderr):  # what the rules print is no result
            caller = Caller(source, rules)
            listing = list_positions(caller, name, plies, memory, threads)
            graph = tabulate(listing, caller, plies is not None, threads)
        if plies is None:
            source.check(bool(Facts(*graph.facts.tolist()).cycles))
        if stamp and time.monotonic() - started > _WORTH_KEEPING:
            _save(cache, stamp, graph)
    return graph


def _stamp(of_the_rules: str) -> str:
    """Of the rules, the Python that runs them, and the code that lists them."""
    digest = hashlib.sha256(f"{of_the_rules} {sys.version}".encode())
    for path in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _load(cache: Path, stamp: str) -> Graph | None:
    with (
        suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile),
        np.load(cache) as kept,
    ):
        if kept["stamp"] == stamp:
            return Graph(*(kept[field] for field in Graph._fields))
    return None


def _save(cache: Path, stamp: str, graph: Graph) -> None:
    """A zip file checks itself, so one that is cut short is only listed again."""
    with suppress(OSError):
        cache.parent.mkdir(parents=True, exist_ok=True)
        np.savez(cache, stamp=stamp, **graph._asdict())
