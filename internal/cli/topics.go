package cli

import (
	"slices"

	"mrx/internal/job"
	"mrx/internal/lang/agg"
	"mrx/internal/lang/expr"
	"mrx/internal/plan"
)

// topics are the pages of "mrx help" that are not about one command.
func topics() []page {
	return []page{
		expressionsTopic(), reducersTopic(), windowsTopic(), formatsTopic(),
		flagTopic("input", "flags for reading records", inputText),
		flagTopic("output", "flags for writing the result", outputText),
		flagTopic("resources", "flags for memory, threads and scratch space", resourcesText),
		flagTopic("progress", "flags for watching a job", progressText),
		flagTopic("cluster", "flags for running a job on several machines", clusterText),
		flagTopic("hadoop", "flags for handing a job to a Hadoop cluster", hadoopText),
	}
}

func expressionsTopic() page {
	rows := func(functions []expr.Function) (rows []row) {
		for _, f := range functions {
			rows = append(rows, row{f.Usage, f.Help})
		}
		return rows
	}
	return page{"expressions", "fields, operators and functions", `  mrx run --where 'status >= 500 and path ~ "^/api/"' access.log
  mrx run --key 'hour = bucket(time(ts), "1h")' --reduce count events.jsonl
  mrx run --map 'id, total = round(price * field("unit count"), 2)' orders.csv

"name = E" names a column. Numbers are exact decimals. Where a number is wanted,
an empty field, -, \N, NA, N/A, NaN and null are missing, or what --missing lists.`,
		[]table{
			{"Fields", []row{
				{"price, req.bytes", "by name, or by JSON path"},
				{`field("unit price")`, "by any name"},
				{"field(3), $3, field(-1)", "by position, from 1 or from the end"},
				{"*", "in --map, every column"},
				{"line(), file(), offset()", "the whole record, its file, and its offset there"},
			}},
			{"Operators, from the loosest to the tightest", rows(expr.Operators())},
			{"Functions", rows(expr.Functions())},
		}}
}

func reducersTopic() page {
	var rows []row
	for _, name := range agg.Names() {
		def, _ := agg.Lookup(name)
		rows = append(rows, row{def.Usage, def.Help})
	}
	return page{"reducers", "what --reduce can make of a group", `  mrx run --map 'field(3)' --reduce max trades.csv
  mrx run --key path --reduce 'n = count, p99 = quantile(ms, 0.99)' events.jsonl
  mrx run --key symbol --reduce 'round(sum(price) / count, 2)' trades.csv

A reducer without brackets takes the --map value. Reducers pass over missing
values; with none left, the result is missing, or 0 for a count.`,
		[]table{{"Reducers", rows}}}
}

func formatsTopic() page {
	var rows []row
	for _, def := range job.InputFormats() {
		rows = append(rows, row{string(def.Format), def.Help})
	}
	return page{"formats", "the kinds of input, and how they are told apart", `  mrx run --explain --key path --reduce count access.log
  mrx run --format logfmt --key level --reduce count app.log
  mrx run --pattern 'user=(?P<user>\w+)' --key user --reduce count auth.log
  mrx run --key app --reduce count /var/log/syslog
  mrx run --log-format '$remote_addr "$request" $request_time' \
    --key path --reduce 'max(request_time)' access.log

A name with .csv, .tsv, .jsonl or .ndjson decides the format; otherwise the
first lines do, below any preamble of # lines. A log is text to a job that uses
none of its names. Where the format or the header is in doubt, mrx stops and
names the flag that settles it. Archives are known by their first bytes.

--log-format takes nginx's log_format or Apache's LogFormat, alone or as the
whole directive; --explain lists its fields. For irregular tables (--sep,
--escape, --ragged, --skip-footer, --union) see mrx help input, and for results,
mrx help output.`,
		[]table{{"Values of --format", rows}}}
}

// flagTopic describes every flag that some command has in a group of that name.
func flagTopic(name, summary, text string) page {
	var rows []row
	for _, cmd := range commands() {
		for _, g := range cmd.flags().groups {
			if g.topic != name {
				continue
			}
			for _, flag := range g.visible() {
				if r := flagRow(flag); !slices.ContainsFunc(rows, func(seen row) bool { return seen.term == r.term }) {
					rows = append(rows, r)
				}
			}
		}
	}
	return page{name, summary, text, []table{{"Flags", rows}}}
}

const inputText = `  mrx run --sep ';' --decimal-comma --reduce 'sum(amount)' export.csv
  mrx run --skip-bad 100 --rejects bad.txt --key ip --reduce count 'logs/*.gz'

An input is a file, a directory, a glob, an hdfs:// or s3:// URL, or - for
standard input, which is the default. A directory is read in name order, without
the names that start with . or _. The first bad record stops the job.`

const outputText = `  mrx run --key status --reduce count --to chart access.log
  mrx sort --by price -o sorted.csv.zst trades.csv
  mrx sort --by price --parts 8 --compress zst -o sorted trades.csv

Output appears under its name only when it is whole, so -o may name an input.
CSV and TSV get a header row if the input had one.`

const resourcesText = `  mrx sort --by price --memory 256M --tmp /disk1 --tmp /disk2 trades.csv

What does not fit in --memory is spilled to scratch files. Sizes are binary: 1G
is 2^30 bytes. None of these flags changes the result.`

const progressText = `  mrx sort --by price --status 8080 -o sorted.csv trades.csv
  mrx sort --by price --report job.html --stats job.json -o sorted.csv trades.csv

On a terminal, a job that takes more than a second shows a bar. NO_COLOR in the
environment takes the colour out of it.`

const clusterText = `  mrx sort --by price --ssh a,b,c -o sorted.csv trades.csv
  mrx run --ssh @hosts --peer-input '/var/log/nginx/*.gz' --key ip --reduce count

--ssh uploads mrx to each host and starts it for this job alone. Input is read
where it lies if a peer sees the same file, and is shipped if not. A lost peer's
work is redone. The result is the same as on one machine.`

func windowsTopic() page {
	var rows []row
	for _, f := range plan.WindowFunctions() {
		rows = append(rows, row{f.Usage, f.Help})
	}
	return page{"windows", "values that --map takes from other rows", `  mrx run --key symbol --sort-values date --map '*, change = close - lag(close)' stocks.csv
  mrx run --map '*, share = amount / total(sum(amount))' sales.csv
  mrx run --map 'day, week = moving(mean(visits), 7)' visits.csv

A window sees the rows of its --key (without one, all rows) in the order of
--sort-values (without it, of the input), and rows come out in that order. To
filter by a window, name it and add "then --where ...". Only total takes median,
quantile, distinct, mode, list and set.`,
		[]table{{"Windows", rows}}}
}
