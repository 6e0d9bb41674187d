package expr

import (
	"encoding/hex"
	"fmt"
	"math/bits"
	"net/netip"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
)

// urldecode takes a + for a space, except in a path.
func urldecode(f *frame, s string) string {
	path, _, _ := strings.Cut(s, "?")
	if !strings.Contains(path, "/") {
		path = ""
	}
	return unescape(f, s, len(path))
}

// unescape decodes each %XX, and from s[query:] on, each +. Logs are full of
// URLs that net/url refuses, so a % without two hexadecimal digits stays.
func unescape(f *frame, s string, query int) string {
	plain := nextEscape(s, 0)
	if plain == len(s) {
		return s
	}
	if !f.fits(len(s)) {
		return ""
	}
	out := append(f.arena.Tail(len(s)), s[:plain]...)
	for i := plain; i < len(s); i = plain {
		c := s[i]
		if c == '+' && i >= query {
			c = ' '
		} else if c == '%' && i+2 < len(s) {
			var decoded [1]byte
			if _, err := hex.Decode(decoded[:], word.Bytes(s[i+1:i+3])); err == nil {
				c, i = decoded[0], i+2
			}
		}
		plain = nextEscape(s, i+1)
		out = append(append(out, c), s[i+1:plain]...)
	}
	return f.keep(out)
}

// nextEscape returns the first % or + from at on, or the end of s.
func nextEscape(s string, at int) int {
	for ; at < len(s); at += 8 {
		w := word.Load(s[at:])
		if marks := word.EqualBytes(w, '%') | word.EqualBytes(w, '+'); marks != 0 {
			return at + bits.TrailingZeros64(marks)/8
		}
	}
	return len(s)
}

func buildParam(c *compiler, k call) *term {
	x, name := c.text(k.args[0]), c.text(k.args[1])
	t := c.derive(column.Text, &x, &name)
	t.mark = x.mark
	return t.byRow(func(row int32) (string, column.Tag, error) {
		text, tag := param(t.frame, x.Text[row], name.Text[row])
		return text, tag, nil
	})
}

// param finds the first parameter of a name. Text with neither ? nor / is all query.
func param(f *frame, url, name string) (string, column.Tag) {
	url, _, _ = strings.Cut(url, "#")
	path, query, found := strings.Cut(url, "?")
	if !found && !strings.Contains(path, "/") {
		query = path
	}
	for pair := range strings.SplitSeq(query, "&") {
		if key, value, _ := strings.Cut(pair, "="); unescape(f, key, 0) == name {
			return unescape(f, value, 0), column.String
		}
	}
	return "", column.Absent
}

func buildCIDR(c *compiler, k call) *term {
	text := k.quoted(1, "a network")
	network, err := netip.ParsePrefix(text)
	if err != nil {
		reject(k.Args[1], `%s is not a network such as "10.0.0.0/8" or "2001:db8::/32"`, hint.Value(text))
	}
	x := c.text(k.args[0])
	t := c.derive(truth, &x)
	t.run = func(s *selection) {
		out := t.truths()
		for _, row := range s.rows {
			address, ok := parseAddress(x.Text[row])
			out[row] = network.Contains(address) || network.Contains(address.Unmap())
			if !ok && !x.missing(row) {
				t.frame.fault(row, fmt.Errorf("%s is not an IP address", hint.Value(x.Text[row])))
			}
		}
	}
	return t
}

// parseAddress also takes an address with its port.
func parseAddress(s string) (netip.Addr, bool) {
	s = strings.TrimSpace(s)
	address, err := netip.ParseAddr(s)
	if err != nil {
		var withPort netip.AddrPort
		withPort, err = netip.ParseAddrPort(s)
		address = withPort.Addr()
	}
	return address.WithZone(""), err == nil
}
