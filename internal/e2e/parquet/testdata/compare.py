"""Has PyArrow and DuckDB read each DIR/NAME.mrx.parquet, and compares it with what it was made from.

usage: compare.py DIR
That is DIR/NAME.parquet, or for SEED.json.mrx.parquet the lines of DIR/SEED.jsonl.
"""

import datetime
import decimal
import json
import pathlib
import sys

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

LONGEST_BOUND = 256


def plain(value):
    """NaN is missing to mrx."""
    if isinstance(value, dict):
        return {name: plain(v) for name, v in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(v) for v in value]
    return None if value != value else value


def values(column):
    return plain((column.cast(pa.int64()) if pa.types.is_timestamp(column.type) else column).to_pylist())


def leaves(path):
    return [(c.physical_type, c.logical_type.to_json()) for c in pq.ParquetFile(path).schema]


def check_copy(ours, table, theirs):
    if theirs.name.endswith(".duck.parquet"):  # not all of which PyArrow can read
        table, original = (duckdb.sql(f"from '{path}'").to_arrow_table() for path in (ours, theirs))
    else:
        original = pq.read_table(theirs)
    if any(physical == "INT96" for physical, _ in leaves(theirs)):
        table = table.cast(original.schema)  # which gains a zone
    else:
        describe = lambda path: duckdb.sql(f"describe from '{path}'").fetchall()
        assert describe(ours) == describe(theirs), (describe(ours), describe(theirs))
    assert table.column_names == original.column_names
    for name in table.column_names:
        assert values(table[name]) == values(original[name]), name


def is_spelled(value, source):
    if isinstance(source, (dict, list)):
        return json.loads(value, parse_float=decimal.Decimal) == source
    if isinstance(value, datetime.datetime):
        return value == datetime.datetime.fromisoformat(source)
    if isinstance(value, datetime.date):
        return value.isoformat() == source
    if isinstance(value, float) or isinstance(value, str) and not isinstance(source, str):
        return decimal.Decimal(str(value)) == source
    return value == source


def check_lines(table, path):
    lines = [json.loads(line, parse_float=decimal.Decimal) for line in path.open(encoding="utf-8")]
    for row, line in zip(table.to_pylist(), lines, strict=True):
        assert row.keys() == line.keys() and all(is_spelled(row[name], line[name]) for name in row), (row, line)


def check_statistics(file):
    for g in range(file.num_row_groups):
        group, table = file.metadata.row_group(g), file.read_row_group(g)
        for chunk in map(group.column, range(group.num_columns)):
            name, statistics = chunk.path_in_schema, chunk.statistics
            if name not in table.column_names or name in ("half", "nanos", "nothing") or table[name].type == pa.uuid():
                continue
            assert statistics.null_count == table[name].null_count, name
            low, high = (bound.as_py() for bound in pc.min_max(table[name]).values())
            if isinstance(low, str) and max(len(low.encode()), len(high.encode())) > LONGEST_BOUND:
                assert statistics.min <= low and high <= statistics.max, (name, statistics, low, high)
                continue
            assert low is None or (statistics.min, statistics.max) == (low, high), (name, statistics, low, high)


def check(ours):
    file = pq.ParquetFile(ours, page_checksum_verification=True)
    table = file.read()
    table.validate(full=True)
    if ours.name.endswith(".json.mrx.parquet"):
        check_lines(table, ours.with_name(ours.name.replace(".json.mrx.parquet", ".jsonl")))
    else:
        check_copy(ours, table, ours.with_name(ours.name.replace(".mrx", "")))
    check_statistics(file)
    # DuckDB's own reader against PyArrow's, in the types that both have.
    shared = ", ".join(name for name in table.column_names if name not in ("half", "wide"))
    arrow = table.drop_columns([name for name in ("half", "wide") if name in table.column_names])
    counts = duckdb.from_arrow(arrow).query("arrow", f"select count(*) from (from arrow except all select {shared} from '{ours}')").fetchall()
    assert counts == [(0,)], counts


for path in sorted(pathlib.Path(sys.argv[1]).glob("*.mrx.parquet")):
    print(path.name, file=sys.stderr)
    check(path)
