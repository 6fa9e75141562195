"""JSON and JSON lines, as batches of rows. ijson streams them."""

import json
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

import ijson
import pyarrow as pa

from .. import limits, words
from ..errors import InputError
from .textfile import Text

_Event = tuple[str, Any]

_OPENINGS, _CLOSINGS = ("start_map", "start_array"), ("end_map", "end_array")
_CHUNK = 1 << 16
_BATCH_ROWS = 1 << 12
_LONE_COLUMN = "position"
_EXACT = 2**53
_TYPES = (
    ({"str"}, pa.string()),
    ({"bool"}, pa.bool_()),
    ({"int", "long"}, pa.int64()),
    ({"int", "Decimal"}, pa.float64()),
    ({"list of ", "list of str"}, pa.list_(pa.string())),
    ({"list of ", "list of int"}, pa.list_(pa.int64())),
)


class _Events:
    """What ijson finds, within our limits."""

    def __init__(self, text: Text, name: str) -> None:
        self._pieces, self._name = text.pieces(_CHUNK), name
        self.depth = self.characters = 0

    def read(self, size: int) -> bytes:
        piece = next(self._pieces, "") if size else ""
        self.characters += len(piece)
        if self.characters > limits.ROW_CHARACTERS + 2 * _CHUNK:
            raise InputError(
                f"{self._name} has a row of over {limits.ROW_CHARACTERS:,} characters. "
                "Save it as a list of objects, one for each position or game."
            )
        return piece.encode()

    def __iter__(self) -> Iterator[_Event]:
        try:
            for event in ijson.basic_parse(self, multiple_values=True, buf_size=4 * _CHUNK):
                self.depth += (event[0] in _OPENINGS) - (event[0] in _CLOSINGS)
                if self.depth > limits.NESTING:
                    raise InputError(
                        f"{self._name} is nested over {limits.NESTING} deep. Save it flatter."
                    )
                yield event
        except (ijson.JSONError, ValueError, ArithmeticError) as error:
            cause = words.echo(str(error).partition("\n")[0].rstrip("."))
            raise InputError(f"{self._name} is not sound JSON: {cause}. Write it again.") from None
        finally:
            self._pieces.close()


def _depth_of_rows(text: Text, name: str) -> int:
    """0 for JSON lines or a lone object, 1 for a list, and 2 for a list in an object."""
    events = _Events(text, name)
    values = 0
    recent: list[_Event] = []
    first = ""
    lists = set()
    for event in events:
        events.characters = 0
        first = first or event[0]
        values += events.depth == 0
        if values > 1:
            return 0
        recent = [*recent[-2:], event]
        if events.depth == 3 and [kind for kind, _ in recent[:2]] == ["map_key", "start_array"]:
            lists.add((recent[0][1], event[0]))
    if first == "start_array":
        return 0 if name.lower().endswith((".jsonl", ".ndjson")) else 1
    objects = {key for key, kind in lists if kind == "start_map"}
    return 2 if len(objects) == 1 and objects != {"moves"} else 0


def _values(text: Text, name: str, depth: int) -> Iterator[Any]:
    events = _Events(text, name)
    builder, in_list = None, False
    for kind, value in events:
        level = events.depth - (kind in _OPENINGS)
        if level < depth:
            in_list = kind == "start_array"
            events.characters = 0
            continue
        if depth == 2 and not builder and not (in_list and kind == "start_map"):
            continue
        builder = builder or ijson.ObjectBuilder()
        builder.event(kind, value)
        if events.depth == depth:
            yield builder.value
            builder, events.characters = None, 0


def _rows(text: Text, name: str, depth: int) -> Iterator[dict[str, Any]]:
    for value in _values(text, name, depth):
        if not isinstance(value, dict):
            yield {_LONE_COLUMN: value}
        elif _is_by_columns(value):
            for index in next(iter(value.values())):
                yield {column: cells[index] for column, cells in value.items()}
        else:
            yield value


def _is_by_columns(value: dict[str, Any]) -> bool:
    """As pandas writes a frame: for each column, an object with the same keys."""
    keys = [list(cells) if isinstance(cells, dict) else None for cells in value.values()]
    return bool(keys and keys[0]) and all(own == keys[0] for own in keys)


def _kind_of(value: Any) -> str:
    """A word of _TYPES, or another word for what only JSON's own text can hold."""
    if isinstance(value, list):
        inner = {"list" if isinstance(item, list) else _kind_of(item) for item in value}
        return f"list of {' and '.join(sorted(inner))}"
    if isinstance(value, int | Decimal) and not -_EXACT < value < _EXACT:
        return "long" if isinstance(value, int) and abs(value) < 2**63 else "huge"
    return type(value).__name__


def _common(kinds: set[str]) -> pa.DataType | None:
    kinds = kinds - {"NoneType"}
    return next((kind for names, kind in _TYPES if kinds <= names), None)


def _array(cells: list[Any], kind: pa.DataType | None) -> pa.Array:
    if kind is None:
        cells = [cell if isinstance(cell, str | None) else _as_json(cell) for cell in cells]
    elif kind == pa.float64():
        cells = [None if cell is None else float(cell) for cell in cells]
    return pa.array(cells, pa.string() if kind is None else kind)


def _as_json(value: Any) -> str:
    if isinstance(value, Decimal):
        return str(value)
    return json.dumps(value, ensure_ascii=False, default=float)


def batches(text: Text, name: str) -> Callable[[], Iterator[pa.RecordBatch]]:
    """The first batch is empty, and gives the schema. A column of mixed kinds is text."""
    depth = _depth_of_rows(text, name)
    found: dict[str, set[str]] = {}
    for row in _rows(text, name, depth):
        for column, value in row.items():
            found.setdefault(column, set()).add(_kind_of(value))
        if len(found) > limits.COLUMNS:
            raise InputError(f"{name} has over {limits.COLUMNS:,} columns. Leave some out.")
    if not found:
        raise InputError(f"{name} is empty. Give a file of boards or move lists.")
    kinds = {column: _common(own) for column, own in found.items()}
    size = max(1, min(_BATCH_ROWS, 64 * _BATCH_ROWS // len(kinds)))

    def batch(rows: list[dict[str, Any]]) -> pa.RecordBatch:
        columns = [_array([row.get(own) for row in rows], kind) for own, kind in kinds.items()]
        return pa.RecordBatch.from_arrays(columns, names=list(kinds))

    def every() -> Iterator[pa.RecordBatch]:
        yield batch([])
        rows = _rows(text, name, depth)
        while some := list(islice(rows, size)):
            yield batch(some)

    return every
