package columns

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"mrx/internal/logindex/bitset"
	"mrx/internal/logindex/query"
	"mrx/internal/logindex/words"
)

type storedBlock [Sections][]byte

func (b storedBlock) Read(_ []byte, s Section) ([]byte, error) { return bytes.Clone(b[s]), nil }

// encode stores a text by columns, even if it would be smaller plain.
func encode(t testing.TB, text []byte) (block storedBlock, lines int) {
	e, err := NewEncoder(BlockSizeFor(0))
	if err != nil {
		t.Fatal(err)
	}
	start := 0
	for line := range bytes.Lines(text) {
		e.Add(text[:start+len(line)], start, words.Edges(nil, line))
		start, lines = start+len(line), lines+1
	}
	stored, sizes := e.encodeGroups(nil, text, e.choose())
	for s, size := range sizes {
		block[s], stored = stored[:size], stored[size:]
	}
	return block, lines
}

func checkRoundTrip(t *testing.T, text string) {
	block, lines := encode(t, []byte(text))
	var r Reader
	if err := r.Open(block, lines); err != nil {
		t.Fatal(err)
	}
	order, err := r.Order()
	loose, _ := Decompress(nil, block[Loose], r.LooseSize)
	var got []byte
	for _, row := range order {
		if row >= 0 {
			got = r.AppendRow(got, int(row))
		} else {
			n := bytes.IndexByte(loose, '\n') + 1
			got, loose = append(got, loose[:n]...), loose[n:]
		}
	}
	if err != nil || r.Err() != nil || string(got) != text {
		t.Fatalf("%v, %v: got\n%.300q, not\n%.300q", err, r.Err(), got, text)
	}
}

func TestEveryKindOfColumnGivesItsBytesBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	cells := []func(row int) string{
		func(int) string { return fmt.Sprint(r.Uint64() >> r.IntN(64)) },
		func(int) string { return fmt.Sprint(r.Int64N(1e18)) },
		func(row int) string { return fmt.Sprint(999_999_999_999_999_999 - row*r.IntN(2)) },
		func(int) string { return fmt.Sprintf("%0*d", 1+r.IntN(2), r.IntN(20)) },
		func(row int) string { return fmt.Sprintf("v2_%018dZ", row) },
		func(int) string { return fmt.Sprintf("%dms", r.IntN(1000)) },
		func(int) string { return fmt.Sprintf("%016x", r.Uint64()) },
		func(int) string { return fmt.Sprintf("%06X", r.IntN(1<<24)) },
		func(int) string { return fmt.Sprintf([]string{"%04x", "%04X", "%x"}[r.IntN(3)], r.IntN(1<<16)) },
		func(int) string { return []string{"200", "404", "50000"}[r.IntN(3)] },
		func(int) string { return strings.Repeat("a", r.IntN(12)) },
		func(int) string { return "a_long_word_" + string(rune('a'+r.IntN(2))) },
		func(row int) string { return fmt.Sprint("w", r.IntN(1+row), "x", r.IntN(3)) },
	}
	for range 150 {
		var text strings.Builder
		first, second := cells[r.IntN(len(cells))], cells[r.IntN(len(cells))]
		gap := []string{" ", "\x00", " --------- ", "é\r"}[r.IntN(4)]
		for row := range 1 + r.IntN(3000)>>r.IntN(7) {
			text.WriteString(first(row) + gap + second(row) + []string{"\n", "\n", ".\n"}[r.IntN(3)])
		}
		checkRoundTrip(t, text.String())
	}
}

// countedBlock counts the reads of its dictionary.
type countedBlock struct {
	storedBlock
	reads int
}

func (b *countedBlock) Read(buffer []byte, s Section) ([]byte, error) {
	if s == Dictionary {
		b.reads++
	}
	return b.storedBlock.Read(buffer, s)
}

func TestGramsSpareTheDictionaryAndHideNoWord(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	draw := func() string {
		const letters = "abcdefghijklmnopqrstuvwxyzGHIJKLMNOP0123456789_"
		name := make([]byte, 10)
		for i := range name {
			name[i] = letters[r.IntN(len(letters))]
		}
		return string(name)
	}
	var names []string
	for range 2000 {
		names = append(names, draw())
	}
	stored, lines := encode(t, []byte("user "+strings.Join(names, "\nuser ")+"\n"))
	block := &countedBlock{storedBlock: stored}
	var reader Reader
	find := func(part string) (rows bitset.Set) {
		q, _ := query.Parse([]string{"*" + part + "*"})
		if err := reader.Open(block, lines); err != nil {
			t.Fatal(err)
		}
		if _, err := reader.Select(&rows, &q); err != nil {
			t.Fatal(err)
		}
		return rows
	}
	for range 100 {
		find(draw())
	}
	if block.reads > 30 {
		t.Errorf("100 absent words read the dictionary %d times", block.reads)
	}
	for row, name := range names {
		if part := strings.ToUpper(name[r.IntN(5) : 6+r.IntN(5)]); !find(part).Has(row) {
			t.Fatalf("%s is not found in %s", part, name)
		}
	}
}

func TestNumbersAreSpelledAsByFmt(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 0))
	for i := range uint64(200_000) {
		value, f := []uint64{i / 2, r.Uint64N(1e18) >> r.IntN(60)}[i%2], form{width: r.IntN(maxDigits+1) >> r.IntN(4)}
		want := fmt.Sprintf("%0*d", f.width, value)
		got := f.appendNumber(make([]byte, 0, r.IntN(20)), value)
		if value < 1000 && f.width <= 3 && i%4 == 0 {
			got = f.appendSmall(make([]byte, 0, 4), value)
		}
		if string(got) != want {
			t.Fatalf("got %s, not %s", got, want)
		}
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("took 1 ms\ntook 02 ms\nid ab12\nid AB12\n")
	f.Fuzz(func(t *testing.T, text string) {
		checkRoundTrip(t, strings.Repeat(text[:min(len(text), 1000)]+"\n", leastRows))
	})
}

// FuzzReader gives the reader a head that makes no sense, which a checksum would not catch.
func FuzzReader(f *testing.F) {
	var text []byte
	for i := range 200 {
		text = fmt.Appendf(text, "took %d ms for w%c, id %08x\n", i, 'a'+i%20, uint32(i)*0x9e3779b1)
	}
	block, lines := encode(f, text)
	head, _ := Decompress(nil, block[Head], MaxSize)
	f.Add(head)
	for i := range head {
		f.Add(append(append(head[:i:i], head[i]^byte(1<<(i%8))), head[i+1:]...))
	}
	e, _ := NewEncoder(BlockSizeFor(0))
	q, _ := query.Parse([]string{"*7*", "OR", "wb"})
	f.Fuzz(func(_ *testing.T, head []byte) {
		forged := block
		forged[Head] = e.Compress(nil, head)
		var r Reader
		if r.Open(forged, lines) != nil {
			return
		}
		_, _ = r.Select(new(bitset.Set), &q)
		if order, err := r.Order(); err == nil {
			for _, row := range order {
				if row >= 0 {
					r.AppendRow(nil, int(row))
				}
			}
		}
	})
}
