package format

import (
	"encoding/csv"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrx/internal/job"
)

// FuzzCSV checks that whatever encoding/csv accepts is read as the same cells.
func FuzzCSV(f *testing.F) {
	f.Add("a,b\r\n\"c\"\"\r\n\",\" d\"\n\n,x\n\"\",\"y,\"", uint64(1))
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		want, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		// RFC 4180 has no lone CR, and the two drop it in different places.
		if err != nil || len(want) == 0 || strings.Count(text, "\r") != strings.Count(text, "\r\n") {
			return
		}
		layout := tableOf()
		layout.Width = len(want[0])
		request := Request{Reading: job.Reading{KeepTotal: job.Yes}, Fields: allCells(layout)}
		read := newReader(t, layout, request, text).atOnce()
		checkEveryWay(t, rand.New(rand.NewPCG(seed, 0)), layout, request, text, read)

		// Only mrx passes over rows of blank cells, and keeps the CR of a line end inside quotes.
		blank := func(row []string) bool { return strings.Trim(strings.Join(row, ""), " \t\r\n,") == "" }
		sameCell := func(got, want string) bool { return strings.ReplaceAll(got, "\r\n", "\n") == want }
		got := slices.DeleteFunc(read.values(), blank)
		if want = slices.DeleteFunc(want, blank); !slices.EqualFunc(got, want, func(a, b []string) bool { return slices.EqualFunc(a, b, sameCell) }) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
