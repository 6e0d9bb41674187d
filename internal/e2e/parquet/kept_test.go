package parquet

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"mrx/internal/testkit/mrxtest"
)

type reading struct {
	Site  string  `parquet:"site"`
	At    int64   `parquet:"at,timestamp(microsecond:local)"`
	Level float64 `parquet:"level"`
	Cost  int32   `parquet:"cost,decimal(2:9)"`
	Req   struct {
		Ms int64 `parquet:"ms"`
	} `parquet:"req"`
}

var readings = []reading{{Site: "007", At: 1e15, Level: 0.25, Cost: 150}, {Site: "007", At: 2e15, Level: 3, Cost: 100}}

func TestAFileWithoutRowsHasNoSayInTypes(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, "in.parquet", readings)
	// mrx itself makes integers of columns in which it saw no value.
	mrxtest.WriteFile(t, filepath.Join(dir, "none.csv"), []byte("site,at,level,cost,req\n"))
	output(t, dir, "", "run --header -o none.parquet none.csv")
	types, rows := typesOf(t, dir, "in.parquet"), output(t, dir, "", "run in.parquet")
	types[4] = "INT64" // which needs no annotation
	for _, inputs := range []string{"none.parquet in.parquet", "in.parquet none.parquet", "--union none.parquet none.parquet in.parquet none.parquet"} {
		output(t, dir, "", "run -o out.parquet "+inputs)
		gives(t, dir, rows, "run out.parquet")
		if got := typesOf(t, dir, "out.parquet"); !slices.Equal(got, types) {
			t.Errorf("%s gives the types %q, want %q", inputs, got, types)
		}
		gives(t, dir, "ms,cost\n0,2.5\n", "run --local-peers 2 --reduce 'ms = max(req.ms), cost = sum(cost)' "+inputs)
	}
	refuses(t, dir, "nosuch", "run --map nosuch none.parquet")
}

func TestSelectedValuesKeepTheirTypes(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, "in.parquet", readings)
	want := typesOf(t, dir, "in.parquet")[:4]
	for _, reducer := range []string{"min(%s)", "max(%s)", "first(%s)", "last(%s)", "mode(%s)", "argmax(%s, level)"} {
		reduce := fmt.Sprintf(reducer+", "+reducer+", "+reducer, "at", "level", "cost")
		output(t, dir, "", "run --key site --reduce '"+reduce+"' -o out.parquet in.parquet")
		if got := typesOf(t, dir, "out.parquet"); !slices.Equal(got, want) {
			t.Errorf("%s gives the types %q, want %q", reduce, got, want)
		}
	}
	// A sum may outgrow its column's type.
	output(t, dir, "", "run --reduce 'sum(cost), count' -o out.parquet in.parquet")
	if got := typesOf(t, dir, "out.parquet")[0]; got == want[3] {
		t.Errorf("a sum has the type %s of its column", got)
	}
}

func TestIntegersAndDecimalsComeBack(t *testing.T) {
	type row struct {
		Few   *int32 `parquet:"few,optional"`
		Many  *int64 `parquet:"many,optional"`
		Cost  int32  `parquet:"cost,optional,decimal(2:9)"`
		Total int64  `parquet:"total,decimal(3:18)"`
	}
	random, rows := rand.New(rand.NewPCG(1, 2)), make([]row, 40_000)
	for i := range rows {
		if i%7 != 0 {
			rows[i] = row{new(random.Int32N(9) - 4), new(int64(random.Uint64())), random.Int32N(2e8) - 1e8, random.Int64N(1e18) - 5e17}
		}
	}
	rows[1].Many, rows[2].Many = new(int64(math.MinInt64)), new(int64(math.MaxInt64))
	dir := t.TempDir()
	put(t, dir, "in.parquet", rows)
	for _, job := range []string{"run", "sort --by 'few desc, many'", "sort --by 'cost, total' --memory 32M"} {
		output(t, dir, "", job+" -o out.parquet in.parquet")
		gives(t, dir, output(t, dir, "", job+" in.parquet"), "run out.parquet")
		// The bounds of a sorted column come from its ends, and decide whether a row group is read.
		for _, where := range []string{"few == -4", "few == 4", "cost < -999000", "cost > 999000"} {
			count := "run --reduce count --where '" + where + "' "
			gives(t, dir, output(t, dir, "", count+"in.parquet"), count+"out.parquet")
		}
	}
}
