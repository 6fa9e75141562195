"""Vectors of 32 floats in compiled code: the units of one node of a neural network."""

import operator
from collections.abc import Callable, MutableSequence
from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.datamodel import models
from numba.extending import intrinsic, overload, register_model

from ..array_types import Array
from .pointers import pointer_of

UNITS = 32
UNITS_BYTES = 4 * UNITS

_VECTOR = ir.VectorType(ir.FloatType(), UNITS)
_INDEX = ir.IntType(32)


class Units(types.Type):  # type: ignore[misc]
    if TYPE_CHECKING:

        def __add__(self, other: "Units") -> "Units": ...
        def __mul__(self, other: "Units") -> "Units": ...


_UNITS = Units("units")
register_model(Units)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _of_two(emit: Callable[[Any, Any, Any], Any]) -> Callable[[Units, Units], Units]:
    def define(context: Any, left: Any, right: Any) -> Any:
        return _UNITS(_UNITS, _UNITS), lambda context, builder, kinds, given: emit(builder, *given)

    function: Callable[[Units, Units], Units] = intrinsic(define)
    return function


def _spread(context: Any, number: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[0], _INDEX(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, UNITS)(None))

    return _UNITS(types.float32), build


def _total(context: Any, units: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _VECTOR])
        name = f"llvm.vector.reduce.fadd.v{UNITS}f32"
        function = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(function, [ir.FloatType()(0), arguments[0]], fastmath=["reassoc"])

    return types.float32(_UNITS), build


def _overload(sign: Any, function: Callable[[Units, Units], Units]) -> None:
    def choose(left: Any, right: Any) -> Any:
        return (lambda left, right: function(left, right)) if left == right == _UNITS else None

    overload(sign, strict=False, jit_options={"_nrt": False, "forceinline": True})(choose)


_add = _of_two(lambda builder, left, right: builder.fadd(left, right, flags=["contract"]))
_overload(operator.add, _add)
_overload(operator.iadd, _add)
_overload(operator.mul, _of_two(lambda builder, *given: builder.fmul(*given, flags=["contract"])))

maximum = _of_two(lambda builder, *given: builder.select(builder.fcmp_ordered(">", *given), *given))
gated = _of_two(
    lambda builder, units, gate: builder.select(
        builder.fcmp_ordered(">", gate, _VECTOR(None)), units, _VECTOR(None)
    )
)
"""`(units, gate)`: 0 wherever the gate is not positive."""
spread: Callable[[float], Units] = intrinsic(_spread)
total: Callable[[Units], float] = intrinsic(_total)

units_at: Callable[[int], MutableSequence[Units]] = pointer_of(types.CPointer(_UNITS))
"""The address must be within an array of `allocate_units`."""
floats_at: Callable[[int], MutableSequence[float]] = pointer_of(types.CPointer(types.float32))


def allocate_units(count: int) -> Array:
    """Zeroed and aligned, with a row for each vector."""
    spare = np.zeros((count + 1) * UNITS, np.float32)
    return spare[-spare.ctypes.data // 4 % UNITS :][: count * UNITS].reshape(count, UNITS)
