"""Kernels: functions that run both as plain Python and, for the solver, compiled by numba.

Nothing here imports numba, so a probe starts fast and compiles nothing. A kernel may use
integers, tuples, a `table`, other kernels, and the two primitives below. Its arithmetic must
stay within 63 bits, where Python's integers and the machine's agree.
"""

from collections.abc import Callable, MutableSequence, Sequence
from typing import Any, TypeVar
from weakref import WeakSet

Function = TypeVar("Function", bound=Callable[..., Any])
Buffer = MutableSequence[int]

KERNELS: WeakSet[Callable[..., Any]] = WeakSet()


def kernel(function: Function) -> Function:
    """Mark a function as one that the solver may compile."""
    KERNELS.add(function)
    return function


def table(values: Sequence[int]) -> Sequence[int]:
    """Constants for a kernel to index, where a tuple would be too long to compile."""
    import numpy as np

    array: Any = np.array(values, dtype=np.int64)
    return array  # type: ignore[no-any-return]


def lowest_bit(bits: int) -> int:
    """The index of the lowest set bit."""
    return (bits & -bits).bit_length() - 1


def buffer(length: int) -> Buffer:
    """Room for `length` integers, not cleared. The length must be a constant of the variant."""
    return [0] * length
