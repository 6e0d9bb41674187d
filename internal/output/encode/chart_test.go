package encode

import (
	"io"
	"slices"
	"strings"
	"testing"
)

func drawChart(in string, width int, header bool, writeSize int) (string, error) {
	var got strings.Builder
	w := NewChartWriter(&got, width, header)
	for piece := range slices.Chunk([]byte(in), writeSize) {
		_, _ = w.Write(piece) // Close repeats the error
	}
	err := w.Close()
	return got.String(), err
}

func TestChartsDrawHoweverTheyAreCut(t *testing.T) {
	for _, c := range []struct {
		name   string
		width  int
		header bool
		in     string
		want   []string
	}{
		{"nothing", 20, true, "", nil},
		{"only a header", 20, true, "key\tn\n", []string{"key  n"}},
		{"eighths", 16, true, "key\tn\na\t64\nb\t33\n東\t7\nc\t0\n", []string{
			"key   n", "a    64 ████████", "b    33 ████▏", "東    7 ▉", "c     0",
		}},
		{"the least still shows", 18, false, "a\t1e1000\nb\t0.001\n", []string{"a  1e1000 ████████", "b   0.001 ▏"}},
		{"missing", 14, false, "a\t\nb\tNA\nc\t2\n", []string{"a", "b  NA", "c   2 ████████"}},
		{"all zero", 20, false, "a\t0\nb\t-0\n", []string{"a   0", "b  -0"}},
		{"both signs", 18, false, "a\t-2.5\nb\t5.5\nc\t0\nd\t-1\n", []string{
			"a  -2.5 ▐██│", "b   5.5    │█████▌", "c     0    │", "d    -1   █│",
		}},
		{"only negative", 16, false, "a\t-8\nb\t-4\n", []string{"a  -8 ████████│", "b  -4     ████│"}},
		{"no label", 10, false, "4\n2\n", []string{"4 ████████", "2 ████"}},
		{"the widest label is cut", 30, false, "GET\t/a/very/long/path/indeed\t2\nPUT\t\\x1b[0m\t1\n", []string{
			"GET  /a/very/lo…  2 ██████████", `PUT  \x1b[0m      1 █████`,
		}},
		{"too narrow", 0, false, "a\t1\n", []string{"a  1 ████████"}},
	} {
		want := strings.Join(append(c.want, ""), "\n")
		for _, size := range []int{1, 1000} {
			if got, err := drawChart(c.in, c.width, c.header, size); err != nil || got != want {
				t.Errorf("%s, in writes of %d: %v\n%s\nwant\n%s", c.name, size, err, got, want)
			}
		}
	}
}

func TestChartsRefuseAndDrawNothing(t *testing.T) {
	full := "key\tn\n" + strings.Repeat("a\t1\n", maxChartRows)
	if _, err := drawChart(full, 80, true, 4096); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	for in, want := range map[string]string{
		"key\tn\na\t1\nb\tOslo\n":            `row 2 has "Oslo"`,
		"key\tn\na\t1,234\n":                 "--decimal-comma",
		"key\tn\na\t1e9999\n":                "1e9999",
		full + "a\t1\n":                      "at most 10000 rows",
		strings.Repeat("x", maxChartBytes+1): "1 MiB",
	} {
		if got, err := drawChart(in, 80, true, 4096); got != "" || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q gives %.30q, %v; want %s", in, got, err, want)
		}
	}
}

func TestChartsReportWriteErrors(t *testing.T) {
	r, closed := io.Pipe()
	_ = r.Close()
	w := NewChartWriter(closed, 80, false)
	_, err := io.WriteString(w, "a\t1\n")
	must(t, err)
	if err := w.Close(); err != io.ErrClosedPipe {
		t.Errorf("Close gives %v", err)
	}
}
