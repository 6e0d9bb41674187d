package cli

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"mrx/internal/base/hint"
	"mrx/internal/engine"
	"mrx/internal/logindex"
	"mrx/internal/logindex/linetime"
	"mrx/internal/logindex/query"
	"mrx/internal/value/timestamp"
)

// An empty answer reads as "all is well". These hints say when the question could not have had another.

const quotedOperator = ` (OR|AND|NOT) |^NOT `

// hintAtSyntax follows a search that found nothing, and may have been meant otherwise.
func hintAtSyntax(c *console, words []string) {
	operator := regexp.MustCompile(quotedOperator)
	cutShort := regexp.MustCompile(`\w[./=-]$`)
	pattern := regexp.MustCompile(`\w\|\w|\\[dwsb.|]|\.[*+].|^\^.|.\$$|\[\w-\w\w?-?\w?\]|\{\d+(,\d*)?\}|^\(\?i\)|\w\.[*+]$`)
	starInside := regexp.MustCompile(`^\*?[\w -]+\*[\w -]+\*?$`)
	for _, word := range words {
		switch {
		case operator.MatchString(word):
			c.reportf("%s was looked for as one text; for %s to join words, write each outside the quotes",
				hint.Value(word), strings.TrimSpace(operator.FindString(word)))
			return
		case starInside.MatchString(word):
			c.reportf("%s was looked for as it is written; a star is a wildcard only at the start or the end, so use -E with .* in its place", hint.Value(word))
			return
		case pattern.MatchString(word):
			c.reportf("%s was looked for as it is written; for a regular expression, put -E before it", hint.Value(word))
			return
		case cutShort.MatchString(word):
			c.reportf("%s was looked for as a whole word; for the start of one, put a star after it", hint.Value(word))
			return
		}
	}
}

// hintAtPeriod reports a period in which the index can have no line.
func hintAtPeriod(c *console, index *logindex.Index, period *logindex.Period, zone string) {
	location, _ := timestamp.LoadZone(zone) // which has been checked
	show := func(t linetime.Time) string { return t.UTC().In(cmp.Or(location, time.UTC)).Format(time.RFC3339) }
	first, last, timed := index.Span()
	switch {
	case period == nil:
	case period.Since >= period.Until:
		c.reportf("no time is from %s on and before %s; --until must be later than --since", show(period.Since), show(period.Until))
	case timed && period.Since > last:
		c.reportf("the index has no line after %s, and --since is %s", show(last), show(period.Since))
	case timed && period.Until <= first:
		c.reportf("the index has no line before %s, and --until is %s", show(first), show(period.Until))
	}
}

// hintAtSelection follows a job on one index, whose --search, --since or --until may have been meant otherwise.
func (e *jobFlags) hintAtSelection(ctx context.Context, c *console, inputs []string) {
	period, words := e.Selection.Period, e.Selection.Words
	at := slices.IndexFunc(words, func(word string) bool { return regexp.MustCompile(quotedOperator).MatchString(word) })
	if period == nil && at < 0 || len(inputs) != 1 || !engine.IsIndex(inputs[0]) {
		return
	}
	index, err := logindex.Open(logindex.Disk(inputs[0]))
	if err != nil {
		return // the job is done, and only a hint is lost
	}
	defer index.Close()
	hintAtPeriod(c, index, period, e.Job.Zone)
	if at < 0 {
		return
	}
	probe := logindex.Search{Period: period, Limit: 1, Memory: e.Memory}
	probe.Query, _ = query.Parse(words[at : at+1]) // which the job has checked
	if found, err := index.Search(ctx, probe, nil); found == 0 && err == nil {
		c.reportf("no line has the text %s; to join words, give each a --search of its own, as in --search 502 --search OR --search 504", hint.Value(words[at]))
	}
}
