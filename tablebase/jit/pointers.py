"""Addresses in compiled code. Through them, searches that are compiled once serve every game."""

import ctypes
from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..array_types import Array
from ..game.kernel import Buffer
from .intrinsics import fetch_line
from .wide import Wide

Struct = TypeVar("Struct", bound=ctypes.Structure)

WORD = 8
"""Bytes."""


def pointer_to(bits: int) -> Callable[[int], Buffer]:
    """A function from an address to the signed integers of so many bits that begin there."""
    return pointer_of(
        types.CPointer(Wide(bits) if bits > 64 else types.Integer.from_bitwidth(bits))
    )


def struct(kind: type[Struct]) -> type[Struct]:
    """Makes each annotation of a `ctypes.Structure` a field of 64 bits."""
    kind._fields_ = [(name, ctypes.c_int64) for name in kind.__annotations__]
    return kind


def pointer_to_struct(kind: type[Struct]) -> Callable[[int], Struct]:
    """A function from an address to the `struct` there, whose fields compiled code can assign."""
    fields = [(name, np.int64) for name in kind.__annotations__]
    return pointer_of(numba.from_dtype(np.dtype(fields, align=True)))


def pointer_of(kind: Any) -> Callable[[int], Any]:
    """A function from an address to a pointer of one of numba's types."""

    def point(context: Any, address: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(kind))

        return kind(types.int64), build

    function: Callable[[int], Any] = intrinsic(point)
    return function


def _call(context: Any, address: Any, arguments: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        values = cgutils.unpack_tuple(builder, given[1])
        convention = context.call_conv
        kinds = [types.int64] * len(values)
        pointer = convention.get_function_type(types.int64, kinds).as_pointer()
        callee = builder.inttoptr(given[0], pointer)
        status, result = convention.call_function(builder, callee, types.int64, kinds, values)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return types.int64(types.int64, types.UniTuple(types.int64, len(arguments))), build


def _fetch(context: Any, address: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        fetch_line(builder, builder.inttoptr(arguments[0], cgutils.voidptr_t))

    return types.void(types.int64), build


int64_at, int8_at = pointer_to(64), pointer_to(8)

call: Callable[[int, tuple[int, ...]], int] = intrinsic(_call)
"""`(address, arguments)`: call a function of `Compiled.address`. That is also how one recurs.

An exception passes through every caller, up to Python.
"""

fetch: Callable[[int], None] = intrinsic(_fetch)
"""Start to load what is at an address."""


def address_of(array: Array) -> int:
    """It is good for as long as the array lives."""
    return int(array.ctypes.data)


def allocate(size: int) -> Array:
    """Zeroed words for so many bytes, aligned for any integer. Unused pages cost nothing."""
    spare = np.zeros(size // WORD + 8, np.int64)
    return spare[-spare.ctypes.data // WORD % 8 :]
