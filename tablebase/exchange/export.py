"""`export`: a dataset's rows or moves as one stream, chosen, expanded and split."""

import re
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import accumulate

import numpy as np
import polars as pl
import pyarrow as pa

from .. import progress, words
from ..array_types import Array
from ..errors import InputError
from ..machine import Workers
from ..pipeline.rows import details, move_texts, result_columns
from ..play.bulk_prober import BulkProber
from ..query.session import Filter
from ..solve.engines import engine_for
from ..solve.hashing import threshold, uniform
from ..store import arrays, counts, parquet, schema, stored
from ..store.manifest import POSITIONS
from ..store.schema import Column
from .choices import Choices

Batches = Iterator[pa.RecordBatch]

_BATCH_ROWS = 1 << 16
_PARTS = {2: ("train", "test"), 3: ("train", "validation", "test")}
_BY_NAME = {column.name: column for column in (schema.DATASETS[0], *schema.FULL)}
_CLASS = Column("class", "BIGINT", "equal for positions that are mirror images of each other")
_SPLIT = Column("split", "VARCHAR", "`train`, `validation` or `test`; the same for a whole class")
_BEST_MOVES = Column("best_moves", "VARCHAR", "every move that is as good as the best")
_EDGES = (
    Column("parent", "VARCHAR", "the board before the move"),
    Column("move", "VARCHAR", "a legal move on `parent`"),
    Column("child", "VARCHAR", "the board after it, in the orientation of `parent`"),
    Column("value", "VARCHAR", "`win`, `draw` or `loss` for the player who makes the move"),
    Column("depth", "SMALLINT", "plies to the end, this one counted; NULL if drawn"),
    _BY_NAME["score"],
    Column("parent_value", "VARCHAR", "the best that this player could get"),
    Column("parent_depth", "SMALLINT", "the depth of `parent`"),
)
_OF_PARENT = ("slice", "weight", "ply", "to_move")
_OF_ONE_IMAGE = {"key", "weight", "board", "best_move", "paths", "probability"}


def split_bounds(split: str) -> list[float]:
    parts = re.split(r"\s*[/:,]\s*", split.replace("%", "").strip())
    if len(parts) in _PARTS and all(re.fullmatch(r"[0-9]{0,9}\.?[0-9]{1,9}", p) for p in parts):
        *bounds, total = accumulate(map(Fraction, parts))
        if total in (1, 100):
            return [float(bound / total) for bound in bounds]
    raise InputError(
        f"--split takes two or three shares that add up to 100, such as 80/10/10, "
        f"not '{words.echo(split)}'."
    )


