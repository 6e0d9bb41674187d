"""Writes Parquet files of a random schema, and the JSON Lines that mrx has to make of them.

usage: write.py DIR FIRST_SEED COUNT
For each seed there are DIR/SEED.arrow.parquet, DIR/SEED.duck.parquet and DIR/SEED.jsonl.
"""

import datetime
import decimal
import json
import random
import struct
import sys
import uuid

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

decimal.getcontext().prec = 100
EPOCH = datetime.datetime(1970, 1, 1)


def plain(text):
    return format(decimal.Decimal(text).normalize() + 0, "f")


def single(x):
    return struct.unpack("f", struct.pack("f", x))[0]


def quoted(text):
    return json.dumps(text, ensure_ascii=False)


def integer(r):
    bits, signed = r.choice([8, 16, 32, 64]), r.random() < 0.6
    low, high = (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if signed else (0, 2**bits - 1)

    def draw():
        n = r.choice([low, high, r.randint(low, high), r.randint(0, 99)])
        return n, str(n)

    return getattr(pa, f"{'' if signed else 'u'}int{bits}")(), draw


def exact(r):
    digits = r.choice([4, 9, 18, 19, 38])
    scale = r.randint(0, digits)

    def draw():
        n = decimal.Decimal(r.randint(1 - 10**digits, 10**digits - 1) // 10 ** r.randint(1, digits)).scaleb(-scale)
        return n, format(n, "f")

    return pa.decimal128(digits, scale), draw


def floating(r):
    wide = r.random() < 0.5

    def draw():
        x = r.choice([round(r.uniform(-999, 999), r.randint(0, 4)), r.random() * 10 ** r.randint(-20, 20), float("nan")])
        if x != x:
            return x, "null"
        if wide:
            return x, plain(repr(x))
        return single(x), plain(pa.scalar(x, pa.float32()).cast(pa.string()).as_py())

    return pa.float64() if wide else pa.float32(), draw


def text(r):
    def draw():
        s = "".join(r.choices(["a", "bc", "é", '"', ",", "7", " ", "漢", "\\"], k=r.choice([0, 1, 3, 40])))
        return s, quoted(s)

    return pa.string(), draw


def boolean(r):
    return pa.bool_(), lambda: r.choice([(True, "true"), (False, "false")])


def date(r):
    def draw():
        day = datetime.date.fromordinal(r.randint(1, 3652059))
        return day, quoted(day.isoformat())

    return pa.date32(), draw


def timestamp(r):
    unit, step = r.choice([("ms", 1000), ("us", 1)])

    def draw():
        t = EPOCH + datetime.timedelta(seconds=r.randint(-(10**9), 4 * 10**9), microseconds=r.choice([0, r.randrange(0, 10**6, step)]))
        return t, quoted(t.isoformat(timespec="microseconds").rstrip("0").rstrip(".") + "Z")

    return pa.timestamp(unit, r.choice([None, "UTC"])), draw


def identifier(r):
    def draw():
        u = uuid.UUID(int=r.getrandbits(128))
        return u.bytes, quoted(str(u))

    return pa.uuid(), draw


def column(r, depth):
    """Returns a type, and a function that draws a value with its JSON."""
    form = r.choice(["value"] * 3 + ["list", "struct", "map"]) if depth < 3 else "value"
    if form == "value":
        kind, draw = r.choice([integer, exact, floating, text, boolean, date, timestamp] + [identifier] * (depth == 0))(r)
        if r.random() < 0.4:
            few = [draw() for _ in range(5)]
            draw = lambda: r.choice(few)
    elif form == "struct":
        parts = {f"f{i}": column(r, depth + 1) for i in range(r.randint(1, 3))}
        kind = pa.struct([(name, part[0]) for name, part in parts.items()])

        def draw():
            drawn = {name: part[1]() for name, part in parts.items()}
            return {name: v for name, (v, _) in drawn.items()}, as_object(drawn)
    else:
        inner, element = column(r, depth + 1)
        kind = pa.list_(inner) if form == "list" else pa.map_(pa.string(), inner)

        def draw():
            drawn = {f"k{i}": element() for i in range(r.choice([0, 1, 2, 5]))}
            if form == "map":
                return [(name, v) for name, (v, _) in drawn.items()], as_object(drawn)
            return [v for v, _ in drawn.values()], "[" + ",".join(j for _, j in drawn.values()) + "]"

    nulls = r.choice([0, 0, 0.1, 0.9])
    return kind, lambda: (None, "null") if r.random() < nulls else draw()


def as_object(drawn):
    return "{" + ",".join(f"{quoted(name)}:{j}" for name, (_, j) in drawn.items()) + "}"


def encoding(r, kind):
    if pa.types.is_integer(kind):
        return r.choice(["DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"])
    if pa.types.is_floating(kind):
        return "BYTE_STREAM_SPLIT"
    if pa.types.is_string(kind):
        return r.choice(["DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"])
    return "RLE" if pa.types.is_boolean(kind) else None


def write(stem, r):
    columns = {f"c{i}": column(r, 0) for i in range(r.randint(1, 6))}
    rows = [{name: c[1]() for name, c in columns.items()} for _ in range(r.choice([0, 1, 50, 3000]))]
    table = pa.table({name: pa.array([row[name][0] for row in rows], c[0]) for name, c in columns.items()})
    with open(f"{stem}.jsonl", "w", encoding="utf-8") as want:
        want.writelines(as_object(row) + "\n" for row in rows)

    encodings = {name: e for name, c in columns.items() if (e := encoding(r, c[0]))} if r.random() < 0.5 else {}
    pq.write_table(
        table, f"{stem}.arrow.parquet", row_group_size=r.choice([17, 1000, None]), data_page_size=r.choice([64, 4096, None]),
        compression=r.choice(["none", "snappy", "gzip", "zstd", "brotli", "lz4"]), data_page_version=r.choice(["1.0", "2.0"]),
        use_dictionary=not encodings, column_encoding=encodings or None, dictionary_pagesize_limit=r.choice([128, None]),
        write_batch_size=r.choice([7, None]), use_deprecated_int96_timestamps=r.random() < 0.2, store_decimal_as_integer=r.random() < 0.5,
        write_page_index=r.random() < 0.5, write_page_checksum=r.random() < 0.5, use_compliant_nested_type=r.random() < 0.7,
    )
    codec, version = r.choice(["uncompressed", "snappy", "gzip", "zstd", "brotli", "lz4"]), r.choice(["v1", "v2"])
    duckdb.from_arrow(table).query("t", f"copy t to '{stem}.duck.parquet' (compression {codec}, parquet_version {version})")


for seed in range(int(sys.argv[2]), int(sys.argv[2]) + int(sys.argv[3])):
    write(f"{sys.argv[1]}/{seed}", random.Random(seed))
