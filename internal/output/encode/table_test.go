package encode

import (
	"io"
	"strings"
	"testing"
)

func TestTablesAlignHoweverTheyAreCut(t *testing.T) {
	long := strings.Repeat("x", sampleBytes)
	for _, c := range []struct{ name, in, want string }{
		{"nothing", "", ""},
		{"only a header", "a\tb\n", "a  b\n"},
		{
			"numbers stand right",
			"city\tcount\tnote\n東京\t7\t1\nBe\u0301ziers\t-1204.5\tok\nOslo\tNA\t\n",
			"city       count  note\n東京           7  1\nBe\u0301ziers  -1204.5  ok\nOslo          NA\n",
		},
		{
			"late rows do not widen",
			strings.Repeat("a\t10\n", sampleRows) + "wide\t1\n",
			strings.Repeat("a  10\n", sampleRows) + "wide   1\n",
		},
		{"a huge cell passes through", "key\tv\n" + long + "\tw\nk\tx\n", "key  v\n" + long + "  w\nk    x\n"},
	} {
		for _, size := range []int{1, 1000, 2 * sampleBytes} {
			var got strings.Builder
			w := NewTableWriter(&got)
			for piece, err := range inPieces(c.in, size) {
				must(t, err)
				if n, err := io.WriteString(w, piece); n != len(piece) || err != nil {
					t.Fatal(n, err)
				}
			}
			if err := w.Close(); err != nil || got.String() != c.want {
				t.Errorf("%s, in writes of %d: %v\n%.200s", c.name, size, err, got.String())
			}
		}
	}
}

func TestTablesReportWriteErrors(t *testing.T) {
	r, closed := io.Pipe()
	_ = r.Close()
	w := NewTableWriter(closed)
	if _, err := io.WriteString(w, strings.Repeat("a\n", sampleBytes)); err != io.ErrClosedPipe {
		t.Errorf("Write gives %v", err)
	}
	if err := w.Close(); err != io.ErrClosedPipe {
		t.Errorf("Close gives %v", err)
	}
}
