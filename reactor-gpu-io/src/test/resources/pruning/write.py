"""Writes pyarrow.parquet, with the rows that ForeignPruningTest describes."""
import pyarrow as pa
import pyarrow.parquet as pq

ids = range(4000)
table = pa.table({
    "id": pa.array(ids, pa.int64()),
    "code": pa.array([n % 100 * 8 + n // 1000 for n in ids], pa.int32()),
    "word": [None if n % 7 == 0 else f"w{n % 10}-{n // 1000}" for n in ids],
    "real": [float("nan") if n == 1500 else n // 100 + 0.5 for n in ids],
})
pq.write_table(table, "pyarrow.parquet", compression="zstd", row_group_size=1000, max_rows_per_page=50,
               write_batch_size=50, write_page_index=True, use_dictionary=["word"],
               column_encoding={"id": "DELTA_BINARY_PACKED", "code": "DELTA_BINARY_PACKED"},
               bloom_filter_options={"code": {"ndv": 100, "fpp": 0.001}})
