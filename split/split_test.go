package split

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/storage"
	"mrx/internal/storage/scratch"
	"mrx/internal/value/column"
)

// way is how an input reaches the reader.
type way string

const (
	mapped  way = "mapped"
	piped   way = "piped"
	spooled way = "spooled"
	packed  way = "packed"
)

type input struct {
	reading job.Reading
	text    string
}

// record is one as it was read, and where.
type record struct {
	raw          string
	offset, line int64
	bad          bool
}

func (in input) write(t testing.TB, how way) File {
	content := []byte(in.text)
	if how == packed {
		var archive bytes.Buffer
		w := gzip.NewWriter(&archive)
		_, _ = w.Write(content)
		_ = w.Close()
		content = archive.Bytes()
	}
	path := filepath.Join(t.TempDir(), "input")
	writeErr := os.WriteFile(path, content, 0o600)
	files, err := storage.List([]string{path}, "", nil)
	if err := errors.Join(writeErr, err); err != nil {
		t.Fatal(err)
	}
	files[0].Stream = how == piped || how == spooled
	return File{File: files[0]}
}

// readAll reads a file as the scheduler does: a split that has not started where
// the one before it ended is read again.
func readAll(t testing.TB, file File, reading job.Reading, how way, size int64) (all []record, _ error) {
	source := NewSource([]Side{{Rules: Rules{Reading: reading}, List: ListOf(file)}}, Open)
	source.SetBudget(memory.Divide(memory.Least, memory.Reserved{Streams: source.Streams()}, 1))
	defer source.Close()
	if how == spooled {
		source.Spool(scratch.New([]string{t.TempDir()}).Create)
	}
	firsts, err := source.Firsts(t.Context())
	if err != nil {
		return nil, err
	}
	reader := Reader{
		Rules: Rules{Reading: reading, First: &firsts[0]}, Fields: []column.Field{{Kind: column.Offset}, {Kind: column.Line}},
		Share: source.budget.Share(), Open: source.Open, Done: new(atomic.Int64),
	}
	var end, lines int64
	read := func(s Split) (records []record, extent Extent, err error) {
		extent, err = reader.Read(t.Context(), s, func(b *Batch) error {
			for row := range b.Len {
				offset, _ := b.Columns[0].Num[row].Int64()
				bad := slices.ContainsFunc(b.Faults, func(f column.Fault) bool { return f.Row == row })
				place, _ := errors.AsType[*Error](b.Blame(row, nil))
				records = append(records, record{strings.Clone(b.Raw(row)), offset, lines + place.Line, bad})
			}
			return nil
		})
		return records, extent, err
	}
	for s, err := range source.Splits(t.Context(), 0, func(int64) int64 { return size }) {
		if err != nil {
			return all, err
		}
		records, extent, err := read(s)
		if piece := &s.Pieces[0]; piece.Guessed && end >= piece.End {
			continue
		} else if piece.Guessed && extent.Start != end {
			piece.Start, piece.Guessed = end, false
			records, extent, err = read(s)
		}
		s.Release()
		if all, end, lines = append(all, records...), extent.End, lines+extent.Lines; err != nil {
			return all, err
		}
	}
	return all, nil
}

// checkSizes returns the input's records, once every way of cutting it has given the same.
func checkSizes(t *testing.T, in input, sizes ...int64) []record {
	t.Helper()
	want, wantErr := readAll(t, in.write(t, mapped), in.reading, mapped, 1<<30)
	for _, how := range []way{mapped, piped, spooled, packed} {
		file := in.write(t, how)
		for _, size := range sizes {
			if got, err := readAll(t, file, in.reading, how, size); !slices.Equal(got, want) || (err == nil) != (wantErr == nil) {
				t.Fatalf("%+v, %s in splits of %d:\n got %.300s, %v\nwant %.300s, %v", in.reading, how, size, fmt.Sprint(got), err, fmt.Sprint(want), wantErr)
			}
		}
	}
	return want
}

