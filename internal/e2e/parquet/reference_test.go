//go:build services

package parquet

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"mrx/internal/testkit/drawn"
	"mrx/internal/testkit/mrxtest"
)

const drawnSchemas = 120

// python runs a script with the interpreter that has PyArrow and DuckDB, which .ci/services names.
func python(t *testing.T, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), cmp.Or(os.Getenv("MRX_PYTHON"), "python3"), args...)
	outcome := mrxtest.RunToEnd(t, command)
	if outcome.Status != 0 {
		t.Fatalf("%s: %s", args[0], outcome.Stderr)
	}
	return outcome.Stdout
}

func TestReadsWhatPyArrowAndDuckDBWrite(t *testing.T) {
	dir := t.TempDir()
	python(t, "testdata/write.py", dir, fmt.Sprint(*drawn.FirstSeed), fmt.Sprint(drawnSchemas))
	for seed := *drawn.FirstSeed; seed < *drawn.FirstSeed+drawnSchemas; seed++ {
		for _, writer := range []string{"arrow", "duck"} {
			name := fmt.Sprintf("%d.%s.parquet", seed, writer)
			t.Run(name, func(t *testing.T) {
				want := mrxtest.ReadFile(t, filepath.Join(dir, fmt.Sprint(seed, ".jsonl")))
				gives(t, dir, want, "run --to jsonl --split-size 16K "+name)
			})
		}
	}
}
