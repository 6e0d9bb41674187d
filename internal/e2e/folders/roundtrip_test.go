package folders

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"mrx/internal/testkit/drawn"
	"mrx/internal/testkit/mrxtest"
)

var awkwardValues = []string{
	"", "a", "A", "a.b", ".", "..", "../up", "/", "_a", "a=b", "%41", "5%", "a b", "a+b", "a,b", `"`, "*", "10:30", "Köln", "東京",
	"1", "1.0", "01", "-1", "2024-03-01", "__HIVE_DEFAULT_PARTITION__",
}

// drawRows returns rows of the columns a, b, n and pad. n counts them.
func drawRows(r *rand.Rand, count int) (rows [][]string) {
	for n := range count {
		rows = append(rows, []string{drawn.Pick(r, awkwardValues...), drawn.Pick(r, "x", "y/z", ""), strconv.Itoa(n), strings.Repeat("p", 1+r.IntN(99))})
	}
	return rows
}

func tableOf(t *testing.T, rows [][]string) string {
	var text strings.Builder
	mrxtest.Must(t, csv.NewWriter(&text).WriteAll(append([][]string{{"a", "b", "n", "pad"}}, rows...)))
	return text.String()
}

// mrx runs a command line that must succeed, and returns its output.
func mrx(t *testing.T, dir, line string) string {
	t.Helper()
	args, err := shellquote.Split(line)
	mrxtest.Must(t, err)
	got := mrxtest.Run(t, dir, "", args...)
	if got.Status != 0 {
		t.Fatalf("mrx %s: %s", line, got.Stderr)
	}
	return got.Stdout
}

// checkReadsBack reads folders that hold the rows: all of them, and then those of one value.
func checkReadsBack(t *testing.T, dir, input string, rows [][]string) {
	t.Helper()
	read := "run --map 'a, b, n, pad' --to csv --order n " + input
	mrxtest.SameText(t, "table", mrx(t, dir, read), tableOf(t, rows))
	value := rows[slices.IndexFunc(rows, func(row []string) bool { return row[0] != "" && row[1] == "x" })][0]
	some := slices.DeleteFunc(slices.Clone(rows), func(row []string) bool { return row[0] != value || row[1] != "x" })
	where := shellquote.Join("--where", fmt.Sprintf(`text(a) == %q and b == "x"`, value))
	mrxtest.SameText(t, "folder", mrx(t, dir, read+" "+where), tableOf(t, some))
}

var formats = []string{
	"", "--compress gz", "--to tsv --compress zst", "--to jsonl", "--to json", "--to json --compress gz", "--to parquet",
}

func TestRowsComeBackFromTheirFolders(t *testing.T) {
	for seed := *drawn.FirstSeed; seed < *drawn.FirstSeed+14; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			dir, r := t.TempDir(), rand.New(rand.NewPCG(seed, 0))
			rows := drawRows(r, drawn.Pick(r, 100, 3000, 30_000))
			mrxtest.WriteFile(t, dir+"/in.csv", []byte(tableOf(t, rows)))
			flags := strings.Join([]string{
				drawn.Pick(r, "run", "run --drop 'a, b'", "sort --by n"), drawn.Pick(r, "--partition-by a,b", "--partition-by b,a"),
				formats[seed%uint64(len(formats))],
				drawn.Pick(r, "", "--memory 32M --split-size 100K", "--local-peers 2 --split-size 300K"),
			}, " ")
			t.Log(flags)
			mrx(t, dir, flags+" -o out in.csv")
			checkReadsBack(t, dir, "out "+drawn.Pick(r, "", "--local-peers 2"), rows)

			// Each pair of values has one file, which keeps the input's order.
			pairs := mrx(t, dir, "run --key 'text(a), b' --reduce 'list(n)' --bare then --map '$3' --order 'text($3)' in.csv")
			files := mrx(t, dir, "run --key 'file()' --reduce 'list(num(n))' --bare --to csv then --map '$2' --order 'text($2)' out")
			mrxtest.SameText(t, "rows of each file", files, pairs)
		})
	}
}

func TestThousandsOfFoldersTakeFewDescriptors(t *testing.T) {
	dir := t.TempDir()
	mrxtest.WriteFile(t, dir+"/in.csv", []byte("k,v\n"+mrxtest.Numbered("#,x\n", "", 2000)))
	command := exec.CommandContext(t.Context(), "sh", "-c", "ulimit -n 48; exec mrx run --partition-by k --memory 32M -o out in.csv")
	command.Dir = dir
	if got := mrxtest.RunToEnd(t, command); got.Status != 0 {
		t.Fatal(got.Stderr)
	}
	if files, _ := filepath.Glob(dir + "/out/k=*/part-00000.csv"); len(files) != 2000 {
		t.Errorf("there are %d files", len(files))
	}
}
