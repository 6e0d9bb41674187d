package parquet

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"mrx/internal/testkit/mrxtest"
)

func TestJobsGiveWhatTheyGiveOnCSV(t *testing.T) {
	dir := t.TempDir()
	rows, csv := trades(20000)
	mrxtest.WriteFile(t, filepath.Join(dir, "t.csv"), []byte(csv))
	put(t, dir, "t.parquet", rows, parquet.MaxRowsPerRowGroup(3000), parquet.PageBufferSize(4096))
	for _, job := range []string{
		"run",
		"run --key symbol --reduce 'count, sum(price), max(price), min(day), count(volume), median(volume), first(price)'",
		"run --key 'side, symbol' --reduce 'sum(volume), distinct(day)'",
		"run --key price --reduce count",
		`run --where 'symbol ~ "1$" and volume > 500 and side != "buy"' --key symbol --reduce count`,
		`run --where 'price == "12.50" or price > volume' --map 'id, price, half = price / 2, text(price), line()'`,
		"run --where 'id % 1000 == 0' --map 'field(2), field(-1)'",
		"run --key 'bucket(day, \"1w\")' --reduce count",
		"run --missing 7 --reduce 'count(volume), sum(volume)'",
		"run --limit 5000",
		"sort --by 'price desc, symbol'",
		"sort",
		"run --join INPUT --on id --map 'symbol, price'",
		"join --on id t.csv",
	} {
		on := func(name string) string { return strings.ReplaceAll(job+" INPUT", "INPUT", name) }
		want := output(t, dir, "", on("t.csv"))
		gives(t, dir, want, on("t.parquet"))
		gives(t, dir, want, on("t.parquet")+" --split-size 20K --memory 32M")
	}
}

func TestCodecsAndPageVersions(t *testing.T) {
	dir := t.TempDir()
	rows, csv := trades(3000)
	for _, codec := range []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Zstd, &parquet.Brotli, &parquet.Lz4Raw} {
		for version := 1; version <= 2; version++ {
			name := fmt.Sprintf("%v.v%d", codec, version)
			put(t, dir, name, rows, parquet.Compression(codec), parquet.DataPageVersion(version), parquet.PageBufferSize(2048))
			gives(t, dir, csv, "run "+name)
		}
	}
}

func TestWaysToReachAFile(t *testing.T) {
	dir := t.TempDir()
	rows, csv := trades(60000)
	file := encoded(t, rows, parquet.MaxRowsPerRowGroup(7000))
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(file)
	mrxtest.Must(t, err)
	mrxtest.Must(t, w.Close())
	mrxtest.WriteFile(t, filepath.Join(dir, "t"), file)
	mrxtest.WriteFile(t, filepath.Join(dir, "t.gz"), packed.Bytes())
	for _, flags := range []string{"", "--format parquet --memory 32M", "--local-peers 2"} {
		command := "run --split-size 200K " + flags
		gives(t, dir, csv, command+" t")
		gives(t, dir, csv, command+" t.gz")
		mrxtest.SameText(t, "output from a pipe with "+flags, output(t, dir, string(file), command), csv)
	}
	refuses(t, dir, "a Parquet file", "index -o idx t")
	refuses(t, dir, "a Parquet file", "streaming -input t -output out -mapper cat")
	refuses(t, dir, "a Parquet file", "run --format csv t")
}

func TestOneRowGroupIsSharedAmongTasks(t *testing.T) {
	type row struct {
		N    int64   `parquet:"n"`
		List []int32 `parquet:"list,list"`
	}
	dir, rows := t.TempDir(), make([]row, 300000)
	var want strings.Builder
	for i := range rows {
		rows[i] = row{int64(i), []int32{int32(i), 1, 2}[:1+i%3]}
		fmt.Fprintf(&want, "%d,%[1]d\n", i)
	}
	put(t, dir, "a", rows)
	gives(t, dir, want.String(), "run --bare --map 'n, list[0]' --split-size 300K --memory 32M a")
	refuses(t, dir, "row 250001 of a: ", `run --where 'n >= 250000' --reduce 'sum(list)' --split-size 300K a`)
}

func TestTypes(t *testing.T) {
	type request struct {
		Ms   int32    `parquet:"ms"`
		Tags []string `parquet:"tags,list"`
	}
	type row struct {
		Big    uint64           `parquet:"big"`
		Single float32          `parquet:"single,split"`
		Double float64          `parquet:"double"`
		Exact  int64            `parquet:"exact,decimal(3:18)"`
		At     time.Time        `parquet:"at,timestamp(microsecond)"`
		ID     [16]byte         `parquet:"id,uuid"`
		OK     bool             `parquet:"ok"`
		Text   *string          `parquet:"text,optional"`
		Req    *request         `parquet:"req,optional"`
		Counts map[int32]string `parquet:"counts"`
	}
	dir := t.TempDir()
	put(t, dir, "a", []row{
		{math.MaxUint64, 0.1, 1e-7, -1500, time.Unix(1709251200, 5e8), [16]byte{0: 0xab, 15: 1}, true, new("007"), &request{12, []string{"a", `"`}}, map[int32]string{1: "x"}},
		{Single: float32(math.Inf(-1)), Double: math.NaN(), At: time.Unix(-1, 0)},
	})
	gives(t, dir, `{"big":18446744073709551615,"single":0.1,"double":0.0000001,"exact":-1.500,"at":"2024-03-01T00:00:00.5Z",`+
		`"id":"ab000000-0000-0000-0000-000000000001","ok":true,"text":"007","req":{"ms":12,"tags":["a","\""]},"counts":{"1":"x"}}`+"\n"+
		`{"big":0,"single":"-Inf","double":null,"exact":0.000,"at":"1969-12-31T23:59:59Z",`+
		`"id":"00000000-0000-0000-0000-000000000000","ok":false,"text":null,"req":null,"counts":{}}`+"\n", "run --to jsonl a")
	gives(t, dir, "12,a,2024-03-01T09:00:00.5+09:00,0\n", "run --bare --zone Asia/Tokyo --where ok --map 'req.ms, req.tags[0], at, offset()' a")
	gives(t, dir, `{"text":null,"count":1}`+"\n", `run --to jsonl --where 'not ok' --key text --reduce count a`)
	refuses(t, dir, `did you mean "single"`, "run --map singel a")
	refuses(t, dir, "req.sm", "run --map req.sm a")
}

