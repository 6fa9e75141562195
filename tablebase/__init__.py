"""Solve two-player games into Parquet tablebases, and question them with SQL.

>>> import tablebase
>>> table = tablebase.generate("tictactoe")
>>> table.sql("SELECT games FROM plies WHERE ply = 5").item()
1440

The names in `__all__` are the whole public interface.
"""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import DamagedDatasetError, InputError, TablebaseError, UnfinishedError

if TYPE_CHECKING:
    from .api import (
        Dataset,
        Estimate,
        Move,
        Probe,
        Proof,
        Rules,
        Verified,
        count,
        games,
        generate,
        info,
        label,
        matrix,
        odds,
        open,
        prove,
    )

__all__ = [
    "DamagedDatasetError",
    "Dataset",
    "Estimate",
    "InputError",
    "Move",
    "Probe",
    "Proof",
    "Rules",
    "TablebaseError",
    "UnfinishedError",
    "Verified",
    "count",
    "games",
    "generate",
    "info",
    "label",
    "matrix",
    "odds",
    "open",
    "prove",
]

# In a checkout, `generators` and `queries` lie beside this package; a wheel puts them inside it.
if not Path(__path__[0], "generators").is_dir():
    __path__.append(str(Path(__path__[0]).parent))

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The command line imports this package too, and must start fast."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(".api", __name__), name)

    def __dir__() -> list[str]:
        return __all__
