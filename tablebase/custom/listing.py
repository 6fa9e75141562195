"""Listing a user's game, and the cache that spares doing so again."""

import hashlib
import os
import sys
import time
import zipfile
from contextlib import redirect_stdout, suppress
from pathlib import Path

import numpy as np

from .graph import Graph
from .source import RulesSource

_WORTH_KEEPING = 2.0  # seconds to list


def graph_of(book: RulesSource, name: str, plies: int | None) -> Graph:
    from platformdirs import user_cache_path

    kind = book.classes[name]
    owner = hashlib.sha256(os.fsencode(book.path.absolute())).hexdigest()[:16]
    cache = user_cache_path("tablebase") / "graphs" / f"{name}-{owner}.npz"
    stamp = _stamp(book)
    # Nothing short of listing it again shows whether a game that reads other files has changed.
    keepable = plies is None and book.is_self_contained
    graph = _load(cache, stamp) if keepable and book.trusts_cache else None
    if graph is None:
        from .enumerator import Enumerator  # Arrow's functions are slow to import
        from .tabulate import tabulate

        started = time.monotonic()
        with redirect_stdout(sys.stderr):  # what the rules print is no result
            graph = tabulate(Enumerator(book, kind), plies)
        if keepable and time.monotonic() - started > _WORTH_KEEPING:
            _save(cache, stamp, graph)
    return graph


def _stamp(book: RulesSource) -> str:
    """Of the rules, the Python that runs them, and the code that lists them."""
    digest = hashlib.sha256(f"{book.sha256} {sys.version}".encode())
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
