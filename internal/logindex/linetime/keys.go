package linetime

import (
	"regexp"
	"strings"

	"mrx/internal/base/word"
)

// timeKeys are the keys under which logs put their stamps, in lower case. Where a line has several, the first here wins.
var timeKeys = [...]string{
	"__realtime_timestamp", "@timestamp", "@t", "timestamp", "ts", "time", "asctime", "timemillis", "epochsecond", "$date",
	"time_iso8601", "time_local", "msec", "datetime", "date_time", "_time", "_timestamp", "logtime", "log_time", "logged_at", "loggedat",
	"eventtime", "event_time", "timegenerated", "timeunixnano", "timestamp_ms", "time_ms", "edgestarttimestamp",
	"requestreceivedtimestamp", "startutc", "start_time", "t", "dt", "date", "at", "created", "created_at", "createdat",
}

const (
	// unknownKey is the rank of any other key.
	unknownKey = uint8(len(timeKeys))
	longestKey = len("requestreceivedtimestamp")
)

var keyRanks = func() map[string]uint8 {
	ranks := make(map[string]uint8, len(timeKeys))
	for rank, key := range timeKeys {
		ranks[key] = uint8(rank)
	}
	return ranks
}()

func rankOf(key string) uint8 {
	var lower [longestKey]byte
	if len(key) > len(lower) {
		return unknownKey
	}
	for i := range len(key) {
		if lower[i] = key[i]; word.IsLetter(key[i]) {
			lower[i] |= 0x20
		}
	}
	if rank, known := keyRanks[string(lower[:len(key)])]; known {
		return rank
	}
	return unknownKey
}

// choice picks a line's stamp among the times that have a key.
type choice struct {
	best stamp
	// strangers counts the times of day under unknown keys. One alone may be the stamp.
	strangers int
}

// weight is the lower, the better a time under a key serves: a time of day goes before a date alone.
func weight(rank uint8, s spelling) int {
	if s == dayOnly || rank == unknownKey {
		return int(rank) + int(unknownKey)
	}
	return int(rank)
}

// offer takes a time with its key, and reports whether it is at the log's place, which ends the search.
func (l *locator) offer(c *choice, kind placeKind, key string, start int, f form) (final bool) {
	rank := l.expected.index
	if rank >= unknownKey || key != timeKeys[rank] {
		rank = rankOf(key)
	}
	// The key is the place, however its time is spelled.
	s := stamp{f, Place{kind: kind, index: rank}, evident, int32(start)}
	switch {
	case rank != unknownKey && s.place == l.expected:
		c.best = s
		return true
	case rank == unknownKey && (f.spelling == epoch || f.spelling == dayOnly || key == "msg" || key == "message"):
		return false
	case rank == unknownKey:
		if s.evidence = possible; key == "when" || strings.Contains(key, "ime") || strings.Contains(key, "stamp") {
			s.evidence = likely
		}
		c.strangers++
	}
	if c.best.size == 0 || weight(rank, f.spelling) < weight(c.best.place.index, c.best.spelling) {
		c.best = s
	}
	return false
}

func (c *choice) result() stamp {
	if c.best.place.index == unknownKey && c.strangers > 1 {
		return stamp{}
	}
	return c.best
}

// inJSON looks at the members of the object that starts at at, and not into their values.
func (l *locator) inJSON(line string, at int) stamp {
	var c choice
	l.members(&c, line, at, 0)
	return c.result()
}

func (l *locator) members(c *choice, line string, at, depth int) (final bool) {
	for at < len(line) && (line[at] == '{' || line[at] == ',') {
		if at = skipSpaces(line, at+1); at == len(line) || line[at] != '"' {
			break
		}
		end := stringEnd(line, at)
		key := line[at+1 : max(at+1, end-1)]
		if at = skipSpaces(line, end); at == len(line) || line[at] != ':' {
			break
		}
		if at = skipSpaces(line, at+1); at == len(line) {
			break
		}
		start := at
		if line[at] == '"' {
			start = skipWeekday(line, at+1)
		}
		f := l.formAt(line[start:])
		switch end := start + int(f.size); {
		case f.size > 0 && (start == at || endsValue(line, end)):
			final = (depth == 0 || rankOf(key) != unknownKey) && l.offer(c, afterJSONKey, key, start, f)
		case line[at] == '{' && holdsStamp(key, depth) && (key != "record" || strings.HasPrefix(line, `{"text":`)):
			final = l.members(c, line, at, depth+1)
		}
		if final {
			return true
		}
		at = skipSpaces(line, valueEnd(line, at))
	}
	return false
}

// afterTime is what may follow a time in its quotes: the name of its zone, and what Go prints of its clock.
var afterTime = regexp.MustCompile(`^(\[[\w/]+\]| [A-Z]{3,5})?( m=\+[\d.]+)?"`)

// endsValue reports whether the quoted value that has a time up to at is no more than that time.
func endsValue(line string, at int) bool {
	return at < len(line) && (line[at] == '"' || afterTime.MatchString(line[at:min(len(line), at+64)]))
}

// holdsStamp knows the objects that are a stamp: log4j's instant, MongoDB's t, and Loguru's record and its time.
func holdsStamp(key string, depth int) bool {
	return depth == 0 && (key == "instant" || key == "t" || key == "record") || depth == 1 && key == "time"
}

func skipSpaces(line string, at int) int {
	for at < len(line) && line[at] == ' ' {
		at++
	}
	return at
}

// stringEnd returns the place after the string whose quote is at at.
func stringEnd(line string, at int) int {
	if n := word.ClosingQuote(line[at+1:]); n >= 0 {
		return at + n + 2
	}
	return len(line)
}

// valueEnd returns the place of the comma or brace that follows the JSON value at at.
func valueEnd(line string, at int) int {
	for depth := 0; at < len(line); at++ {
		switch line[at] {
		case '"':
			at = stringEnd(line, at) - 1
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth < 0 {
				return at
			}
		case ',':
			if depth == 0 {
				return at
			}
		}
	}
	return at
}

// inPairs looks at the key=value pairs from at on, up to the first thing that is none.
func (l *locator) inPairs(line string, at int) stamp {
	var c choice
	for {
		equals := at
		for equals < len(line) && line[equals] > ' ' && line[equals] != '=' {
			equals++
		}
		if equals+1 >= len(line) || line[equals] != '=' {
			return c.result()
		}
		key, start, end := line[at:equals], equals+1, equals+1
		switch {
		case line[start] == '"':
			start, end = start+1, stringEnd(line, start)
		case key == "msg" && strings.HasPrefix(line[start:], "audit("): // as auditd writes it
			key, start = "time", start+len("audit(")
		}
		f := l.formAt(line[start:])
		if f.spelling == dayOnly && key == "date" {
			f = withTimeKey(line[start:], f)
		}
		stop := start + int(f.size)
		if f.size > 0 && (stop >= end-1 || endsValue(line, stop)) && l.offer(&c, afterKey, key, start, f) {
			return c.best
		}
		for end = max(end, stop); end < len(line) && line[end] > ' '; {
			end++
		}
		at = skipBlanks(line, end)
	}
}

// withTimeKey extends a date over the time of day that follows as time=12:00:00.
func withTimeKey(text string, date form) form {
	const key = " time="
	if !strings.HasPrefix(text[date.size:], key) {
		return date
	}
	s := shape{text: text, at: int(date.size) + len(key)}
	if s.digits(2, 2) && s.oneOf(":") && s.digits(2, 2) && s.oneOf(":") && s.digits(2, 2) {
		return form{uint8(s.at), date.date, twoKeys}
	}
	return date
}
