"""pyiceberg as a peer.

peer.py change SEED OUT PROPERTY=VALUE...   changes db.t at random, and creates it if need be
peer.py read   -    OUT PROPERTY=VALUE...   only reads it

Both write the rows that pyiceberg then sees to the Parquet file OUT.
"""
import datetime
import decimal
import random
import sys

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg import types
from pyiceberg.catalog import load_catalog

FIRST = pa.schema([
    ("id", pa.int64()),
    ("a", pa.int32()),
    ("b", pa.string()),
    ("c", pa.float32()),
    ("d", pa.decimal128(20, 2)),
    ("e", pa.timestamp("us", "UTC")),
    ("s", pa.struct([("x", pa.int32()), ("y", pa.string())])),
    ("l", pa.list_(pa.int64())),
    ("m", pa.map_(pa.string(), pa.int32())),
])


def value(kind, rng):
    number = rng.randint(-3, 3)
    if rng.random() < 0.15:
        return None
    if pa.types.is_struct(kind):
        return {field.name: value(field.type, rng) for field in kind}
    if pa.types.is_map(kind):
        return [(f"k{i}", value(kind.item_type, rng)) for i in range(abs(number))]
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return [value(kind.value_type, rng) for _ in range(abs(number))]
    if pa.types.is_timestamp(kind):
        return datetime.datetime(2024, 1, 1, tzinfo=datetime.timezone.utc) + datetime.timedelta(hours=20 * number)
    if pa.types.is_decimal(kind):
        return decimal.Decimal(number) / 4
    if pa.types.is_floating(kind):
        return number / 4
    return number if pa.types.is_integer(kind) else ["", "a b", "größe", "x/y", "z"][number % 5]


def append(table, rng):
    schema = table.schema().as_arrow()
    rows = [{field.name: value(field.type, rng) for field in schema} | {"id": rng.getrandbits(40)} for _ in range(rng.randint(1, 20))]
    table.append(pa.Table.from_pylist(rows, schema))


def change(table, rng):
    plain = [field for field in table.schema().fields if field.field_type.is_primitive and field.name != "id"]
    column = rng.choice(plain)
    name = f"n{rng.getrandbits(20)}"
    is_source = any(field.source_id == column.field_id for spec in table.specs().values() for field in spec.fields)
    wider = {types.IntegerType(): types.LongType(), types.FloatType(): types.DoubleType()}.get(column.field_type)
    choice = rng.randrange(8)
    if choice == 0:
        table.delete(f"id < {rng.getrandbits(39)}")
    elif choice == 1 and not is_source:
        table.update_schema().rename_column(column.name, name).commit()
    elif choice == 2 and not is_source:
        table.update_schema().delete_column(column.name).commit()
        table.update_schema().add_column(column.name, types.StringType()).commit()
    elif choice == 3 and wider and not is_source:
        table.update_schema().update_column(column.name, wider).commit()
    elif choice == 4:
        table.update_schema().add_column(("s", name), types.LongType()).commit()
    elif choice == 5 and table.spec().fields:
        table.update_spec().remove_field(table.spec().fields[0].name).commit()
    elif choice == 5 and not is_source and column.field_type in (types.StringType(), types.IntegerType()):
        table.update_spec().add_identity(column.name).commit()
    else:
        append(table, rng)


command, seed, out, *properties = sys.argv[1:]
catalog = load_catalog("test", **dict(each.split("=", 1) for each in properties))
if command == "change":
    rng = random.Random(int(seed))
    table = catalog.create_table_if_not_exists("db.t", FIRST)
    append(table, rng)
    for _ in range(16):
        change(table, rng)
pq.write_table(catalog.load_table("db.t").scan().to_arrow(), out)