func TestFilesBindByName(t *testing.T) {
	type first struct {
		N    int32 `parquet:"n"`
		Code int32 `parquet:"code"`
	}
	type second struct {
		Code  string `parquet:"code"`
		N     int64  `parquet:"n,decimal(1:18)"`
		Extra bool   `parquet:"extra"`
	}
	dir := t.TempDir()
	put(t, dir, "d/1.parquet", []first{{1, 501}})
	put(t, dir, "d/2.parquet", []second{{"00501", 25, true}})
	mrxtest.WriteFile(t, filepath.Join(dir, "d/3.parquet"), nil)
	mrxtest.WriteFile(t, filepath.Join(dir, "c.csv"), []byte("code,n\nx,4\n"))
	gives(t, dir, "n,code\n1.0,501\n2.5,00501\n", "run --map 'n, code' d")
	gives(t, dir, "n,code,extra\n1.0,501,\n2.5,00501,true\n", "run --union d")
	gives(t, dir, "7.5\n", "run --bare --reduce 'sum(n)' d c.csv")
	gives(t, dir, "7.5\n", "run --bare --reduce 'sum(n)' c.csv d")
	refuses(t, dir, `d/2.parquet: the column "extra" is not in the first input; --union`, "run d")
}

func TestOnlyWhatIsNeededIsRead(t *testing.T) {
	dir := t.TempDir()
	rows, csv := trades(56000)
	file := encoded(t, rows, parquet.MaxRowsPerRowGroup(2000))
	mrxtest.WriteFile(t, filepath.Join(dir, "t.parquet"), file)
	mrxtest.WriteFile(t, filepath.Join(dir, "t.csv"), []byte(csv))
	for where, skips := range map[string]bool{
		"id > 55000": true, "2000 >= id": true, "id == 1999 or id == 2000": true, "id in (5, 55555)": true, "id < 0": true, "price > 100": true,
		`day == "1970-01-07" and volume > 3`: true, `day < "1970-01-02T00:00:01"`: true, `note >= "n0055999"`: true, `note == "n0002000"`: true,
		"id != 5": false, "not (id > 5)": false, "id < 5 or volume > 990": false, `note < "n1"`: false,
	} {
		job := fmt.Sprintf("run --where '%s' --reduce 'count, max(text(note))' --stats s.json ", where)
		gives(t, dir, output(t, dir, "", job+"t.csv"), job+"t.parquet")
		if read := bytesRead(t, dir); skips != (read < len(file)/6) {
			t.Errorf("--where %s read %d of %d bytes", where, read, len(file))
		}
	}
	gives(t, dir, "2\n", "run --bare --reduce 'distinct(side)' --stats s.json t.parquet")
	if read := bytesRead(t, dir); read > len(file)/10 {
		t.Errorf("one narrow column took %d of %d bytes", read, len(file))
	}
}

func TestBadRecordsAreKeptAsCSV(t *testing.T) {
	type row struct {
		ID int32  `parquet:"id"`
		X  string `parquet:"x,dict"`
	}
	dir := t.TempDir()
	put(t, dir, "a", []row{{1, "5"}, {2, "a,b"}, {3, "5"}, {4, "a,b"}})
	gives(t, dir, "2\n", "run --bare --where 'x > 1' --reduce count --skip-bad 2 --rejects bad a")
	mrxtest.SameText(t, "rejects", mrxtest.ReadFile(t, filepath.Join(dir, "bad")), "2,\"a,b\"\n4,\"a,b\"\n")
}

func TestBadFilesAreNamed(t *testing.T) {
	type row struct {
		N   int64  `parquet:"n"`
		Doc []byte `parquet:"doc"`
	}
	dir := t.TempDir()
	schema := parquet.NewSchema("", parquet.Group{"n": parquet.Int(64), "doc": parquet.BSON()})
	file := encoded(t, []row{{0x0807060504030201, []byte("x")}}, schema)
	for name, bad := range map[string]struct {
		content []byte
		want    string
	}{
		"cut":         {file[:len(file)-9], "cut: the Parquet file has no footer"},
		"flipped":     {bytes.ReplaceAll(file, []byte{1, 2, 3, 4}, []byte{1, 2, 3, 5}), `flipped: column "n": the Parquet file is damaged: a page fails its checksum`},
		"secret":      {bytes.ReplaceAll(file, []byte("PAR1"), []byte("PARE")), "secret: it is encrypted"},
		"csv.parquet": {[]byte("n\n1\n"), "csv.parquet: it does not start as a Parquet file does"},
	} {
		mrxtest.WriteFile(t, filepath.Join(dir, name), bad.content)
		refuses(t, dir, bad.want, "run --reduce 'sum(n)' "+name)
	}
	mrxtest.WriteFile(t, filepath.Join(dir, "good"), file)
	gives(t, dir, "578437695752307201\n", "run --bare --reduce 'sum(n)' good")
	refuses(t, dir, `good: column "doc" is of the Parquet type BSON`, "run good")
}
