package spill

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrx/internal/base/bytesort"
	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/testkit/keytest"
)

// drawBlock draws records of every size around those that the codec treats apart.
func drawBlock(r *rand.Rand) []byte {
	pairs, longest := make([]pair, 1+r.IntN(200)), []int{4, 70, 140, 300}[r.IntN(4)]
	for i := range pairs {
		pairs[i] = pair{keytest.Bytes(r, r.IntN(longest), 2), keytest.Bytes(r, r.IntN(5), 256)}
		if r.IntN(2000) == 0 {
			pairs[i].value = strings.Repeat("v", 1<<15)
		}
	}
	return []byte(strings.Join(encode(pairs), ""))
}

func TestTwinsPackAlike(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		block := drawBlock(r)
		var stored [][]byte
		var entries [][]bytesort.Entry
		keytest.BothWays(func() {
			packed, fits := packDelta(make([]byte, 0, 2*len(block)+deltaSlack), block)
			if !fits || !bytes.Equal(unpackDelta(make([]byte, len(block)), packed), block) {
				t.Fatalf("a block of %d bytes does not come back", len(block))
			}
			if unpackDelta(make([]byte, len(block)-1), packed) != nil || len(unpackDelta(make([]byte, len(block)), packed[:len(packed)-1])) == len(block) {
				t.Fatalf("a block of %d bytes expands though a byte is missing", len(block))
			}
			found := make([]bytesort.Entry, 300)
			n, _ := Decode(found, block)
			stored, entries = append(stored, packed), append(entries, found[:n])
		})
		if !bytes.Equal(stored[0], stored[1]) || !slices.Equal(entries[0], entries[1]) {
			t.Fatalf("the twins differ on a block of %d bytes", len(block))
		}
	}
}

// likePairs are so alike that a page holds all that it can of them.
func likePairs(n, valueLen int) []pair {
	pairs := make([]pair, n)
	for i := range pairs {
		pairs[i] = pair{fmt.Sprintf("%08d", i/3), strings.Repeat("v", valueLen)}
	}
	return pairs
}

func TestPackedRunsReadBackAndTravel(t *testing.T) {
	for _, valueLen := range []int{0, 236, 243} {
		pairs := likePairs(20000, valueLen)
		pairs[7000].value = strings.Repeat("long", 100)
		for _, keep := range []memory.Size{64 * memory.KiB, 64 * memory.MiB} {
			s, _ := newStore(t, job.SpillAuto, memory.MiB)
			run := writeRun(t, s, Options{BlockSize: RecordBlock, Sorted: true, Keep: keep}, pairs)
			if run.Packed != PacksQuickly() || run.LongestBlock > RecordBlock {
				t.Errorf("packed: %v, with blocks of up to %d bytes", run.Packed, run.LongestBlock)
			}
			for _, keys := range []Range{{}, {From: "00000100", To: "00000101"}, {From: "00001000", To: "00005000"}} {
				got, err := readRun(s, run, keys)
				if err != nil || !slices.Equal(within(got, keys), within(pairs, keys)) {
					t.Errorf("values of %d bytes in %s: %d records of %q: %v", valueLen, keep, len(got), keys, err)
				}
				for _, to := range []Receiver{{}, {Far: true}, {TakesPacked: true}, {Far: true, TakesPacked: true}} {
					var sent bytes.Buffer
					if err := s.Export(&sent, run.ID, keys, make([]byte, RecordBlock), to); err != nil {
						t.Fatal(err)
					}
					if shrinks := to.Far || to.TakesPacked && run.Packed; shrinks && keys == (Range{}) && int64(sent.Len()) > run.Bytes*7/8 {
						t.Errorf("%d bytes went to %+v as %d", run.Bytes, to, sent.Len())
					}
					for _, room := range []memory.Size{0, 64 * memory.KiB, 64 * memory.MiB} {
						into, _ := newStore(t, job.SpillAuto, memory.MiB)
						got, err := importAll(into, sent.Bytes(), run, room)
						if err != nil || !slices.Equal(within(got, keys), within(pairs, keys)) {
							t.Errorf("values of %d bytes in %s, sent to %+v with %s: %d records of %q: %v", valueLen, keep, to, room, len(got), keys, err)
						}
					}
				}
			}
		}
	}
}

func TestAutoKeepsS2WhereItSavesMuch(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for noise, wantS2 := range map[int]bool{4: true, 40: false} {
		pairs := likePairs(20000, 60)
		for i := range pairs {
			pairs[i].value += keytest.Bytes(r, noise, 256)
		}
		spilled := map[job.SpillCodec]int64{}
		for _, codec := range []job.SpillCodec{job.SpillAuto, job.SpillS2} {
			s, _ := newStore(t, codec, memory.MiB)
			run := writeRun(t, s, Options{BlockSize: RecordBlock, Sorted: true}, pairs)
			if got, err := readRun(s, run, Range{}); err != nil || !slices.Equal(got, pairs) {
				t.Fatalf("%s: %d records: %v", codec, len(got), err)
			}
			spilled[codec] = run.Spilled
		}
		if (spilled[job.SpillAuto] == spilled[job.SpillS2]) != wantS2 {
			t.Errorf("with %d bytes of noise the codecs store %v", noise, spilled)
		}
	}
}

func FuzzUnpackDelta(f *testing.F) {
	packed, _ := packDelta(make([]byte, 0, 1<<16), drawBlock(rand.New(rand.NewPCG(5, 6))))
	f.Add(packed)
	f.Fuzz(func(t *testing.T, stored []byte) {
		var got [][]byte
		keytest.BothWays(func() { got = append(got, unpackDelta(make([]byte, RecordBlock), slices.Grow(stored, 2*deltaSlack))) })
		if !bytes.Equal(got[0], got[1]) {
			t.Error("the twins differ")
		}
	})
}

func TestAPageThatHasGrownTravels(t *testing.T) {
	s, _ := newStore(t, job.SpillAuto, memory.MiB)
	pairs := []pair{{"one key", strings.Repeat("and nothing before it", 4)}}
	run := writeRun(t, s, Options{BlockSize: RecordBlock, Sorted: true, Keep: 64 * memory.MiB}, pairs)
	var sent bytes.Buffer
	if err := s.Export(&sent, run.ID, Range{}, make([]byte, RecordBlock), Receiver{TakesPacked: true}); err != nil {
		t.Fatal(err)
	}
	if got, err := importAll(s, sent.Bytes(), run, 64*memory.MiB); err != nil || !slices.Equal(got, pairs) {
		t.Errorf("got %q and %v", got, err)
	}
}
