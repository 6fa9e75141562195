"""`matrix`: a zero-sum game in one simultaneous move, as a linear program."""

from dataclasses import dataclass
from typing import NamedTuple

import highspy
import numpy as np

from ..errors import InputError

_TOLERANCE = 1e-10


class Payoffs(NamedTuple):
    rows: list[str]
    columns: list[str]
    gains: list[list[float]]
    """What the row player wins from the column player."""


@dataclass(frozen=True)
class Share:
    strategy: str
    probability: float


@dataclass(frozen=True)
class Equilibrium:
    value: float
    """For the row player."""
    row_player: list[Share]
    column_player: list[Share]


def solve(payoffs: Payoffs) -> Equilibrium:
    gains = np.array(payoffs.gains)
    # The solver's tolerances are absolute, and no strategy changes with the origin or the unit.
    unit = gains / (np.abs(gains).max() or 1)
    scaled = (unit - unit.min()) / (np.ptp(unit) or 1)
    height, width = gains.shape

    program = highspy.Highs()  # type: ignore[no-untyped-call]
    program.setOptionValue("output_flag", False)
    for option in ("primal_feasibility_tolerance", "dual_feasibility_tolerance"):
        program.setOptionValue(option, _TOLERANCE)
    program.setOptionValue("small_matrix_value", 1e-12)
    # The row player's mix, and then the gain that it secures against every column.
    program.addVars(height + 1, np.zeros(height + 1), np.full(height + 1, np.inf))
    program.changeColCost(height, -1.0)
    every = np.arange(height + 1, dtype=np.int32)
    for column in scaled.T:
        program.addRow(0.0, np.inf, height + 1, every, np.append(column, -1.0))
    program.addRow(1.0, 1.0, height, every[:-1], np.ones(height))
    program.run()
    if program.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        raise InputError("HiGHS finds no optimum: the payoffs differ too much in size. Round them.")
    solution = program.getSolution()
    # The column player's mix is the dual.
    found = (np.maximum(x, 0) for x in (solution.col_value[:height], solution.row_dual[:width]))
    rows, columns = (mix / mix.sum() + 0.0 for mix in found)
    terms = rows[:, None] * gains * columns
    value = float(terms.sum())
    return Equilibrium(
        0.0 if abs(value) <= 1e-14 * np.abs(terms).sum() else value,
        list(map(Share, payoffs.rows, rows.tolist())),
        list(map(Share, payoffs.columns, columns.tolist())),
    )
