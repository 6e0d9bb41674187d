"""Times Spark's sort of a file of lines into parts, once the JVM is warm.

    spark.py LINES OUT RUNS

Prints Spark's version and the least seconds. OUT is left with the parts.
"""

import sys
import time

from pyspark.sql import SparkSession

PARTS = 16
WARM_UPS = 2


def main() -> None:
    lines, out, runs = sys.argv[1], sys.argv[2], int(sys.argv[3])
    spark = (
        SparkSession.builder.master("local[2]")
        .config("spark.driver.memory", "6g")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.sql.shuffle.partitions", str(PARTS))
        .getOrCreate()
    )
    spark.sparkContext.setLogLevel("ERROR")
    times: list[float] = []
    for _ in range(WARM_UPS + runs):
        began = time.perf_counter()
        rows = spark.read.text(lines, lineSep="\n")  # or it would drop a carriage return
        rows.sort("value").write.mode("overwrite").text(out)
        times.append(time.perf_counter() - began)
    print(spark.version, min(times[WARM_UPS:]))
    spark.stop()


if __name__ == "__main__":
    main()
