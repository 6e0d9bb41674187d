//go:build services

package parquet

import (
	"fmt"
	"path/filepath"
	"testing"

	"mrx/internal/testkit/drawn"
	"mrx/internal/testkit/mrxtest"
	"mrx/internal/testkit/servertest"
)

// Parquet is written again from the references' own files, and from their JSON Lines, whose types mrx chooses.
func TestPyArrowAndDuckDBReadWhatIsWritten(t *testing.T) {
	dir, first := t.TempDir(), *drawn.FirstSeed
	python(t, "testdata/write.py", dir, fmt.Sprint(first), fmt.Sprint(drawnSchemas))
	for seed := first; seed < first+drawnSchemas; seed++ {
		job := []string{"run --split-size 4K", "run --order 'offset()'", "run --local-peers 2"}[seed%3]
		for _, writer := range []string{"arrow", "duck"} {
			output(t, dir, "", fmt.Sprintf("%s -o %d.%s.mrx.parquet %[2]d.%[3]s.parquet", job, seed, writer))
		}
		if mrxtest.ReadFile(t, filepath.Join(dir, fmt.Sprint(seed, ".jsonl"))) != "" {
			output(t, dir, "", fmt.Sprintf("%s -o %d.json.mrx.parquet %[2]d.jsonl", job, seed))
		}
	}
	python(t, "testdata/compare.py", dir)
}

// Values of one width are compressed without the zstd library.
func TestReferencesReadValuesOfEveryWidth(t *testing.T) {
	dir := t.TempDir()
	python(t, "testdata/widths.py", dir)
	output(t, dir, "", "run -o widths.arrow.mrx.parquet widths.arrow.parquet")
	python(t, "testdata/compare.py", dir)
}

func TestParquetIsWrittenToStoresAndUnderHadoop(t *testing.T) {
	servers, dir := servertest.Shared(t), t.TempDir()
	_, csv := trades(100_000)
	csv += "100000,S1,buy,1970-01-28,1.00,many,n\n" // which only the last task sees
	mrxtest.WriteFile(t, filepath.Join(dir, "t.csv"), []byte(csv))
	for _, store := range []string{servers.NewDirectory(servertest.S3), servers.NewDirectory(servertest.HDFS)} {
		output(t, dir, "", "run -o "+store+"/t.parquet t.csv")
		gives(t, dir, csv, "run "+store+"/t.parquet")
		output(t, dir, "", "run --partition-by side --to parquet -o "+store+"/folders t.csv")
		gives(t, dir, csv, "sort --by id "+store+"/folders")
	}
	parts := servers.NewDirectory(servertest.HDFS) + "/parts"
	output(t, dir, "", "sort --by id --engine hadoop --split-size 2M --parts 3 --to parquet -o "+parts+" t.csv")
	gives(t, dir, csv, "run "+parts)
	gives(t, dir, `{"volume":"1"}`+"\n", "run --where 'id == 1' --map volume --to jsonl "+parts+"/part-00000.parquet")
}
