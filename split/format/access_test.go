package format

import (
	"math/rand/v2"
	"strings"
	"testing"

	"mrx/internal/base/processor"
	"mrx/internal/base/word"
)

func TestUsualAccessAgreesWithParse(t *testing.T) {
	if !processor.HasVectors {
		t.Skip("no vector code")
	}
	lines := []string{
		`198.51.100.7 - - [01/Jan/2026:00:00:00 +0000] "GET /a/rather/long/path/of/more/than/32/bytes?q=1 HTTP/1.1" 200 66140 "-" "curl/8.5.0"`,
		`192.0.2.1 - - [01/Jan/2026:00:00:00 +0000] "POST / HTTP/2.0" 304 - "https://example.com/a page with a long name" "" 0.012`,
		`192.0.2.1 - - [01/Jan/2026:00:00:00 +0000] "HEAD  HTTP/1.0" 200 0`,
	}
	const bytes = `"\ -]1./H`
	r, taken := rand.New(rand.NewPCG(1, 2)), 0
	for range 200_000 {
		line := lines[r.IntN(len(lines))]
		for range r.IntN(3) {
			at := r.IntN(len(line))
			line = line[:at] + bytes[r.IntN(len(bytes)):][:r.IntN(2)] + line[at+r.IntN(2):]
		}
		// What follows a line in memory may be the rest of it.
		if r.IntN(4) == 0 {
			line = line[:r.IntN(len(line))]
		}
		var got [1]accessEntry
		if parseUsualAccess(got[:], []string{line}) != 0 {
			continue
		}
		taken++
		if want := new(accessEntry); !want.parse(line) || *want != got[0] {
			t.Fatalf("%s: got %v, want %v", line, got[0], *want)
		}
	}
	if taken < 50_000 {
		t.Errorf("only %d lines were usual", taken)
	}
}

func TestUsualAccessMarksEachOddLine(t *testing.T) {
	if !processor.HasVectors {
		t.Skip("no vector code")
	}
	const usual = `192.0.2.1 - - [01/Jan/2026:00:00:00 +0000] "GET / HTTP/1.1" 200 5 "-" "curl"`
	text, lines, want := make([]byte, 0, 2*4096), make([]string, accessGroup), uint64(0)
	for i := range lines {
		line := usual
		if i%3 == 0 { // a fault for each pass in turn
			line, want = strings.Replace(usual, []string{"GET", "200", `"-"`, "curl"}[i%4], `\`, 1), want|1<<i
		}
		text = append(text, line...)
		if lines[i] = word.String(text[len(text)-len(line):]); !word.CanOverread(lines[i], 32) {
			want |= 1 << i
		}
	}
	if got := parseUsualAccess(make([]accessEntry, len(lines)), lines); got != want {
		t.Errorf("got %b, want %b", got, want)
	}
}
