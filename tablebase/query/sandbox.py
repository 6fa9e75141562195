"""SQL from a web page: it may read the datasets, and do nothing else.

DuckDB's own switches are not enough, since a file that may be read may also be overwritten, by a
COPY inside a WITH. So the parsed query is held to a list of what is allowed, and the switches
stand behind that.
"""

import glob
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import duckdb

from .. import words
from ..errors import InputError
from ..store.dataset import StoredDataset
from . import session
from .views import VIEWS, literal

_NODES = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}
_TABLE_FUNCTIONS = {"range", "generate_series", "unnest"}
# These tell of the machine or the catalogue, plan other SQL, or write.
_BARRED = re.compile(
    r"current_setting|getenv|pg_.*|json_serialize.*|write_log|nextval|get_block_size|format_type"
)
_SHOWN_BEFORE = 18  # letters, so that the mark is in sight on a phone
_ONLY_SELECT = "the explorer runs one SELECT at a time, and never writes. Use `tablebase sql`."
_LIST_PIVOT = "in the explorer, a PIVOT must list its values, as in ON value IN ('win', 'loss')."


@contextmanager
def query(
    folders: Sequence[StoredDataset],
    sql: str,
    optional: Sequence[str],
    memory: int,
    variables: Mapping[str, int | str] | None = None,
) -> Iterator[session.Answer]:
    _screen(sql)
    paths = [str(f.place(file.path)) for f in folders for file in f.manifest.files]
    with session.query(folders, sql, optional, variables, memory) as answer:
        answer.confine([*paths, *map(glob.escape, paths)])
        yield answer


def _screen(sql: str) -> None:
    """On a connection of its own: merely splitting SQL into statements can read files."""
    with duckdb.connect(config=session.SETTINGS | {"enable_external_access": False}) as bare:
        try:
            text = bare.execute(f"SELECT json_serialize_sql({literal(sql)})").fetchall()[0][0]
            tree = json.loads(text)
        except (duckdb.Error, RecursionError, UnicodeError, TypeError):
            raise InputError("the query cannot be parsed. Write it more simply.") from None
        own = "SELECT view_name FROM duckdb_views() WHERE schema_name <> 'information_schema'"
        internal = {name for (name,) in bare.execute(own).fetchall()}
    if tree.get("error_type") == "parser":
        raise InputError(f"Parser Error: {tree['error_message']}{_place(sql, tree)}")
    if tree["error"] or len(tree["statements"]) > 1:
        pivots = re.search(r"(?i)\bpivot\b", sql)
        raise InputError(_LIST_PIVOT if pivots else _ONLY_SELECT)
    waiting: list[Any] = [tree["statements"]]
    while waiting:
        part = waiting.pop()
        if isinstance(part, dict):
            _allow(part, internal)
        waiting += [
            inner
            for inner in (part.values() if isinstance(part, dict) else part)
            if isinstance(inner, dict | list)
        ]


def _place(sql: str, error: dict[str, Any]) -> str:
    """The line of a syntax error, with a mark under it. DuckDB counts bytes."""
    if "position" not in error:
        return ""
    before = sql.encode()[: int(error["position"])].decode(errors="ignore").split("\n")
    line = sql.split("\n")[len(before) - 1].replace("\t", " ")
    column = len(before[-1])
    start = max(column - _SHOWN_BEFORE, 0)
    shown = f"{line[start : column + _SHOWN_BEFORE]}\n{' ' * (column - start)}^"
    return f", at line {len(before)}, column {column + 1}:\n{shown}"


def _allow(part: dict[str, Any], internal: set[str]) -> None:
    kind = str(part.get("type"))
    refused = None
    if kind.endswith("_NODE") and kind not in _NODES:
        raise InputError(_ONLY_SELECT)
    if kind == "TABLE_FUNCTION":
        name = str(part["function"].get("function_name"))
        refused = None if name.lower() in _TABLE_FUNCTIONS else f"{name}()"
    elif kind == "BASE_TABLE":
        name = ".".join(
            filter(None, (part.get(f"{n}_name") for n in ("catalog", "schema", "table")))
        )
        name = name.lower().removeprefix("main.")
        refused = None if re.fullmatch(r"[\w ]+", name) and name not in internal else name
    elif kind == "SHOW_REF" and not part.get("query"):
        refused = "SHOW"
    elif _BARRED.fullmatch(name := str(part.get("function_name", "")).lower()):
        refused = f"{name}()"
    if refused is not None:
        raise InputError(
            f"the explorer reads only the views {words.listed(VIEWS)}, and so refuses "
            f"{words.echo(refused)}. Use `tablebase sql`."
        )
