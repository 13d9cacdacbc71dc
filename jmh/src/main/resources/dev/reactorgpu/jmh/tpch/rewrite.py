"""Takes PROCESSES IN OUT TABLE..., and rewrites each file of the tables with Zstd and nullable columns."""
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

# Arrow's allocator then keeps freed memory, which saves the page faults of taking it again.
os.environ["MIMALLOC_PURGE_DELAY"] = "-1"

import pyarrow as pa
import pyarrow.parquet as pq

# pyarrow's default for a row group, so that a file comes out as write_table would make it.
ROWS_IN_GROUP = 1 << 20

processes, source, target, *tables = sys.argv[1:]


def rewrite(file: Path) -> None:
    with pq.ParquetFile(file, pre_buffer=False) as reader:
        schema = pa.schema(field.with_nullable(True) for field in reader.schema_arrow)
        with pq.ParquetWriter(Path(target) / file.relative_to(source), schema, compression="zstd") as writer:
            for batch in reader.iter_batches(ROWS_IN_GROUP, use_threads=False):
                writer.write_batch(pa.RecordBatch.from_arrays(batch.columns, schema=schema))


files = [file for table in tables for file in (Path(source) / table).glob("*.parquet")]
# The largest go first, so that all processes end together.
files.sort(key=lambda file: -file.stat().st_size)
with ProcessPoolExecutor(int(processes), multiprocessing.get_context("fork")) as pool:
    list(pool.map(rewrite, files))
