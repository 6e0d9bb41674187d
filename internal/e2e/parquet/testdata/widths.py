"""Writes DIR/widths.arrow.parquet, whose columns differ in width and in the bytes that vary.

usage: widths.py DIR
"""

import decimal
import random
import sys

import pyarrow as pa
import pyarrow.parquet as pq

r, rows = random.Random(1), range(40_001)
columns = {f"int{bits}": [r.getrandbits(bits) for _ in rows] for bits in range(17, 64, 6)}
columns |= {f"id{n}": [f"{'x' * (n * 7 % 41)}{r.getrandbits(4 * n):0{n}x}" for _ in rows] for n in (6, 15, 16, 19, 25, 32, 41, 59)}
columns["float"] = [r.random() for _ in rows]
columns["half"] = pa.array([r.uniform(-1, 1) * 2 ** r.randint(-26, 15) for _ in rows], pa.float32()).cast(pa.float16())
columns["clock"] = pa.array([r.randrange(86400 * 10**6) for _ in rows], pa.time64("us"))
columns["nanos"] = pa.array([r.getrandbits(63) for _ in rows], pa.timestamp("ns"))
columns["wide"] = pa.array([decimal.Decimal(r.getrandbits(200) - 2**199) for _ in rows], pa.decimal256(70, 0))
columns["nothing"] = pa.nulls(len(rows))
pq.write_table(pa.table(columns), f"{sys.argv[1]}/widths.arrow.parquet")
