package format

import (
	"strings"

	"mrx/internal/base/word"
)

// inHostName marks the bytes of a host's name or an IPv4 address.
var inHostName = func() (set [256]bool) {
	for _, c := range []byte("0123456789.-_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ") {
		set[c] = true
	}
	return set
}()

func isHostName(s string) bool {
	for i := range len(s) {
		if !inHostName[s[i]] {
			return false
		}
	}
	return s != ""
}

// parseClient reads up to the time, and returns where that starts, or -1.
func (e *accessEntry) parseClient(line string) int {
	end := strings.IndexByte(line, ' ')
	if end > 0 && hasAt(line, end, " - - [") && (isHostName(line[:end]) || isIP(line[:end])) {
		e.set(accessIP, 0, end)
		e.set(accessUser, end+len(" - "), end+len(" - -"))
		return end + len(" - - [")
	}
	front, _, found := strings.Cut(line, `] "`)
	end = strings.LastIndex(front, " [")
	if !found || end < 0 {
		return -1
	}
	front = front[:end]
	at := clientStart(front)
	if at < 0 {
		return -1
	}
	address, rest, _ := strings.Cut(front[at:], " ")
	_, user, _ := strings.Cut(rest, " ")
	e.set(accessIP, at, at+len(address))
	e.set(accessUser, end-len(user), end)
	return end + len(" [")
}

// clientStart returns where "address ident user" starts in what precedes a
// line's time, or -1 unless just one place fits. Something else may stand before
// the address, and a user's name may hold spaces, so counting words will not do.
func clientStart(front string) int {
	start := -1
	previous := ""
	for at := 0; ; {
		w, rest, _ := strings.Cut(front[at:], " ")
		ident, user, _ := strings.Cut(rest, " ")
		if user == "" {
			return start
		}
		if (at == 0 || ident == "-") && isUser(user) && isClient(w, ident, user, at == 0) {
			// Of "client, proxy" either may be wanted. A tab or a quote shows
			// that the line is a cell or a value in some other format.
			if start >= 0 || isIP(strings.TrimSuffix(previous, ",")) || strings.ContainsAny(front[:at], "\t\"") {
				return -1
			}
			start = at
		}
		if w != "" {
			previous = w
		}
		at += len(w) + 1
	}
}

// isUser reports whether s is a lone dash, or has no word that belongs to the fields before.
func isUser(s string) bool {
	for w := range strings.SplitSeq(s, " ") {
		if len(w) < len(s) && (w == "-" || isIP(w)) {
			return false
		}
	}
	return true
}

// isClient reports whether w is the client's address, given what follows it.
// Any name will do at the front of a line, if it cannot be the start of a prefix.
func isClient(w, ident, user string, atFront bool) bool {
	isName := isHostName(w)
	switch {
	case ident == "" || isIP(ident):
		return false
	case isIP(w) || w == "unix:":
		return true
	case !atFront:
		return isName && (w == "localhost" || strings.Contains(w, "."))
	case ident != "-" && strings.Contains(user, " "):
		return false
	}
	colon := strings.LastIndexByte(w, ':')
	return isName || colon > 0 && countEnd(w, colon+1) == len(w) && isIP(w[:colon])
}

// What a byte says of an address that holds it.
const (
	onlyIPv6 = 1 << iota
	foreign
)

// inAddress spares isIP a branch on each byte, which hexadecimal digits would mispredict.
var inAddress = func() (kinds [256]uint8) {
	for c := range kinds {
		if strings.IndexByte(":abcdefABCDEF", byte(c)) >= 0 {
			kinds[c] = onlyIPv6
		} else if c != '.' && !word.IsDigit(byte(c)) {
			kinds[c] = foreign
		}
	}
	return kinds
}()

// isIP reports whether s has the shape of an IPv4 or IPv6 address. It is asked of
// many words that are none, for each of which netip would allocate an error.
func isIP(s string) bool {
	if len(s) > 2 && s[0] == '[' && s[len(s)-1] == ']' {
		s = s[1 : len(s)-1]
	}
	address, _ := cutByte(s, '%')
	var kinds, colons int
	for i := range len(address) {
		kinds |= int(inAddress[address[i]])
		colons += word.OneIf(address[i] == ':')
	}
	return kinds&foreign == 0 && (kinds&onlyIPv6 == 0 && strings.Count(address, ".") == 3 || colons == 7 || strings.Contains(s, "::"))
}
