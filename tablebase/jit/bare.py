"""Bare arrays: an address and a shape, for compiled code that passes many arrays about.

Numba's own arrays have up to nine fields, and code that hands on tuples of them is slow to compile.
A bare array has only `len`, and elements by one index or two. Nothing checks for a negative index.
"""

import operator
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.datamodel import models
from numba.core.imputils import lower_builtin
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import NativeValue, register_model, unbox


class BareArray(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, ndim: int) -> None:
        self.dtype = dtype
        self.ndim = ndim
        super().__init__(f"bare({dtype}, {ndim})")


class _Model(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: BareArray) -> None:
        shape = types.UniTuple(types.int64, kind.ndim)
        super().__init__(manager, kind, [("data", types.CPointer(kind.dtype)), ("shape", shape)])


def bare(kind: Any) -> Any:
    """A type with every array in it made bare."""
    if isinstance(kind, types.Array):
        assert kind.layout == "C"
        return BareArray(kind.dtype, kind.ndim)
    if isinstance(kind, types.BaseNamedTuple):
        return types.BaseTuple.from_types(list(map(bare, kind)), kind.instance_class)
    return kind


def address_in(builder: Any, array: Any, at: Any) -> Any:
    return builder.gep(builder.extract_value(array, 0), [at])


def _unbox(kind: BareArray, source: Any, caller: Any) -> Any:
    whole_kind = types.Array(kind.dtype, kind.ndim, "C")
    native = caller.unbox(whole_kind, source)
    whole = caller.context.make_array(whole_kind)(caller.context, caller.builder, native.value)
    value = cgutils.make_anonymous_struct(caller.builder, [whole.data, whole.shape])
    return NativeValue(value, is_error=native.is_error)


def _element(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array, at = arguments[:2]
    if signature.args[0].ndim == 2:
        row, column = cgutils.unpack_tuple(builder, at)
        at = builder.add(builder.mul(row, builder.extract_value(array, [1, 1])), column)
    return address_in(builder, array, at)


def _index_type(array: BareArray) -> Any:
    return types.int64 if array.ndim == 1 else types.UniTuple(types.int64, 2)


def _get(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = _element(context, builder, signature, arguments)
    return context.unpack_value(builder, signature.args[0].dtype, address, align=1)


def _set(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    address = _element(context, builder, signature, arguments)
    context.pack_value(builder, signature.args[0].dtype, arguments[2], address, align=1)


def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.extract_value(arguments[0], [1, 0])


def _define(function: Any, signature_for: Any, emit: Any) -> None:
    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, arguments: Any, named: Any) -> Any:
            return signature_for(arguments[0]) if isinstance(arguments[0], BareArray) else None

    infer_global(function)(Template)
    lower_builtin(function, BareArray, types.VarArg(types.Any))(emit)


register_model(BareArray)(_Model)
unbox(BareArray)(_unbox)
_define(operator.getitem, lambda array: array.dtype(array, _index_type(array)), _get)
_define(operator.setitem, lambda array: types.void(array, _index_type(array), array.dtype), _set)
_define(len, lambda array: types.int64(array), _length)
