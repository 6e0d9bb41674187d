package streaming

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/storage"
	"mrx/split/hadooptext"
)

const byteOrderMark = "\ufeff"

func TestSplitsHoldEveryLineOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		text := []string{"", byteOrderMark}[random.IntN(2)]
		for range random.IntN(40) {
			text += []string{"a", "bc", "\n", "\r", "\r\n"}[random.IntN(5)]
		}
		want := strings.NewReplacer("\r\n", "\n", "\r", "\n", byteOrderMark, "").Replace(text)
		if want != "" && !strings.HasSuffix(want, "\n") {
			want += "\n"
		}
		file := storage.File{Name: "text", Size: int64(len(text))}
		for size := int64(1); size < 9; size++ {
			splits := Input{}.Splits(slices.Values([]storage.File{file}), size)
			slices.SortFunc(splits, func(a, b Split) int { return int(a.Start - b.Start) })
			var got []byte
			for _, s := range splits {
				r, err := hadooptext.NewReader(file, strings.NewReader(text), s.Start, s.End, memory.Share{}, new(atomic.Int64))
				for err == nil {
					var lines []byte
					lines, err = r.Text()
					got = append(got, lines...)
				}
				if !errors.Is(err, io.EOF) {
					t.Fatal(err)
				}
			}
			if string(got) != want {
				t.Fatalf("%q in splits of %d gave %q", text, size, got)
			}
		}
	}
}

func TestCommandsAreCutAsByHadoop(t *testing.T) {
	for text, want := range map[string][]string{
		`  cat  -n `:          {"cat", "-n"},
		`sh -c 'a "b" | c'`:   {"sh", "-c", `a "b" | c`},
		`a"b c"d '' \n "it's`: {"a", "b c", "d", `\n`, "it's"},
	} {
		if got := splitCommand(text); !slices.Equal(got, want) {
			t.Errorf("%s gave %q", text, got)
		}
	}
}
