"""Writes the Parquet fixtures with pyarrow, so that the reader is tested on another library's files."""
from datetime import date, datetime, time, timezone
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq


def write(name, columns, **options):
    table = pa.table({key: pa.array(values, kind) for key, (kind, values) in columns.items()})
    pq.write_table(table, name, store_schema=False, write_statistics=False, **options)


write("types.parquet", {
    "DMS_TIMESTAMP": (pa.string(), ["2026-03-01 08:00:00.000001"] * 2),
    "id": (pa.int32(), [1, 2]),
    "tiny": (pa.int8(), [-128, None]),
    "u16": (pa.uint16(), [2**16 - 1, None]),
    "u32": (pa.uint32(), [2**32 - 1, None]),
    "u64": (pa.uint64(), [2**64 - 1, None]),
    "price": (pa.decimal128(25, 5), [Decimal("-12345678901234567890.12345"), None]),
    "ratio": (pa.float64(), [0.1, None]),
    "note": (pa.string(), ["007 é", ""]),
    "raw": (pa.binary(), [b"\x00\xff", None]),
    "born": (pa.date32(), [date(1000, 1, 1), None]),
    "opens": (pa.time32("ms"), [time(8, 30, 0, 125000), None]),
    "seen": (pa.timestamp("us", "UTC"), [datetime(1969, 12, 31, 23, 59, 59, 999999, timezone.utc), None]),
    "paid": (pa.bool_(), [True, None]),
}, compression="none")

write("changes.parquet", {
    "Op": (pa.string(), ["U", "D"]),
    "id": (pa.int32(), [3, 2]),
    "u64": (pa.uint64(), [2**64 - 1, None]),
    "BI_id": (pa.int32(), [1, None]),
}, compression="gzip")

for codec, version in [("gzip", "1.0"), ("snappy", "2.0"), ("zstd", "2.0"), ("lz4", "1.0")]:
    write(f"{codec}.parquet", {
        "id": (pa.int64(), range(600)),
        "note": (pa.string(), [None if n % 3 == 0 else f"n{n % 7}" for n in range(600)]),
    }, compression=codec, data_page_version=version, use_dictionary=["note"],
        row_group_size=250, data_page_size=256, write_batch_size=50)

write("blank.parquet", {"id": (pa.string(), ["", "a"]), "note": (pa.string(), [None, "x"])},
    compression="none")

write("nested.parquet", {"id": (pa.int32(), [1]), "tags": (pa.list_(pa.string()), [["a"]])})

# Small on disk, but a page of every column does not fit into 256 MB.
for name, count, kind, values in [
    ("numbers", 300, pa.int64(), [0] * 130_000),
    ("texts", 250, pa.string(), ["the same short text"] * 45_000),
    ("huge", 6, pa.string(), ["x" * 50_000_000]),
]:
    write(f"{name}.parquet", {f"c{n}": (kind, pa.array(values, kind)) for n in range(count)},
        compression="zstd", use_dictionary=False, max_rows_per_page=1 << 20)

# The numbers and the metadata that Spark writes for these Julian dates, each at noon UTC.
julian_days = {"0001-01-01": -719164, "1500-02-29": -171596, "1582-10-04": -141428}
days = [*julian_days.values(), -36524, 0]
spark = "org.apache.spark."
for name, metadata, int96 in [
    ("spark-unversioned", {spark + "sql.parquet.row.metadata": "{}"}, True),
    ("spark-2", {spark + "version": "2.4.8"}, True),
    ("spark-3.0", {spark + "version": "3.0.3"}, True),
    ("spark-3", {spark + "version": "3.5.1"}, True),
    ("spark-legacy-paris", {spark + "version": "3.5.1", spark + "legacyDateTime": "",
        spark + "timeZone": "Europe/Paris"}, False),
    ("spark-legacy-utc", {spark + "version": "3.5.1", spark + "legacyDateTime": "",
        spark + "legacyINT96": "", spark + "timeZone": "UTC"}, True),
]:
    table = pa.table({
        "id": pa.array(range(1, 6), pa.int32()),
        "born": pa.array(days, pa.date32()),
        "seen": pa.array([(day * 24 + 12) * 3600 * 10**6 for day in days], pa.timestamp("us", "UTC")),
    })
    with pq.ParquetWriter(name + ".parquet", table.schema, store_schema=False, write_statistics=False,
            compression="none", use_deprecated_int96_timestamps=int96) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata(metadata)
