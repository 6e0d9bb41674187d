package pairs

import (
	"bufio"
	"slices"
	"strings"
	"testing"

	"mrx/internal/job"
)

func TestCutAndJoin(t *testing.T) {
	lines := []string{"\n", "a\n", "a::b\n", "a::b::\n", "a::b::c::d\n"}
	var batch Batch
	batch.Cut(lines, job.Cut{Separator: "::", Fields: 2})
	joiner := Joiner{Joint: job.Joint{Separator: "="}}
	want := []string{"=\n", "a=\n", "a::b=\n", "a::b=\n", "a::b=c::d\n"}
	if got := joiner.Lines(&batch); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	for size := 1; size < 40; size++ {
		var got strings.Builder
		w := bufio.NewWriterSize(&got, size)
		if err := joiner.Write(w, &batch); err != nil || w.Flush() != nil || got.String() != strings.Join(want, "") {
			t.Errorf("a buffer of %d gave %q, %v", size, got.String(), err)
		}
	}
	batch.Cut(lines, job.Cut{Separator: ":", Fields: 1, Keep: true})
	if got := new(Joiner).Lines(&batch); !slices.Equal(got, lines) {
		t.Errorf("keeping the separator gave %q", got)
	}
}

func TestRecordsGiveBackTheirPairsWithoutAllocating(t *testing.T) {
	lines := []string{"\n", "a\x00\tb\n", "7\t\t\n"}
	for _, layout := range []Layout{{PartBytes: 4}, {PartBytes: 4, Wrapped: true}} {
		encoder, err := NewEncoder(layout, &job.Hadoop{Reducers: 3, Partitioner: &job.KeyFields{}, Comparator: &job.KeyFields{Options: "-n", Separator: "."}})
		if err != nil {
			t.Fatal(err)
		}
		var batch Batch
		var pieces [][]string
		var inKey int
		if n := testing.AllocsPerRun(10, func() {
			batch.Cut(lines, job.Cut{Separator: "\t", Fields: 1})
			pieces, inKey = encoder.Encode(&batch, encoder.HadoopParts(batch.Keys), nil)
		}); n > 0 {
			t.Errorf("%v: %v allocations", layout, n)
		}
		for row := range lines {
			record, keyLen := "", 0
			for i, piece := range pieces {
				if record += piece[row]; i < inKey {
					keyLen = len(record)
				}
			}
			if key, value := layout.Pair(record, keyLen); key != batch.Keys[row] || value != batch.Values[row] {
				t.Errorf("%v: %q came back as %q and %q", layout, lines[row], key, value)
			}
		}
	}
}
