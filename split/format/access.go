package format

import (
	"fmt"
	"math/bits"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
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

// accessEntry holds where the values lie in one line of a web log:
//
//	ip ident user [time] "method path protocol" status bytes "referer" "agent"
//
// Escapes stay as they were logged. A value that the line lacks ends at 0.
type accessEntry [accessWidth]struct{ from, to uint32 }

// accessGroup is how many lines are parsed before their columns are filled.
const accessGroup = 64

func (e *accessEntry) set(field, from, to int) {
	e[field].from, e[field].to = uint32(from), uint32(to)
}

func (e *accessEntry) parse(line string) bool {
	at := e.parseClient(line)
	if at < 0 {
		return false
	}
	end := at + len("02/Jan/2006:15:04:05 -0700")
	if !hasAt(line, end, `] "`) {
		if end = at + strings.IndexByte(line[at:], ']'); end < at || !hasAt(line, end, `] "`) {
			return false
		}
	}
	e.set(accessTime, at, end)
	at = end + len(`] "`)
	if end = at + word.ClosingQuote(line[at:]); end < at {
		return false
	}
	e.parseRequest(line[:end], at)
	at = end + 1
	for field := accessStatus; field <= accessBytes; field++ {
		if !hasAt(line, at, " ") {
			return false
		}
		at++
		if end = countEnd(line, at); end == at {
			return false
		}
		e.set(field, at, end)
		at = end
	}
	for field := accessReferer; field <= accessAgent; field++ {
		if !hasAt(line, at, ` "`) {
			e.set(field, 0, 0)
			continue
		}
		at += len(` "`)
		if end = at + 1; !hasAt(line, at, `-"`) {
			if end = at + word.ClosingQuote(line[at:]); end < at {
				return false
			}
		}
		e.set(field, at, end)
		at = end + 1
	}
	return at == len(line) || word.IsSpace(line[at])
}

func hasAt(line string, at int, part string) bool {
	return at+len(part) <= len(line) && line[at:at+len(part)] == part
}

// parseRequest reads line[at:], whatever it is, for servers log what they were
// sent. A single word, such as "-", is the path.
func (e *accessEntry) parseRequest(line string, at int) {
	e.set(accessMethod, 0, 0)
	e.set(accessProtocol, 0, 0)
	space := at
	if hasAt(line, at, "GET ") {
		space += len("GET")
	}
	for space < len(line) && line[space] != ' ' {
		space++
	}
	if space < len(line) {
		e.set(accessMethod, at, space)
		at = space + 1
	}
	space = len(line) - len(" HTTP/1.1")
	if space < at || !hasAt(line, space, " HTTP/") {
		if space = strings.LastIndexByte(line, ' '); space < at || !isProtocol(line[space+1:]) {
			e.set(accessPath, at, len(line))
			return
		}
	}
	e.set(accessPath, at, space)
	e.set(accessProtocol, space+1, len(line))
}

// isProtocol reports whether s is like HTTP/2 or RTSP/1.0.
func isProtocol(s string) bool {
	name, version, _ := strings.Cut(s, "/")
	return name != "" && version != "" &&
		strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" && strings.Trim(version, "0123456789.") == ""
}

// countEnd returns the end of the digits, or the dash, at line[at].
func countEnd(line string, at int) int {
	if hasAt(line, at, "-") {
		return at + 1
	}
	for at < len(line) && line[at]-'0' <= 9 {
		at++
	}
	return at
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
			return nil, fmt.Errorf("no column is named %s%s (a web log has %s; a last word after these is match(line(), \"\\S+$\"), and --log-format names them all)",
				hint.Value(fields[i].Name), hint.DidYouMean(fields[i].Name, AccessNames()), strings.Join(AccessNames(), " "))
		}
		a.wanted = append(a.wanted, binding{column: i, source: source})
	}
	return a, nil
}

func (a *accessFields) fill(lines []string, batch *column.Batch, _ *column.Arena) {
	var entries [accessGroup]accessEntry
	for first := 0; first < len(lines); first += accessGroup {
		some := lines[first:min(first+accessGroup, len(lines))]
		a.parseAll(entries[:len(some)], some, first, batch)
		for _, w := range a.wanted {
			v := &batch.Columns[w.column]
			texts := v.Text[first:][:len(some)]
			for i, line := range some {
				value := entries[i][w.source]
				if texts[i] = line[value.from:value.to]; value.to == 0 {
					setAbsent(v, first+i)
				}
			}
		}
	}
}

// allLines has a bit for each line of a group.
func allLines(lines []string) uint64 { return 1<<len(lines) - 1 }

// parseAll parses lines, of which the first is the batch's row first.
func (a *accessFields) parseAll(entries []accessEntry, lines []string, first int, batch *column.Batch) {
	left := allLines(lines)
	if !a.joined {
		left = parseUsualAccess(entries, lines)
	}
	for ; left != 0; left &= left - 1 {
		i := bits.TrailingZeros64(left)
		line := lines[i]
		if a.joined {
			line = a.end.firstLine(line)
		}
		if !entries[i].parse(line) {
			entries[i] = accessEntry{}
			addFault(batch, first+i, fmt.Errorf("%s is not a common or combined access log line with one clear address; read other logs with --log-format or --pattern", hint.Value(line)))
		}
	}
}
