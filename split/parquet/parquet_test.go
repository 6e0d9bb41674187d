package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/format"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

type sampleRow struct {
	N     int64             `parquet:"n,delta"`
	Word  *string           `parquet:"word,optional,dict"`
	Text  string            `parquet:"text,delta"`
	X     float64           `parquet:"x,split"`
	OK    bool              `parquet:"ok"`
	Exact [9]byte           `parquet:"exact,decimal(2:20)"`
	Day   int32             `parquet:"day,date"`
	Lists [][]int32         `parquet:"lists,list"`
	Map   map[string]*int32 `parquet:"map"`
}

func sampleFile(t testing.TB, rows int, options ...pq.WriterOption) []byte {
	all := make([]sampleRow, rows)
	for i := range all {
		all[i] = sampleRow{N: int64(i * i), Text: strings.Repeat("ab", i%5), X: float64(i) / 3, OK: i%3 == 0, Day: int32(i)}
		if all[i].Exact[i%9] = byte(i * 37); i%4 > 0 {
			all[i].Word, all[i].Lists, all[i].Map = new(strconv.Itoa(i%3)), [][]int32{{1, 2}, {}, {3}}[:i%4], map[string]*int32{"k": nil}
		}
	}
	var file bytes.Buffer
	if err := pq.Write(&file, all, options...); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// readLines returns the first rows of the stretch of a file that starts at start, as CSV.
func readLines(data []byte, start, end int64, limit memory.Size) (lines []string, err error) {
	f, err := Open(bytes.NewReader(data), int64(len(data)), limit)
	if err != nil {
		return nil, err
	}
	r, err := f.NewReader(Request{
		Fields: []column.Field{{Kind: column.Line}}, First: f.Layout(), Rows: 100, Longest: 1 << 12, Start: start, End: end,
	})
	if err != nil {
		return nil, err
	}
	var b column.Batch
	for err == nil && len(lines) < 2000 {
		if err = r.Next(&b); err == nil {
			for _, c := range r.cursors {
				c.bounds()
			}
			for _, line := range b.Columns[0].Text {
				lines = append(lines, strings.Clone(line))
			}
		}
	}
	if err == io.EOF {
		err = nil
	}
	return lines, err
}

// withoutChecksums lets damage to a page reach its decoder. It sets each checksum to
// zero in as many bytes as it had.
func withoutChecksums(data []byte) []byte {
	const checksum = 4
	for at := len(magic); ; {
		size, ok := thriftSize(data[at:], thriftStruct, 0)
		header := thriftValue{thriftStruct, data[at:]}
		if !ok || at+size > len(data) || header.field(checksum).typ != thriftI32 {
			return data
		}
		sum := header.field(checksum).data
		for i := range sum {
			sum[i] &= 0x80
		}
		at += size + int(header.field(3).int())
	}
}

func damageSeeds(t testing.TB) (files [][]byte) {
	for i, codec := range []compress.Codec{&pq.Uncompressed, &pq.Uncompressed, &pq.Snappy, &pq.Zstd, &pq.Gzip, &pq.Brotli, &pq.Lz4Raw} {
		files = append(files, withoutChecksums(sampleFile(t, 40, pq.Compression(codec), pq.DataPageVersion(1+i%2))))
	}
	return files
}

func FuzzRead(f *testing.F) {
	for _, file := range damageSeeds(f) {
		f.Add(file)
	}
	f.Fuzz(func(_ *testing.T, data []byte) {
		_, _ = readLines(data, 0, int64(len(data)), 4*memory.MiB)
		_, _ = readLines(data, int64(len(data)/3), int64(len(data)), 4*memory.MiB)
	})
}

func TestDamageIsAnErrorAndNoPanic(t *testing.T) {
	r, refused := rand.New(rand.NewPCG(1, 2)), 0
	for _, file := range damageSeeds(t) {
		if lines, err := readLines(file, 0, int64(len(file)), 4*memory.MiB); len(lines) != 40 {
			t.Fatalf("the sound file gives %d rows, and %v", len(lines), err)
		}
		for range 600 {
			data := slices.Clone(file)
			data[r.IntN(len(data))] = byte(r.Uint32())
			if _, err := readLines(data, 0, int64(len(data)), 4*memory.MiB); err != nil {
				refused++
			}
		}
	}
	if refused < 500 {
		t.Errorf("only %d damaged files were refused", refused)
	}
}

func TestStretchesThatMeetGiveEachRowOnce(t *testing.T) {
	file := sampleFile(t, 500, pq.MaxRowsPerRowGroup(37))
	size := int64(len(file))
	want, _ := readLines(file, 0, size, 4*memory.MiB)
	for _, step := range []int64{301, size / 7, size - 1} {
		var got []string
		for start := int64(0); start < size; start += step {
			lines, err := readLines(file, start, min(start+step, size), 4*memory.MiB)
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, lines...)
		}
		if len(got) != 500 || !slices.Equal(got, want) {
			t.Errorf("stretches of %d bytes give %d rows, or not those of the whole", step, len(got))
		}
	}
}

func TestMemoryFollowsThePage(t *testing.T) {
	type row struct{ Text string }
	rows := slices.Repeat([]row{{strings.Repeat("x", 2000)}}, 2000)
	for pageSize, fits := range map[int]bool{64 << 10: true, 8 << 20: false} {
		var file bytes.Buffer
		if err := pq.Write(&file, rows, pq.PageBufferSize(pageSize), pq.Compression(&pq.Zstd)); err != nil {
			t.Fatal(err)
		}
		_, err := readLines(file.Bytes(), 0, int64(file.Len()), memory.MiB)
		if _, short := errors.AsType[*memory.ShortError](err); fits && err != nil || !fits && !short {
			t.Errorf("pages of %d bytes in 1M: %v", pageSize, err)
		}
	}
}

