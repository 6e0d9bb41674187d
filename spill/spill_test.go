package spill

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/job"
)

var codecs = []job.SpillCodec{job.SpillAuto, job.SpillS2, job.SpillZstd, job.SpillNone}

// memoryFile is a File whose bytes a test can get at.
type memoryFile struct {
	data []byte
	full bool
}

var errFull = errors.New("no space left")

func (f *memoryFile) ReadAt(b []byte, offset int64) (int, error) {
	return bytes.NewReader(f.data).ReadAt(b, offset)
}

func (f *memoryFile) WriteAt(b []byte, offset int64) (int, error) {
	if f.full {
		return 0, errFull
	}
	f.data = append(f.data, make([]byte, max(0, int(offset)+len(b)-len(f.data)))...)
	return copy(f.data[offset:], b), nil
}

func (f *memoryFile) Truncate(size int64) error {
	f.data = f.data[:size]
	return nil
}

func (f *memoryFile) Close() error { return nil }

// newStore returns a store for one writer at a time, and its file.
func newStore(t testing.TB, codec job.SpillCodec, indexRoom memory.Size) (*Store, *memoryFile) {
	file := new(memoryFile)
	s := NewStore(codec, indexRoom, func() (File, error) { return file, nil })
	t.Cleanup(s.Close)
	return s, file
}

type pair struct{ key, value string }

// drawPairs draws sorted records that repeat keys, and with long set, some that outgrow any block.
func drawPairs(r *rand.Rand, n int, long bool) []pair {
	pairs := make([]pair, n)
	for i := range pairs {
		noise := make([]byte, r.IntN(40))
		for j := range noise {
			noise[j] = byte(r.Uint32())
		}
		p := pair{fmt.Sprint("key", r.IntN(n)), strings.Repeat("value ", r.IntN(20))}
		switch chance := r.IntN(400); {
		case i < n/4:
			p = pair{"noise" + string(noise), string(noise)}
		case long && chance == 0:
			p.key += strings.Repeat("k", 1<<15-8+r.IntN(8))
		case long && chance == 1:
			p.value = strings.Repeat("v", []int{1<<15 - 1, 1 << 15, 1<<16 - 1, 1 << 16, largestPacked + 1}[r.IntN(5)])
		case chance < 10:
			p = pair{}
		}
		pairs[i] = p
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return strings.Compare(a.key, b.key) })
	return pairs
}

func encode(pairs []pair) (records []string) {
	for _, p := range pairs {
		header := make([]byte, MaxHeader)
		records = append(records, string(header[:PutHeader(header, len(p.key), len(p.value))])+p.key+p.value)
	}
	return records
}

func writeRun(t testing.TB, s *Store, options Options, pairs []pair) Run {
	t.Helper()
	w := s.NewWriter(options)
	records := encode(pairs)
	for some := range slices.Chunk(records[:len(records)/2], 50) {
		w.AppendAll(some)
	}
	for i := len(records) / 2; i < len(records); i++ {
		if p := pairs[i]; i%2 == 0 {
			w.AppendPair(p.key+p.value, len(p.key))
		} else {
			w.Append([]byte(records[i]))
		}
	}
	run, err := w.Close()
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func readRun(s *Store, run Run, keys Range) (pairs []pair, _ error) {
	reader, err := s.Open(run.ID, keys)
	if err != nil {
		return nil, err
	}
	for block, err := range Blocks(reader, run) {
		if err != nil {
			return pairs, err
		}
		for at := 0; at < len(block); {
			key, value, end := Bounds(block, at)
			pairs, at = append(pairs, pair{string(block[key:value]), string(block[value:end])}), end
		}
	}
	return pairs, nil
}

func within(pairs []pair, keys Range) []pair {
	return slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return p.key < keys.From || keys.To != "" && p.key >= keys.To })
}

