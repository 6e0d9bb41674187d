package expr

import "strings"

// elsewhere has what other tools call some of the functions and reducers.
var elsewhere = [...][2]string{
	{"avg", "mean"}, {"average", "mean"}, {"stdev", "stddev"}, {"std", "stddev"}, {"var", "variance"},
	{"percentile", "quantile"}, {"p50", "median"}, {"p90", "quantile"}, {"p95", "quantile"}, {"p99", "quantile"},
	{"count_distinct", "distinct"}, {"nunique", "distinct"}, {"group_concat", "list"},
	{"length", "len"}, {"tolower", "lower"}, {"toupper", "upper"}, {"regexp_replace", "gsub"}, {"strptime", "time"},
	{"log", "ln"}, {"power", "pow"}, {"ifnull", "coalesce"}, {"nvl", "coalesce"}, {"isnull", "missing"}, {"isna", "missing"},
	{"date_trunc", "bucket"}, {"shift", "lag"}, {"cumsum", "running(sum(x))"}, {"rolling", "moving"},
}

// timeParts has the strftime formats for the functions with which other tools
// take a part of a time.
var timeParts = map[string]string{
	"year": "%Y", "month": "%m", "day": "%d", "hour": "%H", "minute": "%M", "second": "%S",
	"date": "%F", "week": "%V",
}

// sqlHabit says how to write what a keyword of SQL means, if word is one.
func sqlHabit(word string) string {
	switch strings.ToLower(word) {
	case "as":
		return "a column is named in front, as in n = count"
	case "in":
		return "write x in (1, 2)"
	case "like":
		return `write contains(s, "part"), or s ~ "RE"`
	case "between":
		return "write x >= 1 and x <= 9"
	case "over":
		return "write total(sum(x)) or running(sum(x)); --key is the partition, and --sort-values its order"
	case "nulls":
		return `empty values always come last; to have them first, order by x != "", x`
	case "is":
		return `x == "" holds where x is null, absent or empty`
	}
	return ""
}
