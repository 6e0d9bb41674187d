package engine

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/storage/scratch"
	"mrx/internal/value/gnusort"
	"mrx/internal/value/gnusort/sorttest"
	"mrx/split"
)

// mergeTexts merges texts, and checks how many are open at once and at the end.
func mergeTexts(t *testing.T, options gnusort.Options, limit memory.Size, texts ...io.Reader) (string, error) {
	t.Helper()
	m := lineMerge{
		options: options, rules: split.Rules{Reading: job.Reading{ZeroEnded: options.ZeroEnded}},
		budget: memory.Divide(limit, memory.Reserved{}, 1), atOnce: 4, scratch: scratch.New([]string{t.TempDir()}),
	}
	var inputs []textOpener
	var open atomic.Int32
	for _, text := range texts {
		inputs = append(inputs, func() (string, io.ReadCloser, error) {
			if n := open.Add(1); int(n) > m.atOnce {
				t.Errorf("%d inputs are open", n)
			}
			return "in", countedReader{text, &open}, nil
		})
	}
	var out strings.Builder
	err := m.mergeAll(&out, inputs)
	if open.Load() != 0 {
		t.Errorf("%d inputs were left open", open.Load())
	}
	return out.String(), err
}

type countedReader struct {
	io.Reader
	open *atomic.Int32
}

func (r countedReader) Close() error {
	r.open.Add(-1)
	return nil
}

// TestMergeAgainstGNU has inputs that are sorted and that are not, of one block and of many.
func TestMergeAgainstGNU(t *testing.T) {
	peer, r, dir := sorttest.Find(t), rand.New(rand.NewPCG(4, 4)), t.TempDir()
	for round := range 150 {
		options := sorttest.Options(r)
		if round%4 == 0 {
			options = gnusort.Options{Unique: r.IntN(2) == 0, Flags: []string{"", "r"}[r.IntN(2)]}
		}
		if _, err := gnusort.Compile(options); err != nil {
			continue
		}
		args, texts := append(sorttest.Args(options), "-m"), make([]io.Reader, 1+r.IntN(20))
		for i := range texts {
			lines := sorttest.Lines(r, options, r.IntN(12))
			if round%5 == 0 && i < 3 {
				lines = slices.Repeat(sorttest.Lines(r, options, 300), 40)
				for range 3 {
					lines[r.IntN(len(lines))] += strings.Repeat("x", r.IntN(100_000))
				}
			}
			text := sorttest.Join(options, lines)
			if r.IntN(2) > 0 {
				text, _, _ = peer.Run(t, text, sorttest.Args(options)...)
			}
			text = strings.TrimSuffix(text, sorttest.LineEnd(options))
			texts[i], args = strings.NewReader(text), append(args, filepath.Join(dir, fmt.Sprint(i)))
			if err := os.WriteFile(args[len(args)-1], []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		got, err := mergeTexts(t, options, memory.GiB, texts...)
		if want, _, _ := peer.Run(t, "", args...); err != nil || got != want {
			t.Fatalf("round %d, sort -m %q: %v; got %d bytes, %.200q; want %d, %.200q", round, sorttest.Args(options), err, len(got), got, len(want), want)
		}
	}
}

func TestMergeReportsAFailedRead(t *testing.T) {
	broken := errors.New("broken")
	text := io.MultiReader(strings.NewReader("b\na"), iotest.ErrReader(broken))
	if _, err := mergeTexts(t, gnusort.Options{}, memory.Least, text); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkMerge(b *testing.B) {
	var texts [2]strings.Builder
	for i := range 400_000 {
		fmt.Fprintf(&texts[i*7/3%2], "2026-03-01,%09d,some further text of a row\n", i)
	}
	m := lineMerge{budget: memory.Divide(memory.GiB, memory.Reserved{}, 1), atOnce: len(texts)}
	var inputs []textOpener
	for i := range texts {
		inputs = append(inputs, func() (string, io.ReadCloser, error) {
			return "in", io.NopCloser(strings.NewReader(texts[i].String())), nil
		})
	}
	b.SetBytes(int64(texts[0].Len() + texts[1].Len()))
	for b.Loop() {
		if err := m.mergeAll(io.Discard, inputs); err != nil {
			b.Fatal(err)
		}
	}
}