// eachPlace runs test for each codec with a run in a file, partly in one, and in memory.
func eachPlace(t *testing.T, test func(t *testing.T, codec job.SpillCodec, keep memory.Size)) {
	for _, codec := range codecs {
		for _, keep := range []memory.Size{0, 600 * memory.KiB, 64 * memory.MiB} {
			t.Run(fmt.Sprint(codec, "/", keep), func(t *testing.T) { test(t, codec, keep) })
		}
	}
}

func TestRecordsReadBack(t *testing.T) {
	pairs := drawPairs(rand.New(rand.NewPCG(1, 1)), 4000, true)
	eachPlace(t, func(t *testing.T, codec job.SpillCodec, keep memory.Size) {
		s, _ := newStore(t, codec, memory.MiB)
		for _, n := range []int{len(pairs), 1, 0} {
			run := writeRun(t, s, Options{BlockSize: RecordBlock, Sorted: true, Keep: keep}, pairs[:n])
			if got, err := readRun(s, run, Range{}); err != nil || !slices.Equal(got, pairs[:n]) || run.Records != int64(n) {
				t.Fatalf("wrote %d records, counted %d, read %d: %v", n, run.Records, len(got), err)
			}
			if n == len(pairs) && (run.Spilled > 0) != (keep < memory.MiB) {
				t.Errorf("%d of %d bytes are in a file", run.Spilled, run.Bytes)
			}
			if n == len(pairs) && keep == 0 && (run.Spilled < run.Bytes) != (codec != job.SpillNone) {
				t.Errorf("%d bytes are stored as %d", run.Bytes, run.Spilled)
			}
		}
	})
}

func TestBytesReadBack(t *testing.T) {
	pairs := drawPairs(rand.New(rand.NewPCG(2, 2)), 4000, true)
	eachPlace(t, func(t *testing.T, codec job.SpillCodec, keep memory.Size) {
		s, _ := newStore(t, codec, memory.MiB)
		w := s.NewWriter(ResultOptions(true, keep))
		var want, got bytes.Buffer
		for _, p := range pairs {
			w.Put(p.key, p.value)
			want.WriteString(p.key + p.value)
		}
		run, err := w.Close()
		if err := errors.Join(err, s.Copy(&got, run)); err != nil || !bytes.Equal(got.Bytes(), want.Bytes()) {
			t.Fatalf("wrote %d bytes and read %d: %v", want.Len(), got.Len(), err)
		}
	})
}

// transfer copies part of a run to another store, as between peers.
func transfer(t *testing.T, from *Store, run Run, keys Range, keep memory.Size, buffer int) (*Store, Run) {
	var wire bytes.Buffer
	if err := from.Export(&wire, run.ID, keys, make([]byte, buffer), Receiver{}); err != nil {
		t.Fatal(err)
	}
	to, _ := newStore(t, job.SpillS2, memory.MiB)
	w := to.NewWriter(Options{BlockSize: RecordBlock, Keep: keep})
	importErr := w.Import(&wire, run)
	copied, err := w.Close()
	if err := errors.Join(importErr, err); err != nil || wire.Len() > 0 {
		t.Fatalf("%d bytes were not imported: %v", wire.Len(), err)
	}
	return to, copied
}

func TestRangesHoldTheirKeys(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	pairs := drawPairs(r, 2000, true)
	drawKey := func() string {
		key := pairs[r.IntN(len(pairs))].key
		return []string{key, key, key + "\x00", key[:len(key)/2], ""}[r.IntN(5)]
	}
	eachPlace(t, func(t *testing.T, codec job.SpillCodec, keep memory.Size) {
		// With little room, the index is thinned.
		for _, indexRoom := range []memory.Size{memory.MiB, 100} {
			s, _ := newStore(t, codec, indexRoom)
			run := writeRun(t, s, Options{BlockSize: 2000, Sorted: true, Keep: keep}, pairs)
			for i := range 16 {
				keys := Range{drawKey(), drawKey()}
				if i%2 == 0 {
					keys.To = keys.From + "\xff"
				}
				here, err := readRun(s, run, keys)
				other, copied := transfer(t, s, run, keys, memory.Size(r.IntN(2))*memory.MiB, []int{1000, run.LongestBlock}[r.IntN(2)])
				there, otherErr := readRun(other, copied, Range{})
				if err := errors.Join(err, otherErr); err != nil || !slices.Equal(within(here, keys), within(pairs, keys)) || !slices.Equal(within(here, keys), within(there, keys)) {
					t.Fatalf("%.20q has %d records; read %d, imported %d: %v", keys, len(within(pairs, keys)), len(here), len(there), err)
				}
			}
		}
	})
}

