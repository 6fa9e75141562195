"""A search through 64 words of the solver for cycles at once, in vector instructions.

A word is a packed value above 16 bits of open moves, as `solve/cyclic/words.py` draws it.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..array_types import Array


def _scan_levels(context: Any, words: Any, at: Any, level: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.VectorType(ir.IntType(32), 64)
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        address = builder.bitcast(builder.gep(array.data, [arguments[1]]), kind.as_pointer())
        own = builder.load(address, align=4)
        first = builder.insert_element(kind(ir.Undefined), arguments[2], ir.IntType(32)(0))
        now, zero = builder.shuffle_vector(first, first, kind(None)), kind(None)

        # A win is certain at its level. So is a loss, once no move is open.
        packed = builder.ashr(own, kind(16))
        is_closed = builder.icmp_signed("==", builder.and_(own, kind(0xFFFF)), zero)
        loss = builder.select(is_closed, builder.sub(zero, packed), zero)
        levels = builder.select(builder.icmp_signed("<", packed, zero), loss, packed)
        hits = builder.bitcast(builder.icmp_signed("==", levels, now), ir.IntType(64))
        lower = builder.select(builder.icmp_signed("<", levels, now), levels, zero)
        name, shape = "llvm.vector.reduce.smax.v64i32", ir.FunctionType(kind.element, [kind])
        later = builder.call(cgutils.get_or_insert_function(builder.module, shape, name), [lower])
        return context.make_tuple(builder, signature.return_type, [hits, later])

    return types.Tuple([types.int64, types.int32])(words, types.int64, types.int32), build


scan_levels: Callable[[Array, int, Any], tuple[int, Any]] = intrinsic(_scan_levels)
"""`(words, at, level)`: a bit for each of 64 words that is of this level, and their next level."""
