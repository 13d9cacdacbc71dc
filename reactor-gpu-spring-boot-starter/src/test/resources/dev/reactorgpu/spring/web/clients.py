"""A case of PythonClientsTest: clients.py CASE SERVER ROWS. It uploads rows, and fails unless the export has the same."""
import datetime
import decimal
import io
import sys
import urllib.error
import urllib.request

CASE, SERVER, ROWS = sys.argv[1], sys.argv[2], range(int(sys.argv[3]))
STREAM = "application/vnd.apache.arrow.stream"
FILE = "application/vnd.apache.arrow.file"
LINES = "application/x-ndjson"

PLAIN = {
    "id": list(ROWS),
    "kind": [None if n % 7 == 0 else f"kind {n // 100}" for n in ROWS],
    "text": [None if n % 5 == 0 else "é" * (n % 20) for n in ROWS],
    "score": [n / 4 for n in ROWS],
    "even": [n % 2 == 0 for n in ROWS],
}
TIMED = PLAIN | {"at": [datetime.datetime(2024, 1, 1) + datetime.timedelta(seconds=n) for n in ROWS]}
ALL = TIMED | {
    "day": [datetime.date(2024, 1, 1 + n % 28) for n in ROWS],
    "price": [decimal.Decimal(n).scaleb(-2) for n in ROWS],
    "blob": [bytes(n % 30) for n in ROWS],
    "tags": [[f"a tag with the number {n}"] * (n % 3) for n in ROWS],
    "place": [{"city": f"city {n}", "floor": n % 9} for n in ROWS],
    "nothing": [None for n in ROWS],
}


def call(path, headers, body=None):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        return io.BytesIO(direct.open(urllib.request.Request(SERVER + path, body, headers)).read())
    except urllib.error.HTTPError as error:
        sys.exit(f"{error.code} {error.read()}")


def round_trip(media_type, write):
    body = io.BytesIO()
    write(body)
    call("/ingest", {"Content-Type": media_type}, body.getvalue())
    return call("/tables", {"Accept": LINES} if media_type == LINES else {})


def write_stream(out, batches, **options):
    import pyarrow as pa

    with pa.ipc.new_stream(out, batches[0].schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        for batch in batches:
            writer.write(batch)


def with_pyarrow():
    import pyarrow as pa
    import pyarrow.feather

    def encoded(rows):
        table = pa.table(ALL).slice(0, rows)
        return table.set_column(1, "kind", table["kind"].dictionary_encode())

    growing = [encoded(start + 100).slice(start) for start in ROWS[::100]]
    export = round_trip(*{
        "pyarrow_stream": (STREAM, lambda out: write_stream(out, growing)),
        "pyarrow_file": (FILE, lambda out: pyarrow.feather.write_feather(encoded(len(ROWS)), out)),
        "pyarrow_zstd_deltas": (STREAM, lambda out: write_stream(out, growing, compression="zstd", emit_dictionary_deltas=True)),
    }[CASE])
    table = pa.ipc.open_stream(export).read_all()
    table.validate(full=True)
    assert table.to_pydict() == ALL


def with_pandas():
    import pandas as pd
    import pyarrow as pa

    if CASE == "pandas_json_lines":
        frame = pd.DataFrame(PLAIN)
        export = pd.read_json(round_trip(LINES, lambda out: frame.to_json(out, orient="records", lines=True)), lines=True)
    else:
        frame = pd.DataFrame(TIMED).astype({"kind": "category"})
        export = pa.ipc.open_stream(round_trip(*{
            "pandas_feather": (FILE, frame.to_feather),
            "pandas_stream": (STREAM, lambda out: write_stream(out, [pa.Table.from_pandas(frame)])),
        }[CASE])).read_pandas().astype({"kind": "category"})
    pd.testing.assert_frame_equal(export, frame)


def with_polars():
    import polars as pl
    from polars.testing import assert_frame_equal

    if CASE == "polars_json_lines":
        frame = pl.DataFrame(PLAIN)
        export = pl.read_ndjson(round_trip(LINES, frame.write_ndjson))
    else:
        frame = pl.DataFrame(ALL)
        sent = frame.cast({"kind": pl.Categorical})
        export = pl.read_ipc_stream(round_trip(*{
            "polars_stream": (STREAM, sent.write_ipc_stream),
            "polars_file": (FILE, sent.write_ipc),
            "polars_lz4": (STREAM, lambda out: sent.write_ipc_stream(out, compression="lz4")),
        }[CASE]))
    assert_frame_equal(export, frame)


{"pyarrow": with_pyarrow, "pandas": with_pandas, "polars": with_polars}[CASE.split("_")[0]]()
