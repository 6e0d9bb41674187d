package spill

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/job"
)

func TestSavedRunsAreReadInPlace(t *testing.T) {
	eachPlace(t, func(t *testing.T, codec job.SpillCodec, keep memory.Size) {
		long := codec == job.SpillNone || codec == job.SpillZstd
		pairs := drawPairs(rand.New(rand.NewPCG(7, 8)), 9000, long)
		from, _ := newStore(t, codec, memory.MiB)
		run := writeRun(t, from, Options{BlockSize: RecordBlock, Sorted: true, Keep: keep}, pairs)
		var wire bytes.Buffer
		file := new(memoryFile)
		first, err := from.Save(file, 0, run, true)
		err = errors.Join(err, from.Export(&wire, run.ID, Range{}, make([]byte, RecordBlock), Receiver{Far: true, TakesPacked: true}))
		if !long && int64(wire.Len()) > run.Bytes*7/8 {
			t.Errorf("%d bytes were packed into %d", run.Bytes, wire.Len())
		}
		second, secondErr := from.SaveExported(file, first.End(), run, true, &wire)
		if err := errors.Join(err, secondErr); err != nil {
			t.Fatal(err)
		}
		to, _ := newStore(t, codec, memory.MiB)
		for _, saved := range []Saved{first, second, first} {
			attached, _ := to.Attach(file, saved)
			if _, twice := to.Attach(file, saved); twice || attached.Records != run.Records || len(attached.Samples) == 0 {
				t.Fatalf("attached twice: %t, as %+v", twice, attached)
			}
			for _, keys := range []Range{{}, {"key3", "key4"}, {From: "noise"}} {
				got, err := readRun(to, attached, keys)
				if err != nil || !slices.Equal(within(got, keys), within(pairs, keys)) || keys.To != "" && len(got) > len(pairs)/2 {
					t.Fatalf("%q: %d records, and %v", keys, len(got), err)
				}
			}
			to.Forget(attached.ID, "noise")
			to.Release(attached.ID) // neither touches the file
		}
		second.Start = first.Start
		if other, _ := to.Attach(file, second); !errors.Is(to.Verify(other, Range{}), ErrDamaged) {
			t.Error("another run's blocks were taken for its own")
		}
	})
}
