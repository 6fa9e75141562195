"""Print the seconds that pyarrow alone takes to write a dataset's rows again, on every core.

    python benchmarks/floor.py DATASET_FOLDER

The rows are in memory before the clock starts, and the writer has the settings of `generate`.
"""

import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # as the command line does

import pyarrow as pa
import pyarrow.parquet as pq

from tablebase import machine
from tablebase.store.parquet import write_positions

FILES_PER_THREAD = 18  # at a time, to bound the memory
FEW_TEXTS = pa.dictionary(pa.int8(), pa.string())


def row_groups(path: Path) -> list[pa.RecordBatch]:
    """With text as dictionaries of bytes, which is the form that pyarrow writes quickest."""
    schema = pq.read_schema(path)
    few = [field.name for field in schema if field.type == pa.string() and field.name != "board"]
    wanted = pa.schema(f.with_type(FEW_TEXTS) if f.name in few else f for f in schema)
    source = pq.ParquetFile(path, read_dictionary=few)
    tables = (source.read_row_group(n).cast(wanted) for n in range(source.num_row_groups))
    return [batch for table in tables for batch in table.combine_chunks().to_batches()]


def main() -> None:
    paths = sorted(Path(sys.argv[1], "positions").glob("*.parquet"))
    threads = machine.cores()
    step = FILES_PER_THREAD * threads
    seconds = 0.0
    with ThreadPoolExecutor(threads) as pool, tempfile.TemporaryDirectory() as folder:
        for start in range(0, len(paths), step):
            own = paths[start : start + step]
            rows = list(pool.map(row_groups, own))
            began = time.perf_counter()
            list(pool.map(write_positions, [Path(folder, path.name) for path in own], rows))
            seconds += time.perf_counter() - began
            del rows
    print(seconds)


if __name__ == "__main__":
    main()
