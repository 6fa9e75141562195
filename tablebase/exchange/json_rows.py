"""JSON and JSON lines, as batches of rows. ijson streams them."""

import json
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

import ijson
import pyarrow as pa

from .. import limits, words
from ..errors import InputError
from .reading import NAMES_OF_MOVES, USUAL_NAMES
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


class _Shape(NamedTuple):
    depth: int
    """Of the rows: 0 for whole values, 1 in a list, and 2 in one list of an object."""
    is_lone: bool = False
    """The file is one object, which may be a whole table."""
    key: str = ""
    """Of that list."""


def _shape_of(text: Text, name: str) -> _Shape:
    events = _Events(text, name)
    values = 0
    first = key = ""
    keys, lists_of_objects = set(), set()
    in_list = has_objects = False
    for kind, value in events:
        events.characters = 0
        first = first or kind
        values += events.depth == 0
        if values > 1:
            return _Shape(0)
        if kind == "map_key" and events.depth == 1:
            keys.add(key := value)
        elif kind in _OPENINGS and events.depth == 2:
            in_list = kind == "start_array"
            has_objects |= not in_list
        elif kind == "start_map" and events.depth == 3 and in_list:
            lists_of_objects.add(key)
        if len(keys) > limits.COLUMNS:
            break
    is_lines = name.lower().endswith((".jsonl", ".ndjson"))
    if first == "start_array":
        return _Shape(0 if is_lines and not has_objects else 1)
    if is_lines:
        return _Shape(0)
    is_a_row = any(re.fullmatch(USUAL_NAMES, own.lower()) for own in keys - lists_of_objects)
    if len(lists_of_objects) == 1 and "moves" not in keys and not is_a_row:
        return _Shape(2, key=lists_of_objects.pop())
    return _Shape(0, is_lone=True)


def _values(text: Text, name: str, shape: _Shape) -> Iterator[Any]:
    events = _Events(text, name)
    builder, key = None, ""
    for kind, value in events:
        if events.depth - (kind in _OPENINGS) < shape.depth or key != shape.key:
            key = value if kind == "map_key" and events.depth == 1 else key
            events.characters = 0
            continue
        builder = builder or ijson.ObjectBuilder()
        builder.event(kind, value)
        if events.depth == shape.depth:
            yield builder.value
            builder, events.characters = None, 0


def _rows(text: Text, name: str, shape: _Shape) -> Iterator[dict[str, Any]]:
    for value in _values(text, name, shape):
        if not isinstance(value, dict):
            yield {_LONE_COLUMN: value}
        else:
            yield from _rows_in(value) if shape.is_lone and value else [value]


def _rows_in(table: dict[str, Any]) -> list[dict[str, Any]]:
    """A lone object is one row, unless it has a column or a row under each key."""
    parts = list(table.values())
    if all(isinstance(part, dict) for part in parts):
        is_index = all(map(str.isdecimal, parts[0]))
        if is_index and all(part.keys() == parts[0].keys() for part in parts):  # as pandas writes
            return [{name: part[index] for name, part in table.items()} for index in parts[0]]
        return [{"key": name, **part} for name, part in table.items()]
    if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        lists = [part for name, part in table.items() if re.fullmatch(NAMES_OF_MOVES, name.lower())]
        is_one_game = any(all(re.fullmatch(r"[^\s,]+", str(m)) for m in part) for part in lists)
        is_one_board = len(table) == 1 and not next(iter(table)).endswith("s")
        if not (is_one_game or is_one_board):
            return [dict(zip(table, cells, strict=True)) for cells in zip(*parts, strict=True)]
    return [table]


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
    shape = _shape_of(text, name)
    found: dict[str, set[str]] = {}
    for row in _rows(text, name, shape):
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
        rows = _rows(text, name, shape)
        while some := list(islice(rows, size)):
            yield batch(some)

    return every
