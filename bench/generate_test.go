package bench

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"testing"
)

func records(g Generator, first uint64, n int) []byte {
	data := make([]byte, n*RecordSize)
	g.Fill(data, first)
	return data
}

// The answers are those of gensort 1.5 and, for Hadoop, of TeraGen's layout.
func TestKnownAnswers(t *testing.T) {
	for _, c := range []struct {
		g                Generator
		first, rows      uint64
		sha256, checksum string
	}{
		{Generator{Style: Gensort}, 0, 1, "7bda0438360efb41", "9ea593a0"},
		{Generator{Style: Gensort}, 0, 1000, "f524474116510d1d", "1ea6370b955"},
		{Generator{Style: Gensort}, 0, 1e6, "515ea89a091c2a74", "7a0e0d4868cd4"},
		{Generator{Style: Gensort}, 1e12, 1000, "fb2108d8acc914b0", "1ecbffe299b"},
		{Generator{Style: ASCII}, 0, 1000, "6c26b26a61464dd7", "1f5dfb3631a"},
		{Generator{Style: ASCII}, 1e12, 1000, "26c0a47b2e9a3220", "1fcdefea4ea"},
		{Generator{Style: Gensort, Skew: true}, 0, 1000, "e29ce5d551d332a9", "1e96301166b"},
		{Generator{Style: Gensort, Skew: true}, 0, 1e6, "26c04b085341da0e", "79f9a7e6de673"},
		{Generator{Style: ASCII, Skew: true}, 0, 1000, "33dc462ab1da5dde", "1eef17d1cac"},
		{Generator{Style: ASCII, Skew: true}, 0, 1e6, "6412ad20e9729e0c", "7a135fbce6df2"},
		{Generator{Style: Hadoop}, 0, 1000, "58bc059727593984", "1f9ffe645ec"},
		{Generator{Style: Hadoop}, 1e12, 1000, "f486ef82dc676e55", "1fc909e4ba2"},
	} {
		var sum Checksum
		hash := sha256.New()
		if err := c.g.Write(t.Context(), hash, c.first, c.rows, 3, 4<<20, &sum); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%.8x", hash.Sum(nil)); got != c.sha256 || sum.String() != c.checksum {
			t.Errorf("%+v: sha256 starts %s, checksum is %s", c, got, sum)
		}
	}
}

func TestWriteDoesNotDependOnResources(t *testing.T) {
	g := Generator{Skew: true}
	for _, rows := range []int{0, 1, chunkRecords, 2*chunkRecords + 1} {
		want := records(g, 5, rows)
		for _, c := range []struct{ threads, room int }{{0, 0}, {1, 1 << 20}, {2, 777}, {7, 1 << 30}} {
			var got bytes.Buffer
			if err := g.Write(t.Context(), &got, 5, uint64(rows), c.threads, c.room, nil); err != nil || !bytes.Equal(got.Bytes(), want) {
				t.Errorf("%d rows with %+v: %d bytes, %v", rows, c, got.Len(), err)
			}
		}
	}
}

func TestWriteStops(t *testing.T) {
	r, closed := io.Pipe()
	_ = r.Close()
	if err := (Generator{}).Write(t.Context(), closed, 0, 1e15, 4, 1<<30, nil); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a closed pipe gives %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := (Generator{}).Write(ctx, io.Discard, 0, 1e15, 4, 1<<30, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gives %v", err)
	}
	if err := (Generator{}).Write(t.Context(), io.Discard, math.MaxUint64, 2, 1, 1<<20, nil); err == nil {
		t.Error("the record number wrapped")
	}
	for _, g := range []Generator{{Style: "binary"}, {Style: Hadoop, Skew: true}} {
		if g.Write(t.Context(), io.Discard, 0, 1, 1, 1<<20, nil) == nil {
			t.Errorf("%+v was accepted", g)
		}
	}
}

func TestParseRows(t *testing.T) {
	for text, want := range map[string]uint64{
		"0": 0, "1000000": 1e6, "1e6": 1e6, "2.5E3": 2500, "10GB": 1e8, "1.5 mb": 15000, "1kB": 10, "300B": 3, "1PB": 1e13,
	} {
		if got, err := ParseRows(text); got != want || err != nil {
			t.Errorf("%s: got %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "GB", "-1", "1.5", "250B", "10G", "1GiB", "1,000", "$5", "1e30", "1e999999999", "NaN"} {
		if got, err := ParseRows(text); err == nil {
			t.Errorf("%s was read as %d", text, got)
		}
	}
}

func FuzzParseRows(f *testing.F) {
	f.Add("1.5e3GB")
	f.Fuzz(func(t *testing.T, text string) {
		if rows, err := ParseRows(text); err == nil {
			if again, err := ParseRows(fmt.Sprint(rows*RecordSize, "B")); again != rows || err != nil {
				t.Errorf("%q is %d rows, whose bytes are %d rows: %v", text, rows, again, err)
			}
		}
	})
}

func BenchmarkFill(b *testing.B) {
	data := make([]byte, chunkRecords*RecordSize)
	for _, style := range []Style{Gensort, ASCII, Hadoop} {
		b.Run(string(style), func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				Generator{Style: style}.Fill(data, 1e9)
			}
		})
	}
}
