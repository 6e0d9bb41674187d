//go:build services

package hadoop

import (
	"path/filepath"
	"testing"

	"mrx/internal/testkit/mrxtest"
)

func TestHadoopEngineReadsAnIndex(t *testing.T) {
	useLocalRunner(t)
	dir := t.TempDir()
	mrxtest.WriteFile(t, filepath.Join(dir, "a.csv"), []byte("kind,ms\nslow,900\nfast,5\nslow,50\n"))
	mrxtest.WriteFile(t, filepath.Join(dir, "b.csv"), []byte("ms,kind\n700,slow\n"))
	mrxtest.WriteFile(t, filepath.Join(dir, "c.csv"), []byte("ms,kind\n1,fast\n"))
	mrxtest.Run(t, dir, "", "index", "-o", "idx", "a.csv", "b.csv", "c.csv")
	got := mrxtest.Run(t, dir, "", "run", "--search", "slow", "--key", "file()", "--reduce", "sum(ms)", "--bare", "--engine", "hadoop", "idx")
	mrxtest.SameText(t, got.Stderr, got.Stdout, "a.csv,950\nb.csv,700\n")
}