class Export:
    def __init__(self, table: BulkProber, choices: Choices, workers: Workers) -> None:
        self._table = table
        self._choices = choices
        self._workers = workers
        self._manifest = table.folders[0].manifest
        self._engine = table.engine
        self._bounds = None if choices.split is None else split_bounds(choices.split)
        # As in the views, so that arithmetic in --where does not overflow.
        stored = [
            _BY_NAME["paths"] if column.name == "paths" else column
            for column in self._manifest.columns
            if column != schema.PASS_KEY  # it points to a row that an export may lack
        ]
        decoded = [_BY_NAME["board"], _BY_NAME["terminal"]] if self._manifest.lean else []
        if choices.edges:
            own = [*_EDGES, *(column for column in stored if column.name in _OF_PARENT)]
        else:
            own = stored + decoded + [_BEST_MOVES] * choices.best_moves
        grouping = [_CLASS] * (choices.expand or choices.edges) + (
            [_SPLIT] if choices.split else []
        )
        self.name = "edges" if choices.edges else "positions"
        self.columns = schema.with_scores(
            [_BY_NAME["variant"], *own, *grouping], self._manifest.has_halves
        )
        self.schema = parquet.arrow_schema([c._replace(nullable=True) for c in self.columns])
        self.rows = 0

    def batches(self, where: Filter | None) -> Batches:
        """Each step comes as early as it can, to spare the later ones."""
        early = where if where and where.binds(self._settled()) else None
        late = None if early else where
        if late:
            late.check(self.schema)

        def rows() -> Batches:
            return self._expanded(map(early, self._read()) if early else self._read())

        def finished(batches: Batches) -> Batches:
            done = self._workers.map(self._finish, self._cut(batches))
            return map(late, done) if late else done

        if late or self._choices.edges:
            return self._counted(self._sampled(lambda: finished(rows())))
        return self._counted(finished(self._sampled(rows)))

    def _settled(self) -> pa.Schema:
        """The columns that no later step adds or changes."""
        own = {column.name for column in self._manifest.own_columns}
        changed = _OF_ONE_IMAGE | own if self._choices.expand else set()
        changed = changed | ({"board", "best_moves"} if self._manifest.lean else {"best_moves"})
        if self._choices.edges:
            changed |= {column.name for column in _EDGES}
        return pa.schema([field for field in self.schema if field.name not in changed])

    def _counted(self, batches: Batches) -> Batches:
        for batch in batches:
            self.rows += len(batch)
            yield batch

    def _read(self) -> Batches:
        folder = self._table.folders[0]
        columns = self._manifest.columns
        folder.check(self._manifest.files_of(POSITIONS))
        with progress.bar("Exporting", self._manifest.classes) as advance:
            for file in self._manifest.files_of(POSITIONS):
                with stored.opened(folder, file.path, columns) as source:
                    for batch in source.iter_batches(_BATCH_ROWS, use_threads=False):
                        yield self._grouped(batch)
                        advance(len(batch))

    def _keys_of(self, batch: pa.RecordBatch) -> Array:
        """The game's own."""
        return self._table.folders[0].game_keys(arrays.to_numpy(batch["key"], np.int64))

    def _key_column(self, keys: Array) -> pa.Array:
        return arrays.numbers(pa.int64(), self._table.folders[0].stored_keys(keys))

    def _grouped(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        count = len(batch)
        keys = self._keys_of(batch)
        # By the game's symmetries, even where the table ignores them.
        classes = (
            keys if self._manifest.symmetric else engine_for(self._table.game, True).classes(keys)
        )
        variant = arrays.named(arrays.texts([self._manifest.variant]), np.zeros(count, np.int8))
        added = {"variant": variant, "class": self._key_column(classes)}
        if self._manifest.lean:
            added["terminal"] = arrays.flags(arrays.to_numpy(batch["depth"], np.int16, -1) == 0)
        else:
            added["paths"] = batch["paths"].cast(counts.WIDE)
        if self._bounds:
            parts = np.searchsorted(self._bounds, uniform(classes, self._choices.seed), "right")
            added["split"] = arrays.named(arrays.texts(_PARTS[len(self._bounds) + 1]), parts)
        return _with(batch, added)

    def _expanded(self, batches: Iterable[pa.RecordBatch]) -> Batches:
        for batch in batches:
            if not self._choices.expand:
                yield batch
                continue
            keys = self._keys_of(batch)
            weights = arrays.to_numpy(batch["weight"], np.int64)
            batch = _with(batch, self._per_image(batch, weights))
            ends = np.cumsum(weights)
            # One class may have more images than fit a batch.
            for start in range(0, int(weights.sum()), _BATCH_ROWS):
                taken = np.diff(ends.clip(start, start + _BATCH_ROWS), prepend=start)
                images = self._key_column(self._engine.images(keys, taken))
                rows = arrays.numbers(pa.int64(), np.repeat(np.arange(len(keys)), taken))
                yield _with(batch.take(rows), {"key": images})

    def _per_image(self, batch: pa.RecordBatch, weights: Array) -> dict[str, pa.Array]:
        shares = {"weight": arrays.numbers(pa.int64(), np.ones_like(weights))}
        if not self._manifest.lean and not self._manifest.cycles:
            paths = pl.Series(batch["paths"]).to_physical() // pl.Series(weights).cast(pl.Int128)
            chances = arrays.to_numpy(batch["probability"], np.float64) / weights
            shares["paths"] = paths.cast(pl.Decimal(38, 0)).to_arrow()
            shares["probability"] = arrays.numbers(pa.float64(), chances)
        return shares

    def _cut(self, batches: Batches) -> Batches:
        size = self._engine.batch_rows if self._choices.edges else _BATCH_ROWS
        return (batch.slice(i, size) for batch in batches for i in range(0, len(batch), size))

    def _finish(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        keys = self._keys_of(batch)
        lean = self._manifest.lean
        expand = self._choices.expand
        if lean or expand:
            batch = _with(batch, {"board": arrays.strings(*self._engine.boards(keys))})
        if self._choices.edges:
            batch = self._edges(batch, keys)
        else:
            if expand and not lean:
                batch = _with(batch, details(self._engine, keys))
            if self._choices.best_moves or (expand and not lean):
                batch = _with(batch, self._table.best_moves(keys).columns(self._engine, keys))
        return batch.select(self.schema.names).cast(self.schema)

    def _edges(self, stored: pa.RecordBatch, keys: Array) -> pa.RecordBatch:
        ((batch, gets),) = self._table.rated(keys)
        # Copies, because naming the moves may reuse the batch.
        children = batch.children.copy()
        moves = batch.moves.copy()
        parents = np.repeat(np.arange(len(keys)), np.diff(batch.ends, prepend=0))
        order = np.argsort((parents << 16) | moves)
        results = self._engine.packing.unpack(gets[order], np.zeros(len(gets), np.bool_))
        kept = [name for name in stored.schema.names if name in (*self.schema.names, "board")]
        rows = stored.select(kept).take(arrays.numbers(pa.int64(), parents))
        edges = {
            "parent": rows["board"],
            "move": move_texts(self._engine, keys[parents], moves[order]),
            "child": self._children(keys[parents], children[order]),
            **result_columns(results),
            "parent_value": rows["value"],
            "parent_depth": rows["depth"],
        }
        return _with(rows, edges)

    def _children(self, parents: Array, children: Array) -> pa.Array:
        """A capture can make the other colour the stronger, which a key reverses."""
        game = self._engine.game
        boards = arrays.strings(*self._engine.boards(children))
        turned = np.flatnonzero((~(parents ^ children) >> game.codec.stage_shift) & 1)
        if not game.codec.keeps_turn or game.extra_turns or not len(turned):
            return boards
        texts = pl.Series(boards)
        flipped = list(map(game.notation.flip_board, texts.gather(turned)))
        return texts.scatter(turned, flipped).to_arrow()

    def _sampled(self, source: Callable[[], Batches]) -> Batches:
        """The rows of exactly so many positions, in the table's order. A first pass counts them."""
        if self._choices.sample is None:
            yield from source()
            return
        total = sum(int(self._firsts(batch).sum()) for batch in source())
        start = 0
        if total < self._choices.sample:
            progress.say(f"note: there are only {words.counted(total, 'position')} to sample from.")
        bar = threshold(total, self._choices.sample, "sample", self._choices.seed)
        for batch in source():
            firsts = self._firsts(batch)
            draws = uniform(start + np.cumsum(firsts) - 1, "sample", self._choices.seed)
            yield batch.take(arrays.numbers(pa.int64(), np.flatnonzero(draws < bar)))
            start += int(firsts.sum())
        if start != total:
            raise InputError("--where keeps other rows each time. Leave chance to --sample.")

    def _firsts(self, batch: pa.RecordBatch) -> Array:
        """Which rows begin a position. All the moves of one lie together, in one batch."""
        if not self._choices.edges:
            return np.ones(len(batch), np.bool_)
        return pl.Series(batch["parent"]).is_first_distinct().to_numpy()


def _with(batch: pa.RecordBatch, changes: dict[str, pa.Array]) -> pa.RecordBatch:
    columns = dict(zip(batch.schema.names, batch.columns, strict=True)) | changes
    return pa.RecordBatch.from_arrays(list(columns.values()), names=list(columns))
