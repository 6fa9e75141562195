"""Vectors of 64 signed bytes in compiled code. LLVM lowers them to whatever the processor has.

Arrays must be bare. Nothing checks an index, so they need room for a vector past their last value.
"""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.datamodel import models
from numba.extending import intrinsic, register_model

from ..array_types import Array
from .bare import address_in

LANES = 64
BAND = 16
"""The columns that are transposed at once."""

_BYTE = ir.IntType(8)
_VECTOR = ir.VectorType(_BYTE, LANES)
_INDEX = ir.IntType(32)


class Lanes(types.Type):  # type: ignore[misc]
    pass


_LANES = Lanes("lanes")
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _vector_at(builder: Any, address: Any, length: int = LANES) -> Any:
    return builder.bitcast(address, ir.VectorType(_BYTE, length).as_pointer())


def _shuffle(builder: Any, left: Any, right: Any, picks: Sequence[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(_INDEX, len(picks))(list(picks)))


def _load(context: Any, values: Any, at: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = address_in(builder, *arguments)
        return builder.load(_vector_at(builder, address), align=1)

    return _LANES(values, types.int64), build


def _store(context: Any, values: Any, at: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = address_in(builder, *arguments[:2])
        builder.store(arguments[2], _vector_at(builder, address), align=1)

    return types.void(values, types.int64, _LANES), build


def _broadcast(context: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[0], _INDEX(0))
        return _shuffle(builder, first, first, [0] * LANES)

    return _LANES(types.int8), build


def _maximum(context: Any, left: Any, right: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.icmp_signed(">", *arguments), *arguments)

    return _LANES(_LANES, _LANES), build


def _negated(context: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sub(_VECTOR(None), arguments[0])

    return _LANES(_LANES), build


def _where(context: Any, bits: Any, chosen: Any, otherwise: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.bitcast(arguments[0], ir.VectorType(ir.IntType(1), LANES))
        return builder.select(flags, *arguments[1:])

    return _LANES(types.int64, _LANES, _LANES), build


def _transposed(builder: Any, vectors: list[Any]) -> list[Any]:
    """Transposes four squares of 16 bytes a side, which lie next to each other in 16 vectors.

    Each round interleaves pairs of rows, which every instruction set does in one step.
    """
    half = BAND // 2
    lower = [
        square + at + side
        for square in range(0, LANES, BAND)
        for at in range(half)
        for side in (0, LANES)
    ]
    upper = [pick + half for pick in lower]
    for _ in range(4):
        pairs = zip(vectors[:half], vectors[half:], strict=True)
        vectors = [_shuffle(builder, *pair, picks) for pair in pairs for picks in (lower, upper)]
    return vectors


def _band(builder: Any, arguments: Any) -> tuple[Any, Any]:
    """Pointers to the 64 pieces of rows, and to the 16 columns."""
    rows, at, stride, columns, column_at = arguments
    first_row = address_in(builder, rows, at)
    first_column = address_in(builder, columns, column_at)
    row_starts = (builder.gep(first_row, [builder.mul(stride, at.type(n))]) for n in range(LANES))
    column_starts = (builder.gep(first_column, [at.type(n * LANES)]) for n in range(BAND))
    return (
        [_vector_at(builder, start, BAND) for start in row_starts],
        [_vector_at(builder, start) for start in column_starts],
    )


def _to_columns(context: Any, rows: Any, at: Any, stride: Any, columns: Any, to: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        sources, targets = _band(builder, arguments)
        vectors = []
        for row in range(BAND):
            pieces = [builder.load(source, align=1) for source in sources[row::BAND]]
            left = _shuffle(builder, pieces[0], pieces[1], range(2 * BAND))
            right = _shuffle(builder, pieces[2], pieces[3], range(2 * BAND))
            vectors.append(_shuffle(builder, left, right, range(LANES)))
        for vector, target in zip(_transposed(builder, vectors), targets, strict=True):
            builder.store(vector, target, align=1)

    return types.void(rows, types.int64, types.int64, columns, types.int64), build


def _to_rows(context: Any, rows: Any, at: Any, stride: Any, columns: Any, to: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        targets, sources = _band(builder, arguments)
        vectors = _transposed(builder, [builder.load(source, align=1) for source in sources])
        for row, target in enumerate(targets):
            square, number = divmod(row, BAND)
            picks = range(square * BAND, (square + 1) * BAND)
            piece = _shuffle(builder, vectors[number], vectors[number], picks)
            builder.store(piece, target, align=1)

    return types.void(rows, types.int64, types.int64, columns, types.int64), build


load: Callable[[Array, int], Lanes] = intrinsic(_load)
store: Callable[[Array, int, Lanes], None] = intrinsic(_store)
broadcast: Callable[[int], Lanes] = intrinsic(_broadcast)
maximum: Callable[[Lanes, Lanes], Lanes] = intrinsic(_maximum)
negated: Callable[[Lanes], Lanes] = intrinsic(_negated)
where: Callable[[int, Lanes, Lanes], Lanes] = intrinsic(_where)
"""`(bits, chosen, otherwise)`, with one bit for each lane."""

band_to_columns: Callable[[Array, int, int, Array, int], None] = intrinsic(_to_columns)
"""`(rows, at, stride, columns, column_at)`: BAND bytes of each of 64 rows become BAND vectors."""
band_to_rows: Callable[[Array, int, int, Array, int], None] = intrinsic(_to_rows)
"""The reverse, with the same arguments."""
