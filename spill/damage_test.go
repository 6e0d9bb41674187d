package spill

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/job"
)

// smallRun is a few blocks in a file, some compressed and some not.
func smallRun(t testing.TB, codec job.SpillCodec) (*Store, *memoryFile, Run, []pair) {
	s, file := newStore(t, codec, memory.MiB)
	pairs := drawPairs(rand.New(rand.NewPCG(5, 5)), 20, false)
	return s, file, writeRun(t, s, Options{BlockSize: 300, Sorted: true}, pairs), pairs
}

// eachDamage calls check with every flipped bit, every cut end and every lost byte.
func eachDamage(sound []byte, check func(damaged []byte)) {
	for at := range sound {
		for bit := range 8 {
			damaged := slices.Clone(sound)
			damaged[at] ^= 1 << bit
			check(damaged)
		}
		check(sound[:at])
		check(slices.Concat(sound[:at], sound[at+1:]))
	}
}

func TestDamageInAFileIsFound(t *testing.T) {
	for _, codec := range codecs {
		s, file, run, pairs := smallRun(t, codec)
		eachDamage(file.data, func(damaged []byte) {
			file.data = damaged
			if got, err := readRun(s, run, Range{}); !errors.Is(err, ErrDamaged) || !slices.Equal(got, pairs[:len(got)]) {
				t.Fatalf("%s: %d records and then %v from %x", codec, len(got), err, damaged)
			}
		})
	}
}

func TestBlockFromElsewhereIsDamage(t *testing.T) {
	s, file := newStore(t, job.SpillNone, memory.MiB)
	options, pairs := Options{BlockSize: 16}, []pair{{"a", "0123456789"}, {"b", "0123456789"}}
	run := writeRun(t, s, options, pairs)
	writeRun(t, s, options, pairs)
	blocks := slices.Collect(slices.Chunk(file.data, len(file.data)/4))
	for name, data := range map[string][]byte{"swapped": slices.Concat(blocks[1], blocks[0]), "of another run": slices.Concat(blocks[2], blocks[3])} {
		file.data = data
		if _, err := readRun(s, run, Range{}); !errors.Is(err, ErrDamaged) {
			t.Errorf("blocks %s: %v", name, err)
		}
	}
}

// importAll returns the records that a transfer holds.
func importAll(into *Store, wire []byte, run Run, keep memory.Size) ([]pair, error) {
	w := into.NewWriter(Options{BlockSize: RecordBlock, Keep: keep})
	importErr := w.Import(bytes.NewReader(wire), run)
	copied, err := w.Close()
	defer into.Release(copied.ID)
	if err := errors.Join(importErr, err); err != nil {
		return nil, err
	}
	return readRun(into, copied, Range{})
}

func TestDamageInATransferIsFound(t *testing.T) {
	for _, keep := range []memory.Size{0, memory.MiB} {
		s, _, _, pairs := smallRun(t, job.SpillS2)
		run := writeRun(t, s, Options{BlockSize: 300, Keep: keep}, pairs[:8])
		var wire bytes.Buffer
		if err := s.Export(&wire, run.ID, Range{}, make([]byte, 100), Receiver{}); err != nil {
			t.Fatal(err)
		}
		eachDamage(wire.Bytes(), func(damaged []byte) {
			got, err := importAll(s, damaged, run, keep)
			if !errors.Is(err, ErrDamaged) && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("%d records and %v from %x", len(got), err, damaged)
			}
		})
	}
}

// FuzzRunBlocks puts any bytes in the place of a run's.
func FuzzRunBlocks(f *testing.F) {
	s, file, run, pairs := smallRun(f, job.SpillS2)
	f.Add(slices.Clone(file.data))
	f.Fuzz(func(t *testing.T, data []byte) {
		file.data = data
		got, err := readRun(s, run, Range{})
		if err == nil && !slices.Equal(got, pairs) || err != nil && !errors.Is(err, ErrDamaged) {
			t.Fatalf("%d records and %v", len(got), err)
		}
	})
}

// FuzzUnpack goes behind the checksum, which the fuzzer would never get past.
func FuzzUnpack(f *testing.F) {
	var p packer
	raw := bytes.Repeat([]byte("a block "), 50)
	for _, codec := range codecs[:2] {
		stored, tag, _ := p.pack(codec, raw)
		f.Add(slices.Clone(stored), tag, uint16(len(raw)))
	}
	f.Fuzz(func(t *testing.T, stored []byte, tag byte, length uint16) {
		buffer := make([]byte, int(length)+16)
		if err := p.unpack(buffer[:length], stored, tag); err != nil && !errors.Is(err, ErrDamaged) {
			t.Fatal(err)
		}
		if !bytes.Equal(buffer[length:], make([]byte, 16)) {
			t.Fatal("it wrote past the block's length")
		}
	})
}
