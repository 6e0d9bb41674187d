//go:build services

package folders

import (
	"cmp"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"mrx/internal/testkit/mrxtest"
	"mrx/internal/testkit/servertest"
)

func writeTable(t *testing.T) (dir string, rows [][]string) {
	dir, rows = t.TempDir(), drawRows(rand.New(rand.NewPCG(1, 0)), 3000)
	// DuckDB spells this value as it does a missing one.
	rows = slices.DeleteFunc(rows, func(row []string) bool { return strings.HasPrefix(row[0], "__HIVE") })
	mrxtest.WriteFile(t, dir+"/in.csv", []byte(tableOf(t, rows)))
	return dir, rows
}

func TestFoldersInS3(t *testing.T)   { testInStore(t, servertest.S3, "") }
func TestFoldersInHDFS(t *testing.T) { testInStore(t, servertest.HDFS, "") }

func TestFoldersUnderHadoop(t *testing.T) {
	testInStore(t, servertest.HDFS, " --engine hadoop --hadoop-reducers 3")
}

func testInStore(t *testing.T, server servertest.Server, flags string) {
	out := servertest.Shared(t).NewDirectory(server) + "/out"
	dir, rows := writeTable(t)
	mrx(t, dir, "run --partition-by a,b --drop a,b --compress gz in.csv -o "+out+flags)
	checkReadsBack(t, dir, out+flags, rows)
	checkReadsBack(t, dir, "'"+out+"/a=*/*/part-*'", rows)
}

// duckDB runs a statement in the Python that $MRX_PYTHON names.
func duckDB(t *testing.T, dir, statement string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), cmp.Or(os.Getenv("MRX_PYTHON"), "python3"), "-c", "import duckdb, sys; duckdb.sql(sys.argv[1])", statement)
	command.Dir = dir
	if got := mrxtest.RunToEnd(t, command); got.Status != 0 {
		t.Fatal(got.Stderr)
	}
}

func TestDuckDBReadsOurFolders(t *testing.T) {
	dir, rows := writeTable(t)
	mrx(t, dir, "run --partition-by a,b --drop a,b -o out in.csv")
	duckDB(t, dir, `copy (select a, b, n, pad from read_csv('out/*/*/*.csv', hive_partitioning = true, hive_types_autocast = false) order by n) to 'back.csv'`)
	mrxtest.SameText(t, "table", mrxtest.ReadFile(t, dir+"/back.csv"), tableOf(t, rows))
}

func TestWeReadDuckDBsFolders(t *testing.T) {
	dir, rows := writeTable(t)
	for _, format := range []string{"csv", "parquet"} {
		duckDB(t, dir, `copy (from 'in.csv') to '`+format+`' (format `+format+`, partition_by (a, b))`)
		checkReadsBack(t, dir, format, rows)
	}
}
