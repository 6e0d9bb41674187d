package format

import (
	"fmt"
	"strings"

	"mrx/internal/column"
	"mrx/internal/hint"
	"mrx/internal/word"
)

const (
	accessIP = iota
	accessUser
	accessTime
	accessMethod
	accessPath
	accessProtocol
	accessStatus
	accessBytes
	accessReferer
	accessAgent
	accessWidth
)

// AccessNames returns the names of an access log's fields, in order.
func AccessNames() []string {
	return []string{"ip", "user", "time", "method", "path", "protocol", "status", "bytes", "referer", "agent"}
}

// LooksLikeAccess reports whether line is in the common or combined log format.
func LooksLikeAccess(line []byte) bool {
	var entry accessEntry
	return entry.parse(strings.TrimRight(word.String(line), "\r\n"))
}

// accessEntry is one line of a web log, with its values as they were logged:
//
//	ip ident user [time] "method path protocol" status bytes "referer" "agent"
type accessEntry struct {
	values [accessWidth]string
	absent uint // a bit for each value that the line does not have
}

func (e *accessEntry) parse(line string) bool {
	e.absent = 0
	rest, ok := e.parseClient(line)
	if !ok {
		return false
	}
	end := strings.IndexByte(rest, ']')
	if end < 0 || !strings.HasPrefix(rest[end:], `] "`) {
		return false
	}
	e.values[accessTime], rest = rest[:end], rest[end+3:]
	if end = escapedQuoteEnd(rest); end < 0 {
		return false
	}
	e.parseRequest(rest[:end])
	rest = rest[end+1:]
	for field := accessStatus; field <= accessBytes; field++ {
		if end = countEnd(rest); end < 0 {
			return false
		}
		e.values[field], rest = rest[1:end], rest[end:]
	}
	for field := accessReferer; field <= accessAgent; field++ {
		switch {
		case strings.HasPrefix(rest, ` "-"`):
			e.values[field], rest = rest[2:3], rest[4:]
		case strings.HasPrefix(rest, ` "`):
			if end = escapedQuoteEnd(rest[2:]); end < 0 {
				return false
			}
			e.values[field], rest = rest[2:2+end], rest[3+end:]
		default:
			e.lack(field)
		}
	}
	return rest == "" || isBlank(rest[0])
}

func (e *accessEntry) lack(field int) {
	e.values[field] = ""
	e.absent |= 1 << field
}

// parseClient reads up to the time, and returns what follows its bracket.
func (e *accessEntry) parseClient(line string) (rest string, ok bool) {
	end := strings.IndexByte(line, ' ')
	if end <= 0 {
		return "", false
	}
	e.values[accessIP], rest = line[:end], line[end+1:]
	if strings.HasPrefix(rest, "- - [") {
		e.values[accessUser] = rest[2:3]
		return rest[5:], true
	}
	_, rest, _ = strings.Cut(rest, " ")
	user, rest, ok := strings.Cut(rest, " [")
	e.values[accessUser] = user
	// A user's name may hold spaces, but "- name" means that the line has one
	// more field in front, which would be taken for the address.
	return rest, ok && user != "" && !strings.HasPrefix(user, "- ")
}

// parseRequest takes any request, for servers log whatever they were sent. A
// single word, such as "-", is the path.
func (e *accessEntry) parseRequest(request string) {
	space := 0
	for space < len(request) && request[space] != ' ' {
		space++
	}
	if space == len(request) {
		e.values[accessPath] = request
		e.lack(accessMethod)
		e.lack(accessProtocol)
		return
	}
	e.values[accessMethod], request = request[:space], request[space+1:]
	space = len(request) - len(" HTTP/1.1")
	if space < 0 || request[space:space+6] != " HTTP/" {
		if space = strings.LastIndexByte(request, ' '); space < 0 || !isProtocol(request[space+1:]) {
			e.values[accessPath] = request
			e.lack(accessProtocol)
			return
		}
	}
	e.values[accessPath], e.values[accessProtocol] = request[:space], request[space+1:]
}

// isProtocol reports whether s is like HTTP/2 or RTSP/1.0.
func isProtocol(s string) bool {
	name, version, _ := strings.Cut(s, "/")
	return name != "" && version != "" &&
		strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" && strings.Trim(version, "0123456789.") == ""
}

// countEnd returns the end of the space and the digits, or the dash, that s
// starts with, or -1 if it starts otherwise.
func countEnd(s string) int {
	if len(s) < 2 || s[0] != ' ' {
		return -1
	}
	if s[1] == '-' {
		return 2
	}
	end := 1
	for end < len(s) && s[end]-'0' <= 9 {
		end++
	}
	if end == 1 {
		return -1
	}
	return end
}

// escapedQuoteEnd returns the index of the first quote that no backslash
// escapes, or -1.
func escapedQuoteEnd(s string) int {
	for from := 0; ; {
		i := strings.IndexByte(s[from:], '"')
		if i < 0 {
			return -1
		}
		quote := from + i
		slashes := quote
		for slashes > from && s[slashes-1] == '\\' {
			slashes--
		}
		if (quote-slashes)%2 == 0 {
			return quote
		}
		from = quote + 1
	}
}

// accessFields fills the named columns of an access log.
type accessFields struct {
	wanted []binding
	// joined says that records may have further lines, which hold no fields.
	joined bool
	end    lineEnd
}

func newAccessFields(fields []column.Field, joined bool, end lineEnd) (*accessFields, error) {
	a := &accessFields{joined: joined, end: end}
	for _, i := range columnsOfKind(fields, column.Name) {
		source, err := FindName(AccessNames(), fields[i].Name)
		if err != nil {
			return nil, err
		}
		a.wanted = append(a.wanted, binding{column: i, source: source})
	}
	return a, nil
}

func (a *accessFields) fill(lines []string, batch *column.Batch, _ *column.Arena) {
	var entry accessEntry
	for row, line := range lines {
		if a.joined {
			line = a.end.firstLine(line)
		}
		if !entry.parse(line) {
			entry = accessEntry{}
			addFault(batch, row, fmt.Errorf("%s is not a common or combined access log line; read other logs with --pattern", hint.Value(line)))
		}
		for _, w := range a.wanted {
			v := &batch.Columns[w.column]
			v.Text[row] = entry.values[w.source]
			if entry.absent>>w.source&1 != 0 {
				setAbsent(v, row)
			}
		}
	}
}
