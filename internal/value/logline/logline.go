// Package logline reads the marks by which a line of a log depends on others,
// for both the scanners and the index.
package logline

import (
	"strings"

	"mrx/internal/base/word"
)

// FieldsDirective starts the line of a W3C log that names the values of the lines after it.
const FieldsDirective = "#Fields:"

// W3CNames returns the names that a #Fields line gives, or nil for any other line.
func W3CNames(line string) []string {
	list, found := strings.CutPrefix(strings.TrimPrefix(line, "\ufeff"), FieldsDirective)
	if !found {
		return nil
	}
	return strings.Fields(strings.Clone(list))
}

// The values of a line of a Kubernetes container's log.
const (
	CRITime = iota
	CRIStream
	CRIMessage
	CRIWidth
)

// MostInterleaved is the number of records after which a partial line is no longer waited for.
const MostInterleaved = 256

// CRIPart returns the stream of a line of a container's log, or "" for another
// line, and whether its message goes on. The result does not refer to line.
func CRIPart(line string) (stream string, partial bool) {
	values, partial, _ := ParseCRI(strings.TrimRight(line, "\r\n"))
	return strings.Clone(values[CRIStream]), partial
}

// ParseCRI reads "time stream tags message". The first tag is P if the stream's
// next line goes on with the message, and otherwise F.
func ParseCRI(line string) (values [CRIWidth]string, partial, ok bool) {
	end := ISOTimeEnd(line)
	if end < 0 || !strings.HasPrefix(line[end:], " stdout ") && !strings.HasPrefix(line[end:], " stderr ") {
		return values, false, false
	}
	tag := end + len(" stdout ")
	if tag == len(line) || line[tag] != 'F' && line[tag] != 'P' {
		return values, false, false
	}
	message := line[tag+1:]
	switch {
	case message == "":
	case message[0] == ' ':
		message = message[1:]
	case message[0] == ':':
		_, message, _ = strings.Cut(message, " ")
	default:
		return values, false, false
	}
	return [CRIWidth]string{line[:end], line[end+1 : tag-1], message}, line[tag] == 'P', true
}

// ISOTimeEnd returns the end of the word like 2006-01-02T15:04:05Z that line starts with, or -1.
func ISOTimeEnd(line string) int {
	const clock = len("2006-01-02T")
	if len(line) < clock || line[clock-1] != 'T' || line[4] != '-' || line[7] != '-' || !word.IsDigit(line[0]) {
		return -1
	}
	return ClockEnd(line, clock)
}

// ClockEnd returns the end of the word at line[at] if that starts like 15:04:05, or else -1.
func ClockEnd(line string, at int) int {
	end := at + len("15:04:05")
	if end > len(line) || line[at+2] != ':' || line[at+5] != ':' || !word.IsDigit(line[end-1]) {
		return -1
	}
	if n := strings.IndexByte(line[end:], ' '); n >= 0 {
		return end + n
	}
	return len(line)
}
