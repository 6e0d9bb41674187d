package spill

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/testkit/keytest"
)

func TestABorrowerGivesItsRecordsWithAnyMemory(t *testing.T) {
	for _, keep := range []memory.Size{0, 40 * memory.KiB, memory.GiB} {
		s, _ := newStore(t, job.SpillS2, memory.MiB)
		mappedInput := MappedInput{Data: bytes.Repeat([]byte("some text\n"), 100), KeyLen: -1, Tail: true}
		b := s.NewRefWriter(mappedInput, keep)
		var want []byte
		for i := range 5000 {
			front, text := fmt.Sprintf("%04d", i/3)+strings.Repeat("f", i/3%50), word.String(mappedInput.Data[i%7:][:1+i%300])
			place, ok := mappedInput.Find(text, len(front))
			if !ok {
				t.Fatalf("%q is not found", text)
			}
			b.Append(front, place)
			want = binary.LittleEndian.AppendUint32(want, uint32(len(front)+len(text)-1|(1+TailSize)<<16))
			want = binary.LittleEndian.AppendUint32(append(want, front+text...), uint32(len(front)))
		}
		run, err := b.Close()
		if err != nil || run.Records != 5000 || run.ByReference != (keep == memory.GiB) {
			t.Fatalf("with %s: %d records, borrowed: %v, %v", keep, run.Records, run.ByReference, err)
		}
		var got bytes.Buffer
		if err := s.Copy(&got, run); err != nil || !bytes.Equal(got.Bytes(), want) {
			t.Errorf("with %s: %d bytes for %d, %v", keep, got.Len(), len(want), err)
		}
	}
}

// lend lays the keys of sorted pairs out as lines, and returns their places.
func lend(pairs []pair, fronts bool) (*MappedInput, []Place) {
	mappedInput, places := &MappedInput{KeyLen: -1}, make([]Place, len(pairs))
	for i, p := range pairs {
		frontLen := 0
		if fronts {
			frontLen = strings.IndexByte(p.key, '|') + 1
		}
		places[i] = NewPlace(uint32(len(mappedInput.Data)), len(p.key)-frontLen+1, frontLen)
		mappedInput.Data = append(mappedInput.Data, p.key[frontLen:]+p.value...)
	}
	return mappedInput, places
}

func TestRangesOfRunsThatBorrow(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 3))
	draw := func() string {
		return strings.Repeat("f", r.IntN(3)*r.IntN(150)) + fmt.Sprint(r.IntN(300), "|", r.IntN(30)) + strings.Repeat("t", r.IntN(3)*r.IntN(200))
	}
	for _, n := range []int{1, 70, 20000} {
		pairs := make([]pair, n)
		for i := range pairs {
			pairs[i] = pair{draw(), "\n"}
		}
		slices.SortFunc(pairs, func(a, b pair) int { return strings.Compare(a.key, b.key) })
		for _, keep := range []memory.Size{0, 40 * memory.KiB, memory.GiB} {
			s, _ := newStore(t, job.SpillAuto, memory.MiB)
			mappedInput, places := lend(pairs, true)
			b := s.NewRefWriter(*mappedInput, keep)
			for i, place := range places {
				b.Append(pairs[i].key[:place.FrontLen()], place)
			}
			fronted, _ := b.Close()
			mappedInput, places = lend(pairs, false)
			words := make([]uint64, n)
			for i, place := range places {
				words[i] = uint64(place)
			}
			whole, _ := s.WriteWords(words, mappedInput, keep)

			cuts := []string{""}
			for range 8 {
				key := pairs[r.IntN(n)].key
				cuts = append(cuts, key[:1+r.IntN(len(key))], key)
			}
			slices.Sort(cuts)
			for i, from := range cuts {
				keys := Range{From: from, To: cuts[(i+1)%len(cuts)]}
				for _, run := range []Run{fronted, whole} {
					s.Forget(run.ID, from)
					got, err := readRun(s, run, keys)
					if err != nil || !slices.Equal(within(got, keys), within(pairs, keys)) {
						t.Fatalf("run %d of %d records in %s: %d of %.20q: %v", run.ID, n, keep, len(got), keys, err)
					}
				}
			}
		}
	}
}

func TestTwinsBorrowAlike(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 5))
	data := []byte(keytest.Bytes(r, 1<<16, 256))
	for _, mappedInput := range []MappedInput{{Data: data}, {Data: data, KeyLen: -1, Tail: true}} {
		for _, longest := range []int{10, 66, 300} {
			fronts := keytest.Draw(longest, 3000, func(r *rand.Rand) string { return keytest.Bytes(r, r.IntN(longest), 2) })
			slices.Sort(fronts)
			pairs := make([]pair, len(fronts))
			for i, front := range fronts {
				place := NewPlace(r.Uint32N(1<<15), 1+r.IntN(200), len(front))
				pairs[i] = pair{front, string(binary.LittleEndian.AppendUint64(nil, uint64(place)))}
			}
			var stored, gathered [][]byte
			keytest.BothWays(func() {
				s, _ := newStore(t, job.SpillAuto, memory.MiB)
				b := s.NewRefWriter(mappedInput, memory.GiB)
				for some := range slices.Chunk(encode(pairs), 50) {
					b.AppendAll(some)
				}
				run, _ := b.Close()
				var got bytes.Buffer
				if err := s.Copy(&got, run); err != nil || run.Records != int64(len(pairs)) || int64(got.Len()) != run.Bytes {
					t.Fatalf("%d records in %d bytes, of which %d came back: %v", run.Records, run.Bytes, got.Len(), err)
				}
				stored, gathered = append(stored, bytes.Join(b.run.blocks, []byte("|"))), append(gathered, got.Bytes())
			})
			if !bytes.Equal(stored[0], stored[1]) || !bytes.Equal(gathered[0], gathered[1]) {
				t.Errorf("the twins differ on fronts below %d bytes, with tails: %v", longest, mappedInput.Tail)
			}
		}
	}
}
