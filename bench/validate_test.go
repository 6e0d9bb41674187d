package bench

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mrx/internal/storage"
)

func sorted(data []byte) []byte {
	return slices.Concat(slices.SortedFunc(slices.Chunk(data, RecordSize), bytes.Compare)...)
}

func summarise(data []byte) (s Summary) {
	s.Add(data)
	return s
}

func TestReportsAreValsorts(t *testing.T) {
	data := records(Generator{}, 0, 1000)
	for _, c := range []struct {
		data []byte
		want string
	}{
		{data, "First unordered record is record 2\nRecords: 1000\nChecksum: 1ea6370b955\nERROR - there are 483 unordered records\n"},
		{sorted(data), "Records: 1000\nChecksum: 1ea6370b955\nDuplicate keys: 0\nSUCCESS - all records are in order\n"},
		{bytes.Repeat(data[:RecordSize], 3), "Records: 3\nChecksum: 1dbf0bae0\nDuplicate keys: 2\nSUCCESS - all records are in order\n"},
		{nil, "Records: 0\nChecksum: 0\nDuplicate keys: 0\nSUCCESS - all records are in order\n"},
	} {
		if s := summarise(c.data); s.Report() != c.want {
			t.Errorf("got\n%swant\n%s", s.Report(), c.want)
		}
	}
}

func TestSummariesJoinAtAnyCut(t *testing.T) {
	some := sorted(records(Generator{}, 0, 5))
	data := slices.Concat(some, some[4*RecordSize:], some, some)
	want := summarise(data)
	if want.Duplicates != 1 || want.Unordered != 2 || want.FirstUnordered != 6 {
		t.Fatalf("got %+v", want)
	}
	for cut := 0; cut <= len(data); cut += RecordSize {
		got := summarise(data[:cut])
		if got.Join(summarise(data[cut:])); got != want {
			t.Errorf("cut at %d: got %+v, want %+v", cut, got, want)
		}
	}
}

func TestChecksumCarries(t *testing.T) {
	sum := Checksum{Low: math.MaxUint64}
	if sum.Join(Checksum{Low: 3}); sum.String() != "10000000000000002" {
		t.Errorf("got %s", sum)
	}
}

func listed(t *testing.T, parts ...[]byte) []storage.File {
	t.Helper()
	dir := t.TempDir()
	for i, part := range parts {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint("part-", i)), part, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	files, err := storage.List([]string{dir}, "", func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}

func TestValidateReadsPartsArchivesAndStreams(t *testing.T) {
	data := records(Generator{}, 0, 3*chunkRecords)
	files := listed(t, nil, data[:700], gzipped(data[700:2000]), data[2000:2500], nil, data[2500:])
	files[3].Stream = true
	for _, c := range []struct{ threads, room int }{{1, 1 << 20}, {2, 4 << 20}, {9, 1 << 30}} {
		if got, err := Validate(t.Context(), slices.Values(files), c.threads, c.room); err != nil || got != summarise(data) {
			t.Errorf("%+v: got %+v, %v", c, got, err)
		}
	}
}

func TestValidateNamesABadFile(t *testing.T) {
	data := records(Generator{}, 0, 3)
	packed := gzipped(data)
	for _, bad := range [][]byte{data[:250], gzipped(data[:250]), packed[:len(packed)-4]} {
		if _, err := Validate(t.Context(), slices.Values(listed(t, data, bad)), 2, 1<<20); err == nil || !strings.Contains(err.Error(), "part-1: ") {
			t.Errorf("got %v", err)
		}
	}
}

func BenchmarkSummary(b *testing.B) {
	data := sorted(records(Generator{}, 0, chunkRecords))
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		summarise(data)
	}
}
