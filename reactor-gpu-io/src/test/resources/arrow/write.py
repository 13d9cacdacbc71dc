"""Writes the files of ArrowSourceTest into this folder. It needs pyarrow and polars."""
import gzip
import io
import os

import polars as pl
import pyarrow as pa
import pyarrow.feather as feather

os.chdir(os.path.dirname(os.path.abspath(__file__)))
ROWS = 30


def table(start, stop):
    numbers = range(start, stop)
    return pa.table({
        "n": pa.array(numbers, pa.int64()),
        "text": pa.array([None if n % 4 == 0 else "é" * n for n in numbers], pa.large_string()),
        "kind": pa.array([None if n % 5 == 0 else f"kind {n // 10}" for n in numbers]).dictionary_encode(),
        "tags": pa.array([[f"tag {n % 2}"] * (n % 3) for n in numbers], pa.list_(pa.dictionary(pa.int8(), pa.string()))),
        "pair": pa.array([[n, -n] for n in numbers], pa.list_(pa.float32(), 2)),
    })


whole = table(0, ROWS)
feather.write_feather(whole, "lz4.feather", chunksize=7)
feather.write_feather(whole, "zstd.arrow", compression="zstd")
plain = io.BytesIO()
feather.write_feather(whole, plain, compression="uncompressed", chunksize=16)
with open("whole.arrow.gz", "wb") as out:
    out.write(gzip.compress(plain.getvalue(), mtime=0))
with pa.ipc.new_stream("replaced.arrows", whole.schema) as writer:
    for start in range(0, ROWS, 10):
        writer.write_table(table(start, start + 10))
with pa.ipc.new_stream("deltas.arrows", whole.schema, options=pa.ipc.IpcWriteOptions(emit_dictionary_deltas=True)) as writer:
    for start in range(0, ROWS, 10):
        writer.write_table(table(0, start + 10).slice(start))
pl.from_arrow(whole).write_ipc("polars.ipc")
pl.from_arrow(whole).lazy().sink_ipc("polars-lz4.ipc", compression="lz4")

# The blocks of this LZ4 frame refer to each other, which some decoders refuse.
feather.write_feather(pa.table({"n": [n % 10 for n in range(40_000)]}), "linked-blocks.feather")
