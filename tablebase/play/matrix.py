"""`matrix`: a zero-sum game in one simultaneous move, as a linear program."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import limits
from ..errors import InputError

Floats = NDArray[np.float64]

_EXACT_WORK = 10**8  # products of two words: a second or two
_SOLVER_TOLERANCE = 1e-10
_CHECK_TOLERANCE = 1e-9
_ROUNDING = 1e-15


class Payoffs(NamedTuple):
    rows: list[str]
    columns: list[str]
    gains: Sequence[Sequence[Fraction | float]]
    """What the row player wins from the column player."""

    @classmethod
    def of_numbers(cls, table: Any) -> "Payoffs":
        """A list of rows, or an array. The strategies are numbered from 1."""
        cells = np.asarray(table, object)
        is_table = cells.ndim == 2 and cells.size and max(cells.shape) <= limits.STRATEGIES
        if not is_table or not all(isinstance(c, Real) and math.isfinite(c) for c in cells.flat):
            raise InputError(
                "payoffs are rows of finite numbers, all of one length, such as [[0, 1], [1, 0]]. "
                f"Each player has up to {limits.STRATEGIES} strategies."
            )
        rows, columns = ([str(number + 1) for number in range(size)] for size in cells.shape)
        return cls(rows, columns, [[Fraction(str(cell)) for cell in row] for row in cells + 0])


class _Answer(NamedTuple):
    value: float
    rows: list[float]
    columns: list[float]


@dataclass(frozen=True)
class Share:
    strategy: str
    probability: float


@dataclass(frozen=True)
class Equilibrium:
    """The value of a payoff table, and a `strategy` and a `probability` for each way to play."""

    value: float
    """For the row player."""
    row_player: list[Share]
    column_player: list[Share]


def solve(payoffs: Payoffs) -> Equilibrium:
    """Exactly, if the table is small; else in doubles, with the answer checked."""
    found = _solve_exactly(payoffs.gains) or _solve_in_doubles(np.array(payoffs.gains, float))
    return Equilibrium(
        found.value,
        list(map(Share, payoffs.rows, found.rows)),
        list(map(Share, payoffs.columns, found.columns)),
    )


def _solve_exactly(gains: Sequence[Sequence[Fraction | float]]) -> _Answer | None:
    """None if the numbers would grow too long."""
    height, width = len(gains), len(gains[0])
    cells = [Fraction(gain) for row in gains for gain in row]
    unit = 1
    largest = math.ceil(max(map(abs, cells)))
    for denominator in {cell.denominator for cell in cells}:
        unit = math.lcm(unit, denominator)
        # An entry is a minor of the table, and each strategy of the smaller side takes few pivots.
        words = min(height, width) * (largest * unit).bit_length() // 64 + 4
        if len(cells) * 3 * min(height, width) * words**2 > 4 * _EXACT_WORK:
            return None
    floor = min(cells) - Fraction(1, unit)
    positive = np.array([int((cell - floor) * unit) for cell in cells], object)
    value, rows, columns = _simplex(positive.reshape(height, width))
    return _Answer(float(value / unit + floor), list(map(float, rows)), list(map(float, columns)))


def _simplex(gains: NDArray[Any]) -> tuple[Fraction, list[Fraction], list[Fraction]]:
    """The value and both mixes of a table of positive integers, by pivots that keep them whole."""
    height, width = gains.shape
    table: Any = np.block(
        [[gains, np.full((height, 1), 1, object)], [np.full(width, -1, object), 0]]
    )
    # Each side's strategies have labels, the rows' negative. A pivot swaps two of them.
    beside = [~row for row in range(height)]
    above = list(range(width))
    divisor = 1
    stalled = False
    while improving := [column for column in range(width) if table[height, column] < 0]:
        # After a pivot that gains nothing, Bland's rule of the least label prevents cycling.
        column = min(improving, key=lambda at: above[at] if stalled else table[height, at])
        row = min(
            (row for row in range(height) if table[row, column] > 0),
            key=lambda at: (Fraction(table[at, width], table[at, column]), beside[at]),
        )
        pivot = table[row, column]
        old_row = table[row].copy()
        old_column = table[:, column].copy()
        table = (pivot * table - np.outer(old_column, old_row)) // divisor
        table[row] = old_row
        table[:, column] = -old_column
        table[row, column] = divisor
        beside[row], above[column] = above[column], beside[row]
        divisor = pivot
        stalled = old_row[width] == 0
    total = table[height, width]
    weights = dict(zip(above, table[height, :width], strict=True))
    rows = [Fraction(weights.get(~row, 0), total) for row in range(height)]
    weights = dict(zip(beside, table[:height, width], strict=True))
    columns = [Fraction(weights.get(column, 0), total) for column in range(width)]
    return Fraction(divisor, total), rows, columns


def _solve_in_doubles(gains: Floats) -> _Answer:
    """HiGHS's tolerances are absolute, so the unit matters, though no strategy changes with it."""
    unit = np.abs(gains).max() or 1
    centred = gains / unit - np.median(gains / unit)
    distances = np.abs(centred[centred != 0])
    for share in (1, 0.5, 0.05):
        scaled = centred / np.quantile(distances, share) if len(distances) else centred
        if (mixes := _highs(scaled)) and _is_equilibrium(gains / unit, *mixes):
            terms = mixes[0][:, None] * gains * mixes[1]
            value = float(terms.sum())
            value = 0.0 if abs(value) <= 1e-14 * np.abs(terms).sum() else value
            return _Answer(value, mixes[0].tolist(), mixes[1].tolist())
    raise InputError(
        "the payoffs differ too much in size for a table so large. Leave out the strategies that "
        "nobody would play, or bring their payoffs nearer to the rest."
    )


def _is_equilibrium(gains: Floats, rows: Floats, columns: Floats) -> bool:
    """Each mix must secure the value against every reply, as closely as its own terms allow."""
    value = rows @ gains @ columns
    excess = gains - value
    # A mix hides behind no huge payoff that it does not itself play into.
    slack = _CHECK_TOLERANCE * np.abs(excess) + _ROUNDING * abs(value)
    return bool(np.all(rows @ (excess + slack) >= 0) and np.all((excess - slack) @ columns <= 0))


def _highs(gains: Floats) -> tuple[Floats, Floats] | None:
    import highspy

    height, width = gains.shape
    program = highspy.Highs()  # type: ignore[no-untyped-call]
    program.setOptionValue("output_flag", False)
    for option in ("primal_feasibility_tolerance", "dual_feasibility_tolerance"):
        program.setOptionValue(option, _SOLVER_TOLERANCE)
    program.setOptionValue("small_matrix_value", 1e-12)
    # The row player's mix, and then the gain that it secures against every column.
    program.addVars(height + 1, np.append(np.zeros(height), -np.inf), np.full(height + 1, np.inf))
    program.changeColCost(height, -1.0)
    every = np.arange(height + 1, dtype=np.int32)
    for column in gains.T:
        program.addRow(0.0, np.inf, height + 1, every, np.append(column, -1.0))
    program.addRow(1.0, 1.0, height, every[:-1], np.ones(height))
    program.run()
    if program.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    if program.getNumRow() != width + 1:  # it leaves out a row with a huge entry
        return None
    solution = program.getSolution()
    # The column player's mix is the dual.
    found = (np.maximum(x, 0) for x in (solution.col_value[:height], solution.row_dual[:width]))
    rows, columns = (mix / mix.sum() + 0.0 for mix in found)
    return rows, columns
