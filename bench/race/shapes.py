"""Other shapes of data and job than the race's, which show whether its lead is general."""

from jobs import PATH, RUN, Input, Job, lines, table

TARGET = 1.5


def derived(name: str, query: str, options: str = "") -> str:
    """The command that makes a file of a DuckDB query, which may hold no double quote."""
    return f"""{{python}} -c "import duckdb; duckdb.sql('''copy ({query}) to '{name}' ({options or 'header'})''')" >/dev/null"""


def json_lines(name: str, make: str) -> Input:
    return Input(make, f"file('{name}', 'JSONEachRow')", f"read_json('{name}')", f"pl.scan_ndjson('{name}')", "events.jsonl")


def rewritten(name: str, record: str) -> Input:
    """The events, each printed by Python after `record`, an expression of e, has changed it."""
    script = f"import json, random, sys; random.seed(1); [print(json.dumps({record})) for e in map(json.loads, sys.stdin)]"
    return json_lines(name, f'{{python}} -c "{script}" <events.jsonl >{name}')


INPUTS: dict[str, Input] = {
    "shuffled.jsonl": rewritten("shuffled.jsonl", "dict(random.sample(list(e.items()), len(e)))"),
    "sparse.jsonl": rewritten("sparse.jsonl", r"dict([(k, v) for k, v in e.items() if k in ('service', 'req') or random.random() < 0.8] + [('msg', 'said \"' + e['trace'] + '\"\n')])"),
    "quoted.csv": table("quoted.csv", derived("quoted.csv", "from read_csv('trades.csv', all_varchar=true)", "header, force_quote *"), "trades.csv"),
    "crlf.csv": table("crlf.csv", "sed 's/$/\\r/' trades.csv >crlf.csv", "trades.csv"),
    "gaps.csv": table("gaps.csv", derived("gaps.csv", "select id4, if(v1 = 1, null, v2) v2, if(v2 < 5, null, v3) v3 from 'groups.csv'"), "groups.csv"),
    "people.csv": table("people.csv", derived("people.csv", """select md5(account)::uuid id, 'Zoë ' || symbol || ', jr.' as name, lower(symbol) || '.' || volume % 1000 || '@example.com' email,
        date::timestamp + to_seconds(volume) seen, price::double / 7 score, volume from 'trades.csv' where volume % 5 < 2""".replace("\n", " ")), "trades.csv"),
    "people.parquet": Input(derived("people.parquet", "select * replace (id::text as id) from 'people.csv'", "format parquet"), "file('people.parquet')", "'people.parquet'", "pl.scan_parquet('people.parquet')", "people.csv"),
    "paths.txt": lines("paths.txt", "cut -d' ' -f7 access.log >paths.txt", "access.log"),
}


def shape(name: str, mrx: str, sql: str, polars: str, clickhouse: str = "", *, floats: bool = False) -> Job:
    return Job(TARGET, name, f"{RUN} {mrx} {name}", sql, polars, clickhouse, floats=floats)


def bytes_by_service(name: str) -> Job:
    return shape(name, "--key service --reduce 'sum(req.bytes)'", "select service, sum(req.bytes) from {0} group by 1 order by 1",
        ".group_by('service').agg(c('req').struct.field('bytes').sum()).sort('service')")


def by(name: str, key: str, mrx: str, sql: str, polars: str, clickhouse: str = "") -> Job:
    query = f"select {key}, %s from {{0}} group by 1 order by 1"
    return shape(name, f"--key {key} --reduce '{mrx}'", query % sql, f".group_by('{key}').agg({polars}).sort('{key}')", clickhouse and query % clickhouse, floats=True)


def count_where(name: str, mrx: str, sql: str, polars: str) -> Job:
    return shape(name, f"--where '{mrx}' --reduce count", f"select count(*) from {{0}} where {sql}", f".filter({polars}).select(pl.len())")


