package pattern

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func TestProbesSuitTheLinesAndMissNone(t *testing.T) {
	var log strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&log, "198.19.%d.%d GET /index\n", i*7%100, i*13%251)
	}
	text := log.String()
	for _, source := range []string{`198\.19\.69\.72 `, `198\.19\.(19\.9|91\.8)`, `(?i)19\.21\.39 get`} {
		p, err := Compile(source, TestOnly)
		if err != nil {
			t.Fatal(err)
		}
		found := 0
		for rest := text[p.NextLine(text, '\n'):]; rest != ""; rest = rest[p.NextLine(rest, '\n'):] {
			var line string
			line, rest, _ = strings.Cut(rest, "\n")
			if p.Matcher().Match(line) {
				found++
			}
		}
		if want := len(regexp.MustCompile(source).FindAllString(text, -1)); found != want {
			t.Errorf("%s: found %d lines, not %d", source, found, want)
		}
		if stops := p.tuned.Load().falseStops(text); stops > 500 {
			t.Errorf("%s: the search stops in vain %d times", source, stops)
		}
	}
}
