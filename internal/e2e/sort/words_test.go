package sort

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"mrx/internal/testkit/drawn"
	"mrx/internal/testkit/mrxtest"
	"mrx/internal/value/gnusort/sorttest"
)

// checkAgainstGNU sorts a text with each of the flags, in each of the ways.
func checkAgainstGNU(t *testing.T, text string, flags, ways []string) {
	t.Helper()
	peer, dir := sorttest.Find(t), t.TempDir()
	mrxtest.WriteFile(t, filepath.Join(dir, "in"), []byte(text))
	for _, flag := range flags {
		want, _, _ := peer.Run(t, text, strings.Fields(flag)...)
		for _, way := range ways {
			got := mrxtest.Run(t, dir, "", strings.Fields("sort in "+flag+" "+way)...)
			if got.Status != 0 {
				t.Fatalf("sort %s %s: %s", flag, way, got.Stderr)
			}
			mrxtest.SameText(t, "sort "+flag+" "+way, got.Stdout, want)
		}
	}
}

// Plain integers are held as words, and merged as such in the ranges that no other line falls in.
func TestSortOfIntegersAmongOtherLines(t *testing.T) {
	r := rand.New(rand.NewPCG(12, 0))
	for _, oddEvery := range []int{1 << 30, 50000} {
		var text strings.Builder
		for range 200000 {
			if r.IntN(oddEvery) == 0 {
				text.WriteString(drawn.Pick(r, "007\n", "-0\n", "\n", "7.0\n", "3 x\n", "9999999999999999999\n"))
			}
			fmt.Fprintln(&text, r.Int64N(1<<r.IntN(60))*int64(1-2*r.IntN(2)))
		}
		checkAgainstGNU(t, text.String(), []string{"-n", "-rn", "-k1nr"}, []string{"", "--memory 32M", "--split-size 100K --threads 5"})
	}
}

// The lines repeat at first, then do not, so that the search for repeats is given up.
func TestUniqueSortOfLinesThatRepeat(t *testing.T) {
	r := rand.New(rand.NewPCG(13, 0))
	var text strings.Builder
	for i := range 90000 {
		n := r.IntN([]int{500, 1 << 30, 500}[i/30000])
		fmt.Fprintf(&text, "%d %s\n", n%9973, strings.Repeat(fmt.Sprint(n), n%13))
	}
	checkAgainstGNU(t, text.String(), []string{"-u", "-ru", "-u -k2", "-nu"}, []string{"--threads 1", "--memory 32M"})
}

// A reversed line is held only in its key, where some bytes are escaped.
func TestReversedSortGivesEveryByteBack(t *testing.T) {
	r := rand.New(rand.NewPCG(14, 0))
	var text strings.Builder
	for range 5000 {
		for range r.IntN(3) * r.IntN(30) {
			text.WriteString(drawn.Pick(r, "\x00", "\x01", "\x02", "\xfe", "\xff", "\r", "1", "2", " ", "long enough for a stride"))
		}
		text.WriteString(drawn.Pick(r, "\n", "\n", "\n12\n"))
	}
	text.WriteString(strings.Repeat("\x01long", 60000))
	checkAgainstGNU(t, text.String(), []string{"-r", "-rn", "-rz", "-r -k2,2", "-ru"}, []string{"", "--split-size 10K"})
}
