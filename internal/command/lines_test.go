package command

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"mrx/internal/base/memory"
	"mrx/internal/job"
)

func TestLinesAreWholeHoweverTheyArrive(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 200 {
		var b strings.Builder
		for range random.IntN(30) {
			b.WriteString([]string{"a", "\n", "\r", "\r\n"}[random.IntN(4)])
		}
		text := b.String()
		source := iotest.OneByteReader(strings.NewReader(text))
		if round%10 < 2 {
			text = strings.Repeat("x", 3*transferSize) + text
			source = strings.NewReader(text)
		}
		want, call := text, Call{Command: new(job.Command), Longest: memory.MiB}
		if round%2 == 0 {
			want, call.Hadoop = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), new(job.Hadoop)
		}
		if want != "" && !strings.HasSuffix(want, "\n") {
			want += "\n"
		}
		var got strings.Builder
		err := eachLines(source, call, func(lines []string) error {
			for _, line := range lines {
				if got.WriteString(line); strings.IndexByte(line, '\n') != len(line)-1 {
					t.Errorf("round %d: %.40q is not one line", round, line)
				}
			}
			return nil
		})
		if err != nil || got.String() != want {
			t.Fatalf("round %d: %.80q gave %.80q, %v", round, text, got.String(), err)
		}
	}
}

func TestALongLineTellsItsLength(t *testing.T) {
	const length = 1000000
	lines := Lines{Source: strings.NewReader(strings.Repeat("x", length-1) + "\nmore\n"), Longest: 256 * memory.KiB}
	_, err := lines.Next()
	if short, ok := errors.AsType[*memory.ShortError](err); !ok || short.Need != length {
		t.Errorf("got %v", err)
	}
}
