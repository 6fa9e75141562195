"""The Python interface. DuckDB, Polars and numba are imported only by the calls that need them."""

from ..custom.rules import Rules
from ..jobs.proofs import Proof
from ..pipeline.estimate import Estimate
from ..play.probe import Move, Probe
from ..verify.dataset import Verified
from .dataset import Dataset
from .libraries import games, generate, info, open
from .tableless import count, label, matrix, odds, prove

__all__ = [
    "Dataset",
    "Estimate",
    "Move",
    "Probe",
    "Proof",
    "Rules",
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