func TestLargeDictionariesStayInTheirPages(t *testing.T) {
	type row struct {
		N    *int32  `parquet:"n,optional,dict"`
		Word *string `parquet:"word,optional,dict"`
	}
	rows, want := make([]row, 60000), make([]string, 60000)
	for i := range rows {
		if want[i] = ","; i%7 > 0 {
			rows[i], want[i] = row{new(int32(-i)), new(strconv.Itoa(i))}, strconv.Itoa(-i)+","+strconv.Itoa(i)
		}
	}
	var file bytes.Buffer
	if err := pq.Write(&file, rows); err != nil {
		t.Fatal(err)
	}
	// Decoded, the entries alone would take more.
	got, err := readLines(file.Bytes(), 0, int64(file.Len()), 2*memory.MiB)
	if err != nil || len(got) < 2000 || !slices.Equal(got, want[:len(got)]) {
		t.Errorf("got %d rows, or wrong ones, and %v", len(got), err)
	}
}

func TestFloatsAreTheirShortestDecimals(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	var decoder floats
	for range 200000 {
		x, bits := math.Round(r.NormFloat64()*math.Pow10(r.IntN(18)))/math.Pow10(r.IntN(10)), 32<<r.IntN(2)
		data := binary.LittleEndian.AppendUint64(nil, math.Float64bits(x))
		if bits == 32 {
			data = binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(x)))
		}
		var got [1]decimal.Num
		decoder.decode(got[:], data, bits)
		if want := strconv.FormatFloat(x, 'f', -1, bits); got[0].String() != want && x != 0 {
			t.Fatalf("a float of %d bits is %s, want %s", bits, got[0], want)
		}
	}
	for half, want := range map[uint16]float64{0x2e66: 0.1, 0x7bff: 65500, 0x0001: 6e-8, 0xc000: -2} {
		if got := shortestHalf(half); got != want {
			t.Errorf("the half %#x is %v, want %v", half, got, want)
		}
	}
}

func TestDoubtfulStatisticsBoundNothing(t *testing.T) {
	double := func(x float64) []byte { return binary.LittleEndian.AppendUint64(nil, math.Float64bits(x)) }
	one, two := []byte{1, 0, 0, 0}, []byte{2, 0, 0, 0}
	integer := node{physical: format.Int32, width: 4, typ: job.ColumnType{Kind: job.KindInteger}}
	unsigned := node{physical: format.Int32, width: 4, typ: job.ColumnType{Kind: job.KindInteger, Unsigned: true}}
	float := node{physical: format.Double, width: 8, typ: job.ColumnType{Kind: job.KindFloat, Bits: 64}}
	exact := node{physical: format.FixedLenByteArray, width: 4, typ: job.ColumnType{Kind: job.KindDecimal}}
	text := node{physical: format.ByteArray, typ: job.ColumnType{Kind: job.KindString}}
	for name, c := range map[string]struct {
		leaf       node
		statistics format.Statistics
		writer     string
		trusted    bool
	}{
		"integers":           {integer, format.Statistics{MinValue: one, MaxValue: two}, "", true},
		"old integers":       {integer, format.Statistics{Min: one, Max: two}, "", true},
		"reversed":           {integer, format.Statistics{MinValue: two, MaxValue: one}, "", false},
		"cut short":          {integer, format.Statistics{MinValue: one[:2], MaxValue: two[:2]}, "", false},
		"old unsigned":       {unsigned, format.Statistics{Min: one, Max: two}, "", false},
		"old text":           {text, format.Statistics{Min: one, Max: two}, "", false},
		"NaN":                {float, format.Statistics{MinValue: double(1), MaxValue: double(math.NaN())}, "", false},
		"Arrow's decimals":   {exact, format.Statistics{MinValue: one, MaxValue: two}, "parquet-cpp-arrow version 4.0.0", true},
		"decimals, as bytes": {exact, format.Statistics{MinValue: one, MaxValue: two}, "parquet-cpp version 1.5.1", false},
	} {
		typeDefined := thriftValue{thriftStruct, []byte{1<<4 | byte(thriftStruct), 0, 0}}
		reader := cursor{pages: pages{file: &File{leaves: 1, orders: []thriftValue{typeDefined}, createdBy: c.writer}}, values: values{leaf: &c.leaf}}
		reader.chunk.MetaData.Statistics = c.statistics
		if got := reader.bounds(); (got.Kind != column.Unbounded) != c.trusted {
			t.Errorf("%s: the bounds are %v", name, got)
		}
	}
}

func TestHadoopFramesAndOldLevels(t *testing.T) {
	page, d := make([]byte, 5), decompressor{}
	frames := []byte("\x00\x00\x00\x03\x00\x00\x00\x04\x30abc\x00\x00\x00\x02\x00\x00\x00\x03\x20de")
	if err := d.unpack(format.Lz4, page, frames); err != nil || string(page) != "abcde" {
		t.Errorf("Hadoop's LZ4 gives %q, and %v", page, err)
	}
	// The example of the format's Encodings.md.
	var levels hybrid
	got := make([]uint32, 8)
	levels.start(appendAsRuns(nil, []byte{0b00000101, 0b00111001, 0b01110111}, 8, 3), 3)
	if err := levels.read(got); err != nil || !slices.Equal(got, []uint32{0, 1, 2, 3, 4, 5, 6, 7}) {
		t.Errorf("bit-packed levels give %v, and %v", got, err)
	}
}