func TestNarrowRangeReadsLittle(t *testing.T) {
	s, _ := newStore(t, job.SpillS2, memory.MiB)
	pairs := drawPairs(rand.New(rand.NewPCG(4, 4)), 20000, false)
	run := writeRun(t, s, Options{BlockSize: RecordBlock, Sorted: true}, pairs)
	if got, err := readRun(s, run, Range{pairs[9000].key, pairs[9010].key}); err != nil || len(got) > len(pairs)/10 {
		t.Errorf("read %d records for ten: %v", len(got), err)
	}
	if !slices.IsSortedFunc(run.Samples, func(a, b Sample) int { return strings.Compare(a.Key, b.Key) }) || len(run.Samples) < 16 {
		t.Errorf("samples: %v", run.Samples)
	}
}

func TestThin(t *testing.T) {
	if got := Thin(nil, 3, 0); len(got) != 0 {
		t.Errorf("no samples became %v", got)
	}
	samples := []Sample{{"a", 1}, {"b", 2}, {"c", 4}, {"d", 8}}
	if got := Thin(samples, 1, 2); !slices.Equal(got, []Sample{{"b", 3}, {"d", 12}}) {
		t.Errorf("got %v", got)
	}
}

func TestHoldOutlastsRelease(t *testing.T) {
	s, file := newStore(t, job.SpillS2, memory.MiB)
	run := writeRun(t, s, Options{BlockSize: RecordBlock}, []pair{{"a", "b"}})
	letGo, holdErr := s.Hold(run.ID)
	reader, err := s.Open(run.ID, Range{})
	if err := errors.Join(holdErr, err); err != nil {
		t.Fatal(err)
	}
	s.Release(run.ID)
	if block, err := reader.Next(make([]byte, run.LongestBlock)); err != nil || string(block) != "\x01\x00\x01\x00ab" {
		t.Errorf("a held run reads as %q, %v", block, err)
	}
	if _, err := reader.Next(nil); !errors.Is(err, io.EOF) {
		t.Errorf("a run ends with %v", err)
	}
	letGo()
	if _, err := s.Open(run.ID, Range{}); !errors.Is(err, ErrDamaged) || len(file.data) > 0 {
		t.Errorf("a released run opens with %v, and takes %d bytes", err, len(file.data))
	}
}

func TestWriteErrorSticks(t *testing.T) {
	s, file := newStore(t, job.SpillNone, memory.MiB)
	w := s.NewWriter(Options{BlockSize: RecordBlock})
	file.full = true
	w.Put(strings.Repeat("x", 2*writeSize))
	file.full = false
	w.Put(strings.Repeat("x", 2*writeSize))
	if _, err := w.Close(); !errors.Is(err, errFull) {
		t.Errorf("got %v", err)
	}
}

func TestSamplesDependOnlyOnTheKeys(t *testing.T) {
	s, _ := newStore(t, job.SpillNone, memory.MiB)
	pairs := likePairs(40000, 100)
	options := Options{BlockSize: RecordBlock, Sorted: true, Keep: 64 * memory.MiB}
	first := writeRun(t, s, options, pairs)
	for range 4 {
		if again := writeRun(t, s, options, pairs); len(again.Samples) == 0 || !slices.Equal(again.Samples, first.Samples) {
			t.Fatalf("%v, and then %v", first.Samples, again.Samples)
		}
	}
}
