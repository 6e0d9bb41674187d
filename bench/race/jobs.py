"""The race's inputs, and each job as every contender spells it."""

import shlex
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
SQL = f"node {shlex.quote(str(HERE / 'sql.js'))}"
INPUTS: dict[str, str] = {
    "tera.txt": "{gen} tera > tera.txt",
    "trades.csv": "{gen} trades > trades.csv",
    "events.jsonl": "{gen} events > events.jsonl",
    "access.log": "{gen} access > access.log",
    "words.txt": "{gen} words > words.txt",
    "rotated": "mkdir -p rotated && {gen} access > all && split -n l/4 --filter='gzip > $FILE.gz' all rotated/access. && rm all",
}


@dataclass(frozen=True)
class Job:
    about: str
    target: float
    input: str
    mrx: str
    clickhouse: str
    duckdb: str
    gnu: str = ""
    memory_mib: int = 0


def ch_lines(path: str) -> str:
    return f"file('{path}', 'LineAsString')"


def duck_lines(path: str) -> str:
    return f"read_csv('{path}', columns={{'line': 'varchar'}}, delim='|', quote='', escape='', header=false, auto_detect=false)"


TSV = "--to tsv --bare"
JOBS: dict[str, Job] = {
    "sort": Job("sort lines", 3, "tera.txt", "sort tera.txt",
        f"select line from {ch_lines('tera.txt')} order by line",
        f"select line from {duck_lines('tera.txt')} order by line",
        "-S 8G tera.txt"),
    "sort-spill": Job("sort lines in 256 MiB", 2, "tera.txt", "sort --memory 256M tera.txt",
        f"select line from {ch_lines('tera.txt')} order by line settings max_bytes_before_external_sort=268435456, max_bytes_ratio_before_external_sort=0",
        f"select line from {duck_lines('tera.txt')} order by line",
        "-S 256M tera.txt", memory_mib=256),
    "sort-log": Job("sort a web log by path", 2, "access.log", "sort -t ' ' -k7,7 access.log",
        f"select line from {ch_lines('access.log')} order by splitByChar(' ', line)[7], line",
        f"select line from {duck_lines('access.log')} order by split_part(line, ' ', 7), line",
        "-S 8G -t ' ' -k7,7 access.log"),
    "sort-csv": Job("sort CSV by 3 columns", 2.5, "trades.csv", "sort --by 'price desc, account, volume' --bare trades.csv",
        "select * from file('trades.csv', 'CSVWithNames', 'symbol String, date Date, price Decimal(9,2), volume UInt32, account String')"
        " order by price desc, account, volume format CustomSeparated settings format_custom_escaping_rule='Raw',"
        " format_custom_field_delimiter=',', output_format_decimal_trailing_zeros=1",
        "select * from read_csv('trades.csv', types={'price': 'decimal(9,2)'}) order by price desc, account, volume"),
    "max": Job("CSV maximum, 500 keys", 2.5, "trades.csv", f"run --key 'field(1)' --map 'field(3)' --reduce max {TSV} trades.csv",
        "select symbol, max(price) from file('trades.csv', 'CSVWithNames') group by 1 order by 1",
        "select symbol, max(price) from 'trades.csv' group by 1 order by 1"),
    "many-keys": Job("CSV sum, millions of keys", 2, "trades.csv", f"run --key account --reduce 'sum(volume)' {TSV} trades.csv",
        "select account, sum(volume) from file('trades.csv', 'CSVWithNames') group by 1 order by 1",
        "select account, sum(volume) from 'trades.csv' group by 1 order by 1"),
    "json": Job("JSON sum by key", 1.3, "events.jsonl", f"run --key service --reduce 'sum(req.bytes)' {TSV} events.jsonl",
        "select service, sum(req.bytes) from file('events.jsonl', 'JSONEachRow') group by 1 order by 1",
        "select service, sum(req.bytes) from read_json('events.jsonl') group by 1 order by 1"),
    "words": Job("count words", 1.3, "words.txt", "run --key 'words(line)' --reduce count words.txt",
        f"select arrayJoin(splitByChar(' ', line)), count() from {ch_lines('words.txt')} group by 1 order by 1",
        f"select w, count(*) from (select unnest(string_split(line, ' ')) w from {duck_lines('words.txt')}) group by 1 order by 1"),
    "gzip-log": Job("count paths in gzip logs", 1, "rotated", "run --key 'field(7)' --reduce count rotated",
        f"select splitByChar(' ', line)[7], count() from {ch_lines('rotated/*.gz')} group by 1 order by 1",
        f"select split_part(line, ' ', 7), count(*) from {duck_lines('rotated/*.gz')} group by 1 order by 1"),
}


def commands(name: str, job: Job, mrx: str) -> dict[str, str]:
    """Gives each contender's shell command; every one writes the file `out`."""
    query, _, form = job.clickhouse.partition(" format ")
    query, _, settings = query.partition(" settings ")
    tail = f"format {form}" if form else "format TSVRaw" + (f" settings {settings}" if settings else "")
    limit = f"set memory_limit='{job.memory_mib}MiB'; " if job.memory_mib else ""
    delimiter = "," if name == "sort-csv" else "\t"
    copy = f"{limit}copy ({job.duckdb}) to 'out' (header false, delimiter '{delimiter}', quote '')"
    found = {
        "clickhouse": f"{SQL} clickhouse " + shlex.quote(f"{query} into outfile 'out' {tail}"),
        "duckdb": f"{SQL} duckdb " + shlex.quote(copy),
    }
    if job.gnu:
        found["gnu"] = f"sort {job.gnu} > out"
    found["mrx"] = f"{shlex.quote(mrx)} {job.mrx} > out"
    return found