JOBS: dict[str, Job] = {
    "shuffled-json": bytes_by_service("shuffled.jsonl"),
    "sparse-json": bytes_by_service("sparse.jsonl"),
    "quoted-csv": by("quoted.csv", "symbol", "sum(volume)", "sum(volume::int)", "c('volume').cast(pl.Int64).sum()"),
    "crlf-csv": by("crlf.csv", "symbol", "sum(volume)", "sum(volume)", "c('volume').sum()"),
    "piped-csv": Job(TARGET, "trades.csv", f"cat trades.csv | {RUN} --key symbol --reduce 'sum(volume)'", "select symbol, sum(volume) from {0} group by 1 order by 1",
        ".group_by('symbol').agg(c('volume').sum()).sort('symbol')"),
    "gaps": by("gaps.csv", "id4", "sum(v2), mean(v3)", "sum(v2), avg(v3)", "c('v2').sum(), c('v3').mean()"),
    "p99": by("groups.csv", "id1", "quantile(v3, 0.99)", "quantile_cont(v3, 0.99)", "c('v3').quantile(0.99, 'linear')", "quantileExactInclusive(0.99)(v3)"),
    "one-median": shape("trades.csv", "--reduce 'median(price)'", "select median(price) from {0}", ".select(c('price').median())",
        "select quantileExactInclusive(0.5)(price) from {0}", floats=True),
    "long-distinct": by("events.jsonl", "service", "distinct(trace)", "count(distinct trace)", "c('trace').n_unique()"),
    "many-distinct": by("trades.csv", "symbol", "distinct(account)", "count(distinct account)", "c('account').n_unique()"),
    "one-distinct": shape("people.csv", "--reduce 'distinct(id)'", "select count(distinct id) from {0}", ".select(c('id').n_unique())"),
    "long-keys": by("people.csv", "email", "sum(volume)", "sum(volume)", "c('volume').sum()"),
    "floats": by("people.csv", "name", "mean(score), max(score)", "avg(score), max(score)", "c('score').mean(), c('score').max().alias('m')"),
    "parquet-floats": by("people.parquet", "name", "mean(score), max(score)", "avg(score), max(score)", "c('score').mean(), c('score').max().alias('m')"),
    "float-spread": by("people.csv", "name", "stddev(score)", "stddev(score)", "c('score').std()", "stddevSamp(score)"),
    "float-ratio": by("people.csv", "name", "mean(score / (volume + 1))", "avg(score / (volume + 1))", "(c('score') / (c('volume') + 1)).mean()"),
    "parquet-filter": shape("people.parquet", "--where 'volume % 100 == 0' --map 'email, name, id'", "select email, name, id from {0} where volume % 100 = 0",
        ".filter(c('volume') % 100 == 0).select('email', 'name', 'id')"),
    "latest": by("trades.csv", "symbol", "max(date)", "max(date)", "c('date').max()"),
    "argmax": by("trades.csv", "date", "argmax(date, price)", "arg_max(date, price)", "c('date').get(c('price').arg_max()).alias('d')", "argMax(date, price)"),
    "by-hour": shape("people.csv", """--key 'strftime(time(seen), "%H")' --reduce count""", "select strftime(seen, '%H'), count(*) from {0} group by 1 order by 1",
        ".group_by(c('seen').str.to_datetime('%Y-%m-%d %H:%M:%S').dt.strftime('%H')).len().sort('seen')", "select substring(toString(seen), 12, 2), count() from {0} group by 1 order by 1"),
    "date-range": count_where("trades.csv", 'date >= "2010-01-01" and date < "2011-01-01"', "date >= '2010-01-01' and date < '2011-01-01'",
        "(c('date') >= '2010-01-01') & (c('date') < '2011-01-01')"),
    "in-list": count_where("groups.csv", 'id1 in ("id001", "id017", "id042", "id099")', "id1 in ('id001', 'id017', 'id042', 'id099')", "c('id1').is_in(['id001', 'id017', 'id042', 'id099'])"),
    "ratio": shape("trades.csv", "--key symbol --reduce 'mean(price / (volume + 1))'", "select symbol, avg(price / (volume + 1)) from {0} group by 1 order by 1",
        ".group_by('symbol').agg((c('price') / (c('volume') + 1)).mean()).sort('symbol')", floats=True),
    "case": shape("trades.csv", """--key 'if(volume > 50000, "large", "small"), substr(date, 1, 4)' --reduce count""",
        "select if(volume > 50000, 'large', 'small'), substr(date::text, 1, 4), count(*) from {0} group by 1, 2 order by 1, 2",
        ".group_by(pl.when(c('volume') > 50000).then(pl.lit('large')).otherwise(pl.lit('small')).alias('k'), c('date').str.slice(0, 4)).len().sort('k', 'date')"),
    "top-paths": shape("access.log", "--key path --reduce 'n = count' --order 'n desc, path' --limit 20", "select split_part(line, ' ', 7), count(*) n from {0} group by 1 order by n desc, 1 limit 20",
        f".group_by({PATH}).len().sort('len', 'line', descending=[True, False]).head(20)", "select splitByChar(' ', line)[7] p, count() n from {0} group by 1 order by n desc, p limit 20"),
    "unique-lines": Job(TARGET, "paths.txt", "mrx sort -u paths.txt", "select distinct line from {0} order by 1", ".unique().sort('line')", shell="sort -u -S 8G paths.txt"),
    "columns": shape("people.csv", "--map 'email, name, id'", "select email, name, id from {0}", ".select('email', 'name', 'id')"),
    "sort-times": Job(TARGET, "people.csv", "mrx run --map 'seen, email' --order 'seen, email' --to tsv --bare people.csv", "select seen, email from {0} order by seen, email",
        ".select('seen', 'email').sort('seen', 'email')"),
}
