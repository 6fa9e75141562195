"""Exact counts on their way out of SQL. Polars divides a DECIMAL(38,0) to a whole number."""

import pyarrow as pa
import pyarrow.compute as pc

from .schema import SMALL_TOTAL

WIDE = pa.decimal128(38, 0)


class Totals:
    """Of a stream's columns of wide whole numbers."""

    def __init__(self, schema: pa.Schema) -> None:
        self._schema = schema
        self._totals = {field.name: 0.0 for field in schema if field.type == WIDE}

    def add(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        for name in self._totals:
            self._totals[name] += pc.sum(pc.abs(batch[name].cast(pa.float64()))).as_py() or 0
        return batch

    def narrowed(self) -> pa.Schema:
        """With 64 bits for each column whose total so far allows it."""
        small = {name for name, total in self._totals.items() if total < SMALL_TOTAL}
        return narrowed(self._schema, small)


def narrowed(schema: pa.Schema, names: set[str]) -> pa.Schema:
    fields = (field.with_type(pa.int64()) if field.name in names else field for field in schema)
    return pa.schema(fields, schema.metadata)
