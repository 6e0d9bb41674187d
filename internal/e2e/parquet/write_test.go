package parquet

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"mrx/internal/testkit/drawn"
	"mrx/internal/testkit/mrxtest"
)

func footerOf(t *testing.T, dir, name string) *format.FileMetaData {
	t.Helper()
	content := mrxtest.ReadFile(t, filepath.Join(dir, name))
	file, err := parquet.OpenFile(strings.NewReader(content), int64(len(content)))
	mrxtest.Must(t, err)
	return file.Metadata()
}

// typesOf names the type of each leaf of a file.
func typesOf(t *testing.T, dir, name string) (types []string) {
	t.Helper()
	for _, e := range footerOf(t, dir, name).Schema {
		switch {
		case !e.Type.Valid:
		case e.LogicalType.Value == nil:
			types = append(types, e.Type.V.String())
		default:
			types = append(types, e.LogicalType.Value.String())
		}
	}
	return types
}

const (
	localMicros = "TIMESTAMP(isAdjustedToUTC=false,unit=MICROS)"
	utcMicros   = "TIMESTAMP(isAdjustedToUTC=true,unit=MICROS)"
)

// typings has the cells of a column, its type, and the JSON that each cell comes back as. Those
// of a string come back as they were.
var typings = []struct{ cells, typ, json string }{
	{"1|-20|NA|", "INT64", "1|-20|null|null"},
	{"0|-0|+5| 7|(900)|1,234,567", "INT64", "0|0|5|7|-900|1234567"},
	{"9223372036854775807|-9223372036854775808", "INT64", "9223372036854775807|-9223372036854775808"},
	{"1|9223372036854775808", "DECIMAL(38,0)", "1|9223372036854775808"},
	{"1.50|2.00|-0.25", "DECIMAL(18,2)", "1.50|2.00|-0.25"},
	{"7|1.5|.125|1e3|5.", "DECIMAL(18,3)", "7.000|1.500|0.125|1000.000|5.000"},
	{"-123456789012345|0.00001", "DECIMAL(38,5)", "-123456789012345.00000|0.00001"},
	{"0.5|1e40", "DOUBLE", "0.5|1" + strings.Repeat("0", 40)},
	{"1.50|-Inf", "DOUBLE", `1.5|"-Inf"`},
	{"9007199254740993|1e40", "STRING", ""},
	{"1.50|2.5|3|NA|1e3|-0|seven", "STRING", ""},
	{"1.50|2.00|x", "STRING", ""},
	{"12345678901234567890.10|x", "STRING", ""},
	{"501|00501", "STRING", ""},
	{"1.5|-01.5", "STRING", ""},
	{"5|$5", "STRING", ""},
	{"5|+4915112345678", "STRING", ""},
	{"5|7395e952759782", "STRING", ""},
	{"NA", "STRING", ""},
	{"2024-03-01|0001-01-01|2024/02/29|NA", "DATE", `"2024-03-01"|"0001-01-01"|"2024-02-29"|null`},
	{"2024-03-01|2023-02-29", "STRING", ""},
	{"2024-03-01|2024/03/02|2024-03", "STRING", ""},
	{"2024-03-01|20240301", "STRING", ""},
	{"2024-03-01|9999-12-31 23:59:59.5", localMicros, `"2024-03-01T00:00:00Z"|"9999-12-31T23:59:59.5Z"`},
	{"2024-03-01 10:00|01/Mar/2024:10:00:00 +0100", utcMicros, `"2024-03-01T10:00:00Z"|"2024-03-01T09:00:00Z"`},
	{"2024-03-01|2024-03-01T10:00:00.123456789Z", "TIMESTAMP(isAdjustedToUTC=true,unit=NANOS)", `"2024-03-01T00:00:00Z"|"2024-03-01T10:00:00.123456789Z"`},
	{"9999-12-31|2024-03-01T10:00:00.123456789Z", "STRING", ""},
	{"true|FALSE|NA", "BOOLEAN", "true|false|null"},
	{"true|False|1", "STRING", ""},
}

