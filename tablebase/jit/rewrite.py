"""What is changed in a kernel before numba types it: its tables, and in a wide game its shifts."""

import operator
from collections.abc import Callable, Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numba.core import ir
from numba.core.rewrites import Rewrite, register_rewrite

from ..game.codec import KEY_BITS
from ..game.kernel import ConstArray, Memo
from .memo import Static
from .wide import Constant

WIDTHS: WeakKeyDictionary[Callable[..., Any], int] = WeakKeyDictionary()
"""The kernels to rewrite, and the bits of their integers."""

_SHIFTS = (operator.lshift, operator.rshift, operator.ilshift, operator.irshift)


def _constant(value: Any, bits: int) -> Any:
    if isinstance(value, Memo):
        return Static(f"memo{id(value)}", value.words)
    numbers = value if isinstance(value, tuple) else (value,)
    if bits > 64 and any(type(n) is int and n.bit_length() > KEY_BITS for n in numbers):
        return Constant(value, bits)
    if type(value) is int and 2**63 <= value < 2**64:  # a bitboard that fills the word
        return value - 2**64
    if isinstance(value, ConstArray):
        return np.array([number % 2**64 for number in value], np.uint64).view(np.int64)
    return value


class _Kernel(Rewrite):  # type: ignore[misc]
    def __init__(self, state: Any) -> None:
        super().__init__(state)
        self._bits = WIDTHS.get(state.func_id.func)
        self._done: list[Any] = []

    def match(self, function: Any, block: Any, *types: Any) -> bool:
        self._block = block
        return bool(self._bits) and all(block is not done for done in self._done)

    def apply(self) -> Any:
        block = self._block
        block.body = [new for old in block.body for new in self._rewritten(old, self._bits or 64)]
        self._done.append(block)
        return block

    def _rewritten(self, statement: Any, bits: int) -> Iterator[Any]:
        value = getattr(statement, "value", None)
        place = statement.loc
        if isinstance(value, ir.Const | ir.FreeVar | ir.Global):
            if (constant := _constant(value.value, bits)) is not value.value:
                statement.value = ir.Global("constant", constant, place)
        elif (
            bits > 64 and isinstance(value, ir.Expr) and "binop" in value.op and value.fn in _SHIFTS
        ):
            zero, widened = (self._block.scope.redefine("$wide", place) for _ in range(2))
            yield ir.Assign(ir.Global("zero", Constant(0, bits), place), zero, place)
            yield ir.Assign(ir.Expr.binop(operator.or_, zero, value.lhs, place), widened, place)
            value.lhs, value.static_lhs = widened, ir.UNDEFINED
        yield statement


register_rewrite("before-inference")(_Kernel)