var (
	csv     = job.Reading{Format: job.CSV, Sep: ",", Header: job.Yes, Comment: "#"}
	text    = job.Reading{Format: job.Text}
	traces  = job.Reading{Format: job.Text, RecordStart: `^\d`}
	samples = []struct {
		input
		want []record
	}{
		{input{csv, "a,b\n1,\"x\n2,y\"\n\n#\"\n3\n\"\"\"\",4"}, []record{{"1,\"x\n2,y\"\n", 4, 2, false}, {"3\n", 18, 6, true}, {"\"\"\"\",4\n", 20, 7, false}}},
		{input{csv, "a,b\r\n1,5\"\r\n2,\"\r\n\""}, []record{{"1,5\"\r\n", 5, 2, false}, {"2,\"\r\n\"\r\n", 11, 3, false}}},
		{input{csv, "a,b\r1,2\r3,4\r"}, []record{{"1,2\r", 4, 2, false}, {"3,4\r", 8, 3, false}}},
		{input{csv, "a,b\n"}, nil},
		{input{text, "one\n\ntwo\r\nthree"}, []record{{"one\n", 0, 1, false}, {"\n", 4, 2, false}, {"two\r\n", 5, 3, false}, {"three\n", 10, 4, false}}},
		{input{traces, "1 a\n at\n at\n2 b\n3\n at"}, []record{{"1 a\n at\n at\n", 0, 1, false}, {"2 b\n", 12, 4, false}, {"3\n at\n", 16, 5, false}}},
		{input{job.Reading{Format: job.JSONL, SkipLines: 1}, "x\n{}\n{\n[1]\n"}, []record{{"{}\n", 2, 2, false}, {"{\n", 5, 3, true}, {"[1]\n", 7, 4, false}}},
	}
)

func TestEverySplitSizeGivesTheSameRecords(t *testing.T) {
	for _, sample := range samples {
		var sizes []int64
		for size := range len(sample.text) {
			sizes = append(sizes, int64(size+1))
		}
		if got := checkSizes(t, sample.input, sizes...); !slices.Equal(got, sample.want) {
			t.Errorf("%q: got %+v, want %+v", sample.text, got, sample.want)
		}
	}
}

// Some records are longer than a view, and their insides look like rows.
func TestLongRecordsAcrossSplits(t *testing.T) {
	r, rows := rand.New(rand.NewPCG(1, 1)), []string{"a,b\n"}
	for i := range 500 {
		decoys := r.IntN(3)
		if i%200 == 50 {
			decoys = viewSize / 3
		}
		rows = append(rows, fmt.Sprintf("%d,\"%s\"\n", i, strings.Repeat("\n7,8", decoys)))
	}
	got := checkSizes(t, input{csv, strings.Join(rows, "")}, 20_000, viewSize, 300_000)
	if !slices.EqualFunc(got, rows[1:], func(r record, row string) bool { return r.raw == row }) {
		t.Errorf("read %d records of %d", len(got), len(rows)-1)
	}
}

func TestTooLongRecordSaysWhatItNeeds(t *testing.T) {
	const length = 6 << 20
	in := input{text, "short\n" + strings.Repeat("x", length-1) + "\n"}
	for _, how := range []way{mapped, piped} {
		_, err := readAll(t, in.write(t, how), in.reading, how, 1<<30)
		if short, ok := errors.AsType[*memory.ShortError](err); !ok || short.Need != length {
			t.Errorf("%s: %v", how, err)
		}
	}
}

func FuzzSplits(f *testing.F) {
	readings := []job.Reading{csv, text, traces, {Format: job.TSV, Header: job.No}, {Format: job.JSONL}, {Format: job.Lines}}
	for i, sample := range samples {
		f.Add(sample.text, uint8(i), uint8(i))
	}
	f.Fuzz(func(t *testing.T, content string, reading, size uint8) {
		// A first byte that could start an archive or a byte order mark means something else once packed.
		checkSizes(t, input{readings[int(reading)%len(readings)], "a" + content}, int64(size)+1+int64(len(content)/16))
	})
}
