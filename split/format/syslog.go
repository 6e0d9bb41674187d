package format

import (
	"fmt"
	"slices"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/logline"
)

const (
	syslogTime = iota
	syslogHost
	syslogApp
	syslogPID
	syslogMessage
	syslogWidth
)

// SyslogNames returns the names of a syslog line's fields, in order.
func SyslogNames() []string { return []string{"time", "host", "app", "pid", "message"} }

// LooksLikeSyslog reports whether line is syslog's. Many programs start their
// lines with an ISO time, so after one it takes a tag, and no level for a host.
func LooksLikeSyslog(line string) bool {
	var e syslogEntry
	if !e.parse(line) {
		return false
	}
	levels := []string{"TRACE", "DEBUG", "INFO", "NOTICE", "WARN", "WARNING", "ERROR", "FATAL", "CRITICAL"}
	host := e[syslogHost]
	return !word.IsDigit(line[0]) || e[syslogApp] != "" && isHostName(host) && !slices.Contains(levels, strings.ToUpper(host))
}

// syslogEntry holds the values of a line of RFC 3164, where the priority may be
// left out and the time be ISO's, or of RFC 5424:
//
//	<priority>time host app[pid]: message
//	<priority>1 time host app pid id [data] message
type syslogEntry [syslogWidth]string

func (e *syslogEntry) parse(line string) bool {
	*e = syslogEntry{}
	if hasAt(line, 0, "<") {
		end := countEnd(line, 1)
		if !hasAt(line, end, ">") {
			return false
		}
		if line = line[end+1:]; hasAt(line, 0, "1 ") {
			return e.parseStructured(line[len("1 "):])
		}
	}
	end := syslogTimeEnd(line)
	if end < 0 {
		return false
	}
	e[syslogTime] = line[:end]
	if end == len(line) {
		return true
	}
	rest := line[end+1:]
	host, afterHost := cutByte(rest, ' ')
	// A line that never left its machine may go straight to the tag.
	if !strings.HasSuffix(host, ":") {
		e[syslogHost], rest = host, afterHost
	}
	e.parseTag(rest)
	return true
}

// syslogTimeEnd returns the end of the time that line starts with, or -1.
func syslogTimeEnd(line string) int {
	if end := logline.ISOTimeEnd(line); end >= 0 {
		return end
	}
	if len(line) < len("Jan 2 15:04:05") || line[3] != ' ' || !isMonth(line[:3]) {
		return -1
	}
	clock := len("Jan 02 ")
	if line[5] == ' ' {
		clock--
	}
	if !word.IsDigit(line[clock-2]) || line[clock-1] != ' ' {
		return -1
	}
	return logline.ClockEnd(line, clock)
}

func isMonth(s string) bool {
	switch s {
	case "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec":
		return true
	}
	return false
}

// parseTag reads "app[pid]: message". Without a tag, all is message.
func (e *syslogEntry) parseTag(rest string) {
	tag, message := cutByte(rest, ' ')
	open := strings.IndexByte(tag, '[')
	if open > 0 {
		if end := countEnd(tag, open+1); hasAt(tag, end, "]") {
			e[syslogApp], e[syslogPID] = tag[:open], tag[open+1:end]
			e[syslogMessage] = strings.TrimPrefix(strings.TrimPrefix(rest[end+1:], ":"), " ")
			return
		}
	}
	if app, isTag := strings.CutSuffix(tag, ":"); isTag {
		e[syslogApp], rest = app, message
	}
	e[syslogMessage] = rest
}

// parseStructured reads what follows the version in RFC 5424, where a dash stands for no value.
func (e *syslogEntry) parseStructured(rest string) bool {
	if !hasAt(rest, 0, "- ") && logline.ISOTimeEnd(rest) < 0 {
		return false
	}
	for field := syslogTime; field <= syslogPID; field++ {
		if e[field], rest = cutByte(rest, ' '); e[field] == "-" {
			e[field] = ""
		}
	}
	_, rest = cutByte(rest, ' ') // the message's id
	end := structuredDataEnd(rest)
	if end <= 0 || end < len(rest) && rest[end] != ' ' {
		return false
	}
	e[syslogMessage] = strings.TrimPrefix(rest[min(end+1, len(rest)):], ByteOrderMark)
	return true
}

// structuredDataEnd returns the end of the dash or the [id name="value"] elements that s starts with, or 0.
func structuredDataEnd(s string) int {
	if hasAt(s, 0, "-") {
		return 1
	}
	if !hasAt(s, 0, "[") {
		return 0
	}
	quoted := false
	for at := 1; at < len(s); at++ {
		switch c := s[at]; {
		case c == '\\':
			at++
		case c == '"':
			quoted = !quoted
		case c == ']' && !quoted && !hasAt(s, at+1, "["):
			return at + 1
		}
	}
	return 0
}

// syslogFields fills the named columns of syslog. A joined record's further lines belong to its message.
type syslogFields struct{ wanted []binding }

func newSyslogFields(fields []column.Field) (*syslogFields, error) {
	wanted, err := bindNames(fields, SyslogNames())
	return &syslogFields{wanted}, err
}

func (s *syslogFields) fill(lines []string, batch *column.Batch, _ *column.Arena) {
	var entry syslogEntry
	for row, line := range lines {
		if !entry.parse(line) {
			entry = syslogEntry{}
			addFault(batch, row, fmt.Errorf("%s is not a syslog line; --format syslog --record-start RE joins such lines to the one before", hint.Value(line)))
		}
		for _, w := range s.wanted {
			v := &batch.Columns[w.column]
			if v.Text[row] = entry[w.source]; v.Text[row] == "" && w.source != syslogMessage {
				setAbsent(v, row)
			}
		}
	}
}