// Each kind of cell fills a stretch of rows, so that tasks see different ones and draft different types.
func TestTypesHoldEveryValue(t *testing.T) {
	drawn.EachSeed(t, func(t *testing.T, seed uint64) {
		r, dir := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
		rows := drawn.Pick(r, 40, 40, 500, 500, 3000, 3000, 3000, 40000)
		input, want := make([]string, rows+1), make([]string, rows)
		var types []string
		for c := range 1 + r.IntN(4) {
			typing := drawn.Pick(r, typings...)
			cells, values := strings.Split(typing.cells, "|"), strings.Split(typing.json, "|")
			order, mixed := r.Perm(len(cells)), r.IntN(3) == 0
			types, input[0] = append(types, typing.typ), input[0]+fmt.Sprint("\tc", c)
			for row := range rows {
				at := order[row*len(cells)/rows]
				if mixed {
					at = row % len(cells)
				}
				value, _ := json.Marshal(cells[at])
				if typing.json != "" {
					value = []byte(values[at])
				}
				input[row+1] += "\t" + cells[at]
				want[row] += fmt.Sprintf(`,"c%d":%s`, c, value)
			}
		}
		input[0] = "row" + input[0]
		for row := range rows {
			input[row+1], want[row] = fmt.Sprint(row, input[row+1]), fmt.Sprintf("{\"row\":%d%s}\n", row, want[row])
		}
		mrxtest.WriteFile(t, filepath.Join(dir, "in.tsv"), []byte(strings.Join(input, "\n")+"\n"))
		output(t, dir, "", fmt.Sprintf("%s --split-size %d %s --header --parts 2 --to parquet -o out in.tsv", drawn.Pick(r, "run", "run", "sort --by row"),
			rows*drawn.Pick(r, 1, 7, 99), drawn.Pick(r, "", "", "--memory 32M", "--local-peers 2")))
		gives(t, dir, strings.Join(want, ""), "run --to jsonl out")
		for _, part := range []string{"out/part-00000.parquet", "out/part-00001.parquet"} {
			if got := typesOf(t, dir, part)[1:]; !slices.Equal(got, types) {
				t.Errorf("%s has the types %q, want %q", part, got, types)
			}
		}
	})
}

func TestEachTyping(t *testing.T) {
	for _, typing := range typings {
		dir := t.TempDir()
		output(t, dir, "row\tc\n1\t"+strings.ReplaceAll(typing.cells, "|", "\n1\t")+"\n", "run --format tsv --header -o a.parquet")
		if got := typesOf(t, dir, "a.parquet")[1]; got != typing.typ {
			t.Errorf("%s is written as %s, want %s", typing.cells, got, typing.typ)
		}
	}
}

type visit struct {
	ID   int32            `parquet:"id"`
	Code string           `parquet:"code"`
	Cost int32            `parquet:"cost,decimal(2:9)"`
	Load float32          `parquet:"load"`
	Raw  []byte           `parquet:"raw"`
	Tags []string         `parquet:"tags,list"`
	Hops map[string]int32 `parquet:"hops"`
	Req  *struct {
		MS uint16 `parquet:"ms"`
	} `parquet:"req"`
}

func TestColumnsKeepTheirTypes(t *testing.T) {
	dir := t.TempDir()
	visits := make([]visit, 500)
	for i := range visits {
		visits[i] = visit{ID: int32(i), Code: fmt.Sprint(i), Cost: int32(100 * i), Load: float32(i) / 3, Raw: []byte{0xff, byte(i)},
			Tags: []string{"a", "", "null"}[:i%4], Hops: map[string]int32{"x": int32(i)}}
	}
	put(t, dir, "in.parquet", visits, parquet.MaxRowsPerRowGroup(50))
	mrxtest.WriteFile(t, filepath.Join(dir, "ids.csv"), []byte("id\n"+mrxtest.Numbered("#", "\n", 600)+"\n"))
	types, rows := typesOf(t, dir, "in.parquet"), output(t, dir, "", "run in.parquet")
	types[0], types[6+1] = "INT32", "INT32" // which need no annotation
	for _, job := range []string{
		"run --split-size 1K", "sort --by id", "run --map '*' --order id", "run --key id --per-key 1", "run --join ids.csv --on id --how left",
		"run --map '*, n = row_number()' then --drop n", "run --key 'id, code, cost, load, raw, tags, hops, req' --reduce 'n = count' --drop n",
	} {
		output(t, dir, "", job+" -o out.parquet in.parquet")
		gives(t, dir, rows, "run out.parquet")
		if got := typesOf(t, dir, "out.parquet"); !slices.Equal(got, types) {
			t.Errorf("%s gives the types %q, want %q", job, got, types)
		}
	}
}

