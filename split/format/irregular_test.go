package format

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrx/internal/job"
)

// irregularTable draws a table with the irregularities that mrx reads, and the
// values that it was written from.
func irregularTable(r *rand.Rand) (layout job.Layout, reading job.Reading, text string, want [][]string) {
	layout = tableOf("a", "b", "c")
	layout.Sep, layout.Escape = pick(r, ",", "::", "~|~", "¦"), pick[byte](r, 0, '\\')
	layout.Ragged, layout.ExtraCell = r.IntN(3) == 0, r.IntN(3) == 0
	layout.LineEnd = pick(r, "\n", "\r\n")
	sep, end := layout.Sep, layout.LineEnd
	layout.Header, layout.HeaderRepeats = strings.Join(layout.Names, sep)+end, true
	preamble, title := pick(r, "", `# said "so`+end), pick(r, "", "Title"+end, "Title"+sep+sep+end+end)
	layout.Titles, layout.Preamble = preamble+title, len(preamble)
	reading.SkipFooter = r.IntN(3)

	var b strings.Builder
	for range r.IntN(pick(r, 10, 300)) {
		if r.IntN(20) == 0 {
			b.WriteString(pick(r, "", ByteOrderMark) + preamble + strings.Replace(title, "Title", "Other", 1) + layout.Header)
		}
		if r.IntN(20) == 0 {
			b.WriteString(pick(r, strings.ToUpper(layout.Header), `"`+strings.Join(layout.Names, `"`+sep+`"`)+`"`+end))
		}
		values := []string{"x", "y", ""}
		cells := make([]string, len(values))
		for i := range values {
			values[i] += randomText(r, 4, "v", "v", "a", sep, sep[:1], `"`, `\`, "\n", "\x1f")
			if cells[i] = values[i]; strings.ContainsAny(values[i], "\"\n") || strings.Contains(values[i], sep[:1]) || r.IntN(5) == 0 {
				cells[i] = string(Escape(layout.Escape).appendQuoted(nil, values[i]))
			}
		}
		switch {
		case layout.Ragged && cells[2] == "":
			cells = cells[:2]
		case layout.ExtraCell:
			cells = append(cells, "")
		}
		b.WriteString(strings.Join(cells, sep) + end)
		want = append(want, values)
	}
	b.WriteString(strings.Repeat(`"the footer`+end, reading.SkipFooter))
	return layout, reading, pick(r, b.String(), strings.TrimSuffix(b.String(), end)), want
}

func TestIrregularTablesGiveTheirValues(t *testing.T) {
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 1))
		layout, reading, text, want := irregularTable(r)
		request := Request{Reading: reading, Fields: named(layout.Names...)}
		got := newReader(t, layout, request, text).atOnce()
		if !slices.EqualFunc(got.values(), want, slices.Equal) {
			t.Fatalf("seed %d, %+v\n%q\ngot  %q\nwant %q", seed, layout, text, got.values(), want)
		}
		checkEveryWay(t, r, layout, request, text, got)
	}
}
