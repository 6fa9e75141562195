"""Solve two-player games into Parquet tablebases, and question them with SQL.

>>> import tablebase
>>> table = tablebase.generate("tictactoe")
>>> table.sql("SELECT games FROM plies WHERE ply = 5").item()
Decimal('1440')

The names in `__all__` are the whole public interface.
"""

from .analyse.probe import Move, Probe
from .api import Dataset, generate, open
from .errors import DamagedDatasetError, InputError, TablebaseError
from .pipeline.estimate import Estimate

__all__ = [
    "DamagedDatasetError",
    "Dataset",
    "Estimate",
    "InputError",
    "Move",
    "Probe",
    "TablebaseError",
    "generate",
    "open",
]