func TestOrderIsRecordedWhereItHolds(t *testing.T) {
	dir := t.TempDir()
	var text strings.Builder
	text.WriteString("name,n,mixed\n")
	for i := range 3000 {
		fmt.Fprintf(&text, "k%d,%s,%d\n", i*7%10, strings.TrimPrefix(fmt.Sprint(i*13%101), "0"), i)
	}
	mrxtest.WriteFile(t, filepath.Join(dir, "in.csv"), []byte(text.String()+"k0,1,x\n"))
	for job, want := range map[string]string{
		"run":                              "[]",
		"sort --by 'name, n desc'":         "[{0 false false} {1 true false}]",
		"sort --by 'name, mixed, n'":       "[{0 false false}]",
		"sort --by mixed":                  "[]",
		"sort --by 'text(mixed)'":          "[{2 false false}]",
		"sort --by 'n % 7, name'":          "[]",
		"run --key n --reduce count":       "[{0 false false}]",
		"run --map 'n, name' --order name": "[{1 false false}]",
	} {
		output(t, dir, "", job+" --split-size 4K -o out.parquet in.csv")
		for _, group := range footerOf(t, dir, "out.parquet").RowGroups {
			if got := fmt.Sprint(group.SortingColumns); got != want {
				t.Errorf("%s records the order %s, want %s", job, got, want)
			}
		}
	}
}

func TestWrittenStatisticsSkipRowGroups(t *testing.T) {
	dir := t.TempDir()
	_, csv := trades(200_000)
	output(t, dir, csv, "run --format csv --memory 32M -o a.parquet")
	gives(t, dir, csv, "run a.parquet")
	gives(t, dir, "200000\n", "run --bare --where 'id >= 0' --reduce count --stats s.json a.parquet")
	whole := bytesRead(t, dir)
	gives(t, dir, "10\n", "run --bare --where 'id < 10' --reduce count --stats s.json a.parquet")
	if part := bytesRead(t, dir); part > whole/2 {
		t.Errorf("read %d bytes of %d", part, whole)
	}
}

func TestFoldersPastTheMemoryAreRefused(t *testing.T) {
	dir := t.TempDir()
	mrxtest.WriteFile(t, filepath.Join(dir, "in.csv"), []byte("id\n"+mrxtest.Numbered("#", "\n", 13_200)+"\n"))
	refuses(t, dir, "more than 13107 files of Parquet need more --memory", "run --memory 32M --partition-by id --to parquet -o out in.csv")
	if left, _ := filepath.Glob(filepath.Join(dir, "*")); len(left) != 1 {
		t.Errorf("the job left %q", left)
	}
}

func TestFullJoinShowsALoneKeyOfAnyType(t *testing.T) {
	dir := t.TempDir()
	mrxtest.WriteFile(t, filepath.Join(dir, "l.csv"), []byte("id,a\n1,x\n2,y\n"))
	mrxtest.WriteFile(t, filepath.Join(dir, "r.csv"), []byte("id,b\n2,z\n3,w\n"))
	output(t, dir, "", "run -o l.parquet l.csv")
	output(t, dir, "", "run -o r.parquet r.csv")
	for _, inputs := range []string{"l.parquet r.parquet", "l.parquet r.csv", "l.csv r.parquet"} {
		output(t, dir, "", "join --on id --how full -o out.parquet "+inputs)
		gives(t, dir, "id,a,b\n1,x,\n2,y,z\n3,,w\n", "run out.parquet")
		if got := typesOf(t, dir, "out.parquet")[0]; got != "INT64" {
			t.Errorf("the key of %s is written as %s", inputs, got)
		}
	}
}
