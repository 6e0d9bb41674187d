package simd

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"mrx/internal/base/word"
	"mrx/internal/testkit/keytest"
)

// eachWay runs a test with the assembly, where it can run, and without.
func eachWay(t *testing.T, test func(*testing.T, *rand.Rand)) {
	defer func(a, b, c bool) { vectorized, scanning, compressing = a, b, c }(vectorized, scanning, compressing)
	if compressing {
		t.Run("compress", func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
	}
	compressing = false
	if scanning {
		t.Run("vector", func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
	}
	vectorized, scanning = false, false
	t.Run("portable", func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
}

func randomText(r *rand.Rand, most int, pieces ...string) string {
	var b strings.Builder
	for range r.IntN(most) {
		b.WriteString(pieces[r.IntN(len(pieces))])
	}
	return b.String()
}

func TestLineEnds(t *testing.T) {
	eachWay(t, func(t *testing.T, r *rand.Rand) {
		for range 2000 {
			text := randomText(r, 200, "\n", "\n", "\x00", "\x8a", "\x0b", "some words")
			newline, most := "\n\x00"[r.IntN(2)], 1+r.IntN(100)
			var want []uint32
			for i := range len(text) {
				if text[i] == newline && len(want) < most {
					want = append(want, uint32(i+1))
				}
			}
			dst := make([]uint32, most+Slack)
			if got := dst[:LineEnds(dst, []byte(text), newline)]; !slices.Equal(got, want) {
				t.Fatalf("%q: got %v, want %v", text, got, want)
			}
		}
	})
}

// naiveIndex is Table.Index as a state machine.
func naiveIndex(text string, from int, quoting bool) (cells, rows []uint32, escaped bool) {
	const start, plain, inside, closed, closedCR = 0, 1, 2, 3, 4
	cells = []uint32{uint32(from)}
	for i, state := from, start; i < len(text); i++ {
		switch c := text[i]; {
		case state == inside:
			if c == '"' {
				state = closed
			}
		case c == '\n' || c == ',' && state != closedCR:
			if cells, state = append(cells, uint32(i+1)), start; c == '\n' {
				rows = append(rows, uint32(i+1))
			}
		case c == '"' && quoting && (state == start || state == closed):
			escaped, state = escaped || state == closed, inside
		case c == '\r' && state == closed:
			state = closedCR
		case c == '"' && quoting || state == closed || state == closedCR:
			return cells, rows, escaped
		default:
			state = plain
		}
	}
	return cells, rows, escaped
}

func TestTableIndex(t *testing.T) {
	good := []string{",", "\n", "abc,", "a long cell,", `"",`, "\"a,\n\"\"b\",", "\"x\"\r\n", `"` + strings.Repeat(",\n", 70) + `",`}
	eachWay(t, func(t *testing.T, r *rand.Rand) {
		for range 5000 {
			text := "lead" + randomText(r, 40, good...) + randomText(r, 4, `"`, `"a"`, "\r", "x") + randomText(r, 20, good...)
			quoting := r.IntN(5) > 0
			table := NewTable(',', '\n', quoting)
			table.Index([]byte(text), 4, len(text), len(text))
			cells, rows, escaped := naiveIndex(text, 4, quoting)
			if !slices.Equal(table.Cells, cells) || !slices.Equal(table.Rows, rows) || escaped && (!table.Escaped() || !table.Quoted()) {
				t.Fatalf("%q: got %v %v, want %v %v", text, table.Cells, table.Rows, cells, rows)
			}
			wantCells, wantRows := 1+r.IntN(40), 1+r.IntN(10)
			table = NewTable(',', '\n', quoting)
			table.Index([]byte(text), 4, wantCells, wantRows)
			n := len(table.Cells)
			if !slices.Equal(table.Cells, cells[:n]) || n < len(cells) && n <= wantCells && len(table.Rows) < wantRows {
				t.Fatalf("%q, wanting %d cells or %d rows: got %v", text, wantCells, wantRows, table.Cells)
			}
		}
	})
}

func TestFieldAtTheEdgesOfMemory(t *testing.T) {
	page := keytest.Guarded(t, os.Getpagesize())
	eachWay(t, func(t *testing.T, r *rand.Rand) {
		for range 5000 {
			text := randomText(r, 24, " ", " ", "\t", "\n", "\r", "\x00", "\xa0", "word", strings.Repeat("x", 64), strings.Repeat(" ", 61))
			withCR, skip := r.IntN(2) == 0, r.IntN(6)
			fields := strings.FieldsFunc(text, func(c rune) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' && withCR })
			want := ""
			if skip < len(fields) {
				want = fields[skip]
			}
			var lines []string
			for _, at := range []int{0, len(page) - len(text)} {
				lines = append(lines, word.String(page[at:at+copy(page[at:], text)]))
			}
			blanks, spans := NewBlanks(withCR), make([]Span, len(lines))
			blanks.Field(spans, lines, skip)
			for _, span := range spans {
				if got := text[span.From:span.To]; got != want || (span == Span{}) != (want == "") {
					t.Fatalf("field %d of %q: got %v, want %q", skip, text, span, want)
				}
			}
		}
	})
}

func TestGather(t *testing.T) {
	const text = "a,bc\n,d\nefg,\n"
	cells, got := []uint32{0, 2, 5, 6, 8, 12, 13}, make([]string, 3)
	for column, want := range [][]string{{"a", "", "efg"}, {"bc", "d", ""}} {
		if Gather(got, text, cells[column:], cells[column+1:], 2); !slices.Equal(got, want) {
			t.Errorf("column %d: got %q, want %q", column, got, want)
		}
	}
}
