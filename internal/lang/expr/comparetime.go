package expr

import (
	"fmt"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

// quotedTime is a string constant that spells a date, or a time of day.
type quotedTime struct {
	text    string
	seconds decimal.Num
	clock   bool // seconds count from midnight
}

// quotedTime reads a string that text is compared with. For == and !=, one that
// is not a whole date with one meaning, such as "2024-03" or "May 5", is just text.
func (c *compiler) quotedTime(n *Node, r relation) (quotedTime, bool) {
	text := n.Value
	if seconds, ok := timestamp.ParseClock(text); ok {
		return quotedTime{text, seconds, true}, true
	}
	if len(text) == len("2024-03-01T14") && timestamp.StartsWithYear(text) {
		text += ":00"
	}
	seconds, ok := timestamp.ParseDate(text, c.Calendar)
	switch {
	case !r.orders():
		ok = ok && len(text) > len("Mar 2024")
	case !ok && timestamp.Doubtful(text):
		_, err := timestamp.Parse(text, c.Calendar)
		reject(n, "%w", err)
	}
	return quotedTime{n.Value, seconds, false}, ok
}

// timesLike is the text x as times of the kind that limit is. Other text is
// missing, and a fault unless it plainly differs from every time and that is all
// that the relation asks.
func (c *compiler) timesLike(x *term, limit quotedTime, r relation) *term {
	parse := func(text string, cal timestamp.Calendar) (decimal.Num, error) { return limit.parseLike(text, r, cal) }
	return c.parsedTimes(x, parse, !limit.clock && c.readsPlain())
}

// parseLike reads one text for timesLike.
func (limit quotedTime) parseLike(text string, r relation, cal timestamp.Calendar) (value decimal.Num, err error) {
	var ok bool
	if limit.clock {
		value, ok = timestamp.ParseClock(text)
	} else if value, ok = timestamp.ParseDate(text, cal); !ok && strings.HasPrefix(text, "0000-00-00") {
		return decimal.Infinity(true), nil // MySQL's date before all others
	}
	if ok {
		return value, nil
	}
	_, status := decimal.Parse(text, decimal.Point)
	switch mayBeDate := status == decimal.OK || timestamp.LooksLikeDate(text); {
	case !r.orders() && (limit.clock || !mayBeDate):
		return value, nil
	case limit.clock || !mayBeDate:
		return value, fmt.Errorf("%s is not a time like %s; read it with time(x, FORMAT), or compare its bytes with text(x)", hint.Value(text), hint.Value(limit.text))
	}
	if value, err = timestamp.Parse(text, cal); err != nil && !r.orders() && !timestamp.Doubtful(text) {
		return value, nil
	}
	return value, err
}

// compareWithTime compares text with a quoted time. What is no time is not equal to it.
func (c *compiler) compareWithTime(r relation, a *term, limit quotedTime) *term {
	times := c.timesLike(a, limit, r)
	t := c.derive(truth, &a)
	byRank := timestamp.IsPlainDate(limit.text) && c.Missing == nil
	var others selection
	t.run = func(s *selection) {
		out := t.truths()
		if byRank {
			s = t.frame.narrowed(s, comparePlainDates(others.rows[:0], out, a.Text, s.rows, r, timestamp.PlainDateRank(limit.text)), &others)
		}
		times.eval(s)
		for _, row := range s.rows {
			if value := times.Num[row]; value.Missing() {
				out[row] = r == less|greater
			} else {
				out[row] = r.admits(decimal.Cmp(value, limit.seconds))
			}
		}
	}
	return t
}

// comparePlainDates judges the rows that are plain dates, and appends the rest to others.
func comparePlainDates(others []int32, out []bool, in []string, rows []int32, r relation, limit uint64) []int32 {
	for _, row := range rows {
		if !timestamp.IsPlainDate(in[row]) {
			others = append(others, row)
			continue
		}
		rank := timestamp.PlainDateRank(in[row])
		out[row] = r.admits(word.OneIf(rank > limit) - word.OneIf(rank < limit))
	}
	return others
}

// compareTimes compares two texts that are both dates, or both times of day.
func compareTimes(a, b string, cal timestamp.Calendar) (order int, ok bool) {
	if x, ok := timestamp.ParseDate(a, cal); ok {
		y, ok := timestamp.ParseDate(b, cal)
		return decimal.Cmp(x, y), ok
	}
	x, xOK := timestamp.ParseClock(a)
	y, yOK := timestamp.ParseClock(b)
	return decimal.Cmp(x, y), xOK && yOK
}
