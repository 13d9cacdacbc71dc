"""The pyarrow peer. Takes ACTION IN OUT, and prints the seconds that the action took."""
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pyarrow.dataset as ds
import pyarrow.parquet as pq

CODECS = ("none", "snappy", "zstd")

action, source, target = sys.argv[1:]
files = sorted(str(path) for path in Path(source).rglob("*.parquet"))


def on_all_cores(work) -> None:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(work, files))


def write(**options) -> None:
    # Without a least size, every batch would give each key a row group of a few rows.
    ds.write_dataset(
        ds.dataset(files), target, format="parquet", partitioning=["key"], partitioning_flavor="hive",
        file_options=ds.ParquetFileFormat().make_write_options(**options),
        max_partitions=1 << 20, max_open_files=1 << 20, min_rows_per_group=2048)


def seconds(work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


actions = {
    "rewrite": lambda: on_all_cores(lambda file: pq.write_table(pq.ParquetFile(file).read(), file)),
    "read": lambda: on_all_cores(lambda file: pq.ParquetFile(file).read().num_rows),
    **{f"write-{codec}": partial(write, compression=codec) for codec in CODECS},
    **{f"write-plain-{codec}": partial(write, compression=codec, use_dictionary=False) for codec in CODECS},
}
print(min(seconds(actions[action]) for _ in range(3 if action == "read" else 1)))
