//go:build services

package parquet

import (
	"fmt"
	"path/filepath"
	"testing"

	"mrx/internal/testkit/drawn"
	"mrx/internal/testkit/mrxtest"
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
