"""The command `uci`."""

import sys

from ..game import registry
from ..play.family_tables import FamilyTables
from ..store.library import Library
from .options import Dir


def uci(dir: Dir = None) -> None:
    """Be an engine for any GUI that speaks UCI, and play endings from the library."""
    library = Library(dir)
    ((game, protocols),) = registry.protocols()
    # A stray byte must not end a game.
    lines = (line.decode(errors="replace") for line in sys.stdin.buffer)
    for reply in protocols.engine(lines, lambda: FamilyTables(game, library.open).look_up):
        print(reply, flush=True)
