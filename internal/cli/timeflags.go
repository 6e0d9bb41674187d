package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"mrx/internal/job"
	"mrx/internal/logindex"
	"mrx/internal/logindex/linetime"
	"mrx/internal/value/timestamp"
)

// timeArg is a flag's time as it was written, since --zone may follow it. It is empty if not given.
type timeArg string

func timeFlag(f *flagSet, p *timeArg, name, usage string) {
	f.value(name, "TIME", usage, func(text string) error {
		_, isAge := parseDuration(text)
		_, isRecent := parseRecent(text, time.Now())
		if _, err := timestamp.Parse(text, timestamp.Calendar{}); err != nil && !isAge && !isRecent {
			return fmt.Errorf("%q is not a time such as 2026-03-01, 2026-03-01T12:00:00+01:00, 14:00 or yesterday, or an age such as 30m, 2h or 7d", text)
		}
		*p = timeArg(text)
		return nil
	})
}

// in returns a time that was given. It has been checked, as has the zone.
func (m timeArg) in(zone string) linetime.Time {
	if age, ok := parseDuration(string(m)); ok {
		return linetime.Time(time.Now().Add(-age).UnixNano())
	}
	location, _ := timestamp.LoadZone(zone)
	if t, ok := parseRecent(string(m), time.Now().In(cmp.Or(location, time.UTC))); ok {
		return linetime.Time(t.UnixNano())
	}
	seconds, _ := timestamp.Parse(string(m), job.Job{Zone: zone}.Calendar())
	return linetime.Clamp(seconds)
}

// parseRecent reads today, yesterday, a time of day, or one of these words and a time of day, on the clocks of now's zone.
func parseRecent(text string, now time.Time) (time.Time, bool) {
	year, month, day := now.Date()
	word, clock, hasClock := strings.Cut(text, " ")
	switch word {
	case "today":
	case "yesterday":
		day--
	default:
		clock, hasClock = text, true
	}
	if !hasClock {
		clock = "0:00"
	}
	for _, layout := range []string{"15:04", time.TimeOnly} {
		if t, err := time.Parse(layout, clock); err == nil {
			return time.Date(year, month, day, t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), now.Location()), true
		}
	}
	return time.Time{}, false
}

// refuseMonths is for a drop, which cannot be undone: whoever writes 6m there hardly means to keep six minutes of logs.
func (m timeArg) refuseMonths() error {
	const mostMonths = 24
	digits, isMinutes := strings.CutSuffix(string(m), "m")
	count, err := strconv.Atoi(digits)
	if !isMinutes || err != nil || count < 1 || count > mostMonths {
		return nil
	}
	return usageErrorf("--drop-before %s may mean minutes or months; write %ds for the one, or %dd for the other", m, 60*count, 31*count)
}

// parseDuration reads a length of time in the units of Go's, or days and weeks: 90s, 1h30m, 7d, 2w.
func parseDuration(text string) (time.Duration, bool) {
	inHours := regexp.MustCompile(`[\d.]+[dw]`).ReplaceAllStringFunc(text, func(part string) string {
		count, err := strconv.ParseFloat(part[:len(part)-1], 64)
		if err != nil {
			return part
		}
		if part[len(part)-1] == 'w' {
			count *= 7
		}
		return strconv.FormatFloat(24*count, 'f', -1, 64) + "h"
	})
	d, err := time.ParseDuration(inHours)
	return d, err == nil && d >= 0 && text != "0"
}

// periodFlags are --since and --until.
type periodFlags struct{ since, until timeArg }

func (p *periodFlags) define(f *flagSet, lines string) {
	timeFlag(f, &p.since, "since", "only "+lines+" from TIME on; 2h is two hours ago")
	timeFlag(f, &p.until, "until", "only "+lines+" before TIME")
}

// period is nil if neither was given.
func (p *periodFlags) period(zone string) *logindex.Period {
	if p.since == "" && p.until == "" {
		return nil
	}
	period := &logindex.Period{Since: linetime.Earliest, Until: linetime.Latest}
	if p.since != "" {
		period.Since = p.since.in(zone)
	}
	if p.until != "" {
		period.Until = p.until.in(zone)
	}
	return period
}

func logFlag(f *flagSet, globs *logindex.Globs, usage string) {
	f.value("log", "NAME", usage, func(glob string) error {
		*globs = append(*globs, glob)
		return logindex.CheckGlob(glob)
	})
}

// selectionFlags declares how the lines of an index are chosen, when that is the input.
func (e *jobFlags) selectionFlags(f *flagSet) {
	f.texts(&e.Selection.Words, "search", "WORD", "only an index's lines that have WORD, as in mrx search; repeatable")
	logFlag(f, &e.Selection.Logs, "only an index's logs of this name, directory or glob; repeatable")
	e.times.define(f, "an index's lines")
}
