package input

import (
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// spanningRecords returns the same few megabytes of records, which span lines, as CSV and as a JSON array, and the sum of their n.
func spanningRecords() (csv, json string, sum int) {
	r := rand.New(rand.NewPCG(1, 1))
	var table, array strings.Builder
	table.WriteString("n,note\n")
	for n := range 40_000 {
		lines := r.IntN(4)
		if n == 20_000 {
			lines = 150_000 // longer than the steps in which a stream is cut
		}
		noise := r.Uint64()
		fmt.Fprintf(&table, "%d,\"%x%s\"\n", n, noise, strings.Repeat("\n7,x", lines))
		fmt.Fprintf(&array, ",\n{\"n\": %d,\n\"note\": [\"%x\"%s]}", n, noise, strings.Repeat(",\n{}", lines))
		sum += n
	}
	return table.String(), "[" + array.String()[1:] + "]\n", sum
}

func TestLargeArchivesOnAnyNumberOfThreads(t *testing.T) {
	csv, json, sum := spanningRecords()
	fastGzip := func(w io.Writer) *gzip.Writer {
		z, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
		return z
	}
	newZstd := func(w io.Writer) *zstd.Encoder {
		z, _ := zstd.NewWriter(w)
		return z
	}
	files := map[string]string{"a.csv.gz": packedBy(t, fastGzip, csv), "a.csv.zst": packedBy(t, newZstd, csv), "a.json.gz": packedBy(t, fastGzip, json)}
	files["cut.csv.gz"], files["cut.csv.zst"] = files["a.csv.gz"][:len(files["a.csv.gz"])-9], files["a.csv.zst"][:len(files["a.csv.zst"])-9]
	d := newInputDir(t, files)
	for _, threads := range []int{1, 2, 16} {
		run := fmt.Sprintf("run --memory 4G --threads %d --bare --to tsv --reduce 'sum(n)' ", threads)
		once := fmt.Sprintln(sum)
		for _, name := range []string{"a.csv.gz", "a.csv.zst", "a.json.gz"} {
			d.gives("", run+name, once)
		}
		d.gives(csv, run+"--format csv", once)
		d.gives(files["a.csv.zst"], run+"--format csv", once)
		d.gives("", run+"a.csv.gz a.csv.zst a.csv.gz", fmt.Sprintln(3*sum))
		d.refuses("", run+"a.csv.zst cut.csv.gz", "cut.csv.gz: cannot read it as gzip: the archive is cut short")
		d.refuses("", run+"a.csv.gz cut.csv.zst", "cut.csv.zst: cannot read it as zstd: the archive is cut short")
		d.gives("", fmt.Sprintf("run --threads %d --bare --map n --limit 2 a.csv.gz a.csv.zst", threads), "0\n1\n")
	}
}
