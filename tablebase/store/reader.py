"""Looking up single positions in a dataset, at a cost that does not grow with its size."""

import bisect
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..game import registry
from ..game.clock import UNKNOWN
from ..game.outcome import VALUES
from ..game.position import Position
from ..game.value import Entry, Value
from .dataset import StoredDataset
from .manifest import POSITIONS, File

_COLUMNS = ("value", "depth", "score")


class Reader:
    """A file is checked before its first read, and again if it changes. One thread at a time."""

    def __init__(self, folder: StoredDataset, *, checked: bool = False) -> None:
        """`checked` says that the caller has just checked every file."""
        self.folder = folder
        self.game = folder.game()
        self._needs = {other.variant for other in registry.needs(self.game)}
        self._files = folder.manifest.files_of(POSITIONS)
        # No cache refers back to this reader, so its row groups are freed as soon as it is.
        self._open = lru_cache(64)(partial(_open, folder, checked))
        self._other = lru_cache(None)(lambda variant: Reader(folder.needed(variant)))
        columns = ["key", *_COLUMNS, *["dtz"] * folder.manifest.has_dtz]
        self._group = lru_cache(64)(partial(_read_group, columns))

    def find(self, key: int) -> Entry | None:
        """The row of any position, or None if its class is not in the table."""
        stored = self._stored(key)
        file = self._file_of(stored)
        try:
            source, firsts = self._open_file(file)
            keys, results = self._group(source, max(bisect.bisect_right(firsts, stored) - 1, 0))
            row = bisect.bisect_left(keys, stored)
            if row == len(keys) or keys[row] != stored:
                return None
            value, depth, score = (results[name][row].as_py() for name in _COLUMNS)
            dtz = results["dtz"][row].as_py() if self.folder.manifest.has_dtz else None
        except (pa.ArrowException, OSError, KeyError, AttributeError, TypeError):
            raise self.folder.damaged(file.path, "is not a table of positions") from None
        lacks_distance = depth is None or (dtz is None and self.folder.manifest.has_dtz)
        if value not in VALUES or (lacks_distance and value != "draw"):
            raise self.folder.damaged(
                file.path, f"has no sound result for {self.game.notation.board(key)}"
            )
        found = Value.from_columns(value, depth, score, self.folder.manifest.has_halves)
        return Entry(found, UNKNOWN if dtz is None else dtz)

    def entry(self, position: Position) -> Entry:
        """As `find`, for a position that is known to be reachable, in this table or past it."""
        table = self.game.table_of(position.key)
        if table in self._needs:
            return self._other(table).entry(position)
        if table != self.game.variant:  # it needs none
            return Entry(Value.by_rules(position) if position.is_over else Value.exact(0))
        entry = self.find(position.key)
        if entry is None:
            raise self.contradiction(position.key, "lacks")
        return entry

    def require(self, position: Position) -> Value:
        return self.entry(position).value

    def contradiction(self, key: int, verb: str) -> Exception:
        path = self._file_of(self._stored(key)).path
        return self.folder.damaged(path, f"{verb} the position {self.game.notation.board(key)}")

    def _stored(self, key: int) -> int:
        if self.folder.manifest.symmetric:
            key = self.game.codec.symmetry.canonical(key)
        return int(self.folder.stored_keys(np.array([key], np.int64))[0])

    def _file_of(self, key: int) -> File:
        after = bisect.bisect_right(self._files, key, key=lambda file: file.first_key or 0)
        return self._files[max(after - 1, 0)]

    def _open_file(self, file: File) -> tuple[pq.ParquetFile, list[int]]:
        """The file, and the first key of each of its row groups."""
        stat = self.folder.stat(file)
        return self._open(file, (stat.st_ino, stat.st_mtime_ns, stat.st_ctime_ns))


def _open(
    folder: StoredDataset, checked: bool, file: File, state: object
) -> tuple[pq.ParquetFile, list[int]]:
    if not checked:
        folder.check([file])
    source = pq.ParquetFile(folder.place(file.path), read_dictionary=["value"])
    column = source.schema_arrow.get_field_index("key")
    groups = map(source.metadata.row_group, range(source.num_row_groups))
    return source, [group.column(column).statistics.min for group in groups]


def _read_group(
    columns: list[str], source: pq.ParquetFile, group: int
) -> tuple[memoryview, pa.Table]:
    rows = source.read_row_group(group, columns, use_threads=False)
    keys = rows["key"].combine_chunks()
    return memoryview(keys.buffers()[1]).cast("B").cast("q")[keys.offset :][: len(keys)], rows
