"""A kernel's Memo in compiled code. Its memory is taken at first use, and kept."""

from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.datamodel import models
from numba.core.imputils import lower_constant
from numba.extending import register_model, typeof_impl

_WORD = ir.IntType(64)


@dataclass(frozen=True)
class Static:
    name: str
    words: int


class _StaticPointer(types.CPointer):  # type: ignore[misc]
    pass


def _address(context: Any, builder: Any, kind: Any, static: Static) -> Any:
    """If two threads come first at once, one block is lost. That costs only its entries."""
    pointer = _WORD.as_pointer()
    home = builder.module.globals.get(static.name)
    if home is None:
        home = cgutils.add_global_variable(builder.module, pointer, static.name)
        home.linkage, home.initializer = "internal", pointer(None)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(home))):
        signature = ir.FunctionType(pointer, [_WORD, _WORD])
        calloc = cgutils.get_or_insert_function(builder.module, signature, "calloc")
        builder.store(builder.call(calloc, [_WORD(static.words), _WORD(8)]), home)
    return builder.load(home)


register_model(_StaticPointer)(models.PointerModel)
typeof_impl.register(Static)(lambda static, context: _StaticPointer(types.int64))
lower_constant(_StaticPointer)(_address)
