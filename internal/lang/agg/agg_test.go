package agg

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

func TestExamples(t *testing.T) {
	for _, c := range []struct {
		reducer string
		as      column.Type
		values  string
		want    string
	}{
		{"count", column.Number, "7,NA,,0,-", "2"},
		{"sum", column.Number, "0.1,0.2,NA", "0.3"},
		{"sum", column.Number, "9223372036854775807,9223372036854775807", "18446744073709551614"},
		{"sum", column.Number, "NA", missing},
		{"mean", column.Number, "1,2,2", "1.6666666666666667"},
		{"variance", column.Number, "1000000000.1,1000000000.2,1000000000.3", "0.01"},
		{"stddev", column.Number, "1,3", "1.4142135623730951"},
		{"stddev", column.Number, "1", missing},
		{"median", column.Number, "2,9,4,2", "3"},
		{"quantile", column.Number, "2,9,4,2", "5.25"},
		{"max", column.Mixed, "9,1e1,09.50", "10"},
		{"max", column.Mixed, "2024-03-01,2024-03-01T00:00:00Z,2023-12-31", "2024-03-01"},
		{"min", column.Mixed, "2024-03-01,7,2023-12-31", "fault"},
		{"min", column.Time, "60,0", "1970-01-01T00:00:00Z"},
		{"max", column.Bytes, "10,9,", "9"},
		{"min", column.Bytes, ",b,a", "a"},
		{"max", column.Natural, "chr2,chr10", "chr10"},
		{"distinct", column.Text, "42,0042,42,,NA", "3"},
		{"mode", column.Text, "10,9,a,10,9,a", "9"},
		{"mode", column.Mixed, ",", missing},
		{"mode", column.Number, "1.0,2,1", "1"},
		{"first", column.Text, ",NA,b", "NA"},
		{"last", column.Number, "1,2.50,NA", "2.5"},
		{"list", column.Time, "0,NA,1", "1970-01-01T00:00:00Z,1970-01-01T00:00:01Z"},
		{"set", column.Text, "b,10,9,b,09,", "09,9,10,b"},
	} {
		call, random := newCall(c.reducer), rand.New(rand.NewPCG(1, 2))
		call.Types[0] = c.as
		var records []record
		for x := range strings.SplitSeq(c.values, ",") {
			records = append(records, record{x: x})
		}
		for range 10 {
			if got := reduce(t, random, call, records, 1)[0]; got != c.want {
				t.Fatalf("%s of %s is %s, want %s", c.reducer, c.values, got, c.want)
			}
		}
	}
}

func number(s string) decimal.Num { return vector([]string{s}, expr.AsExtreme, column.Mixed).Num[0] }

func isDate(s string) bool { return strings.HasPrefix(s, "2024-") }

// naiveNumber is a reducer of numbers, by its definition.
func naiveNumber(name string, values []decimal.Num) decimal.Num {
	n, sum, scatter := decimal.Int(int64(len(values))), decimal.Int(0), decimal.Int(0)
	for _, x := range values {
		sum = decimal.Add(sum, x)
	}
	for _, x := range values {
		off := decimal.Sub(decimal.Mul(x, n), sum)
		scatter = decimal.Add(scatter, decimal.Mul(off, off))
	}
	variance := decimal.Quo(decimal.Quo(scatter, decimal.Mul(n, n)), decimal.Sub(n, decimal.Int(1)))
	slices.SortFunc(values, decimal.Cmp)
	quartile := func(q int) decimal.Num {
		at, share := q*(len(values)-1)/4, int64(q*(len(values)-1)%4*25)
		above := values[min(at+1, len(values)-1)]
		return decimal.Add(decimal.Mul(values[at], decimal.New(100-share, 2)), decimal.Mul(above, decimal.New(share, 2)))
	}
	return map[string]decimal.Num{
		"sum": sum, "mean": decimal.Quo(sum, n), "variance": variance, "stddev": decimal.Sqrt(variance),
		"median": quartile(2), "quantile": quartile(3),
	}[name]
}

// naiveExtreme is min, max, argmin and argmax, by their definitions.
func naiveExtreme(name string, records []record) string {
	by := func(r record) string {
		if strings.HasPrefix(name, "arg") {
			return r.by
		}
		return r.x
	}
	records = slices.DeleteFunc(records, func(r record) bool { return number(by(r)).Missing() })
	if len(records) == 0 {
		return missing
	}
	if slices.ContainsFunc(records, func(r record) bool { return isDate(by(r)) != isDate(by(records[0])) }) {
		return "fault"
	}
	compare := func(a, b record) int { return decimal.Cmp(number(by(a)), number(by(b))) }
	best := slices.MaxFunc(records, compare)
	if strings.HasSuffix(name, "min") {
		best = slices.MinFunc(records, compare)
	}
	if strings.HasPrefix(name, "arg") || isDate(best.x) {
		return best.x
	}
	return number(best.x).String()
}

// naiveCorrelation sums the products of deviations from the means.
func naiveCorrelation(records []record) decimal.Num {
	records = slices.DeleteFunc(records, func(r record) bool { return number(r.x).Missing() || number(r.by).Missing() })
	deviations := func(text func(record) string) (all []decimal.Num) {
		total := decimal.Int(0)
		for _, r := range records {
			total = decimal.Add(total, number(text(r)))
		}
		for _, r := range records { // times their count, which cancels
			all = append(all, decimal.Sub(decimal.Mul(number(text(r)), decimal.Int(int64(len(records)))), total))
		}
		return all
	}
	dot := func(a, b []decimal.Num) decimal.Num {
		sum := decimal.Int(0)
		for i := range a {
			sum = decimal.Add(sum, decimal.Mul(a[i], b[i]))
		}
		return sum
	}
	x, y := deviations(func(r record) string { return r.x }), deviations(func(r record) string { return r.by })
	size := decimal.Sqrt(decimal.Quo(decimal.Mul(dot(x, y), dot(x, y)), decimal.Mul(dot(x, x), dot(y, y))))
	return decimal.Mul(size, decimal.Int(int64(dot(x, y).Sign())))
}

// naive is the result for one group's records.
func naive(call Call, records []record) string {
	if len(call.Types) == 0 {
		return strconv.Itoa(len(records))
	}
	if !strings.HasPrefix(call.Def.Name, "arg") {
		records = slices.DeleteFunc(records, func(r record) bool { return r.x == "" })
	}
	if call.Sorted {
		slices.SortStableFunc(records, func(a, b record) int { return strings.Compare(a.by, b.by) })
	}
	var texts []string
	var values []decimal.Num
	counts := map[string]int{}
	for _, r := range records {
		texts = append(texts, r.x)
		counts[r.x]++
		if n := number(r.x); !n.Missing() {
			values = append(values, n)
		}
	}
	ordered := slices.Compact(slices.SortedFunc(slices.Values(texts), func(a, b string) int {
		return cmp.Or(decimal.Cmp(number(a), number(b)), strings.Compare(a, b))
	}))
	switch name := call.Def.Name; {
	case name == "count":
		return strconv.Itoa(len(slices.DeleteFunc(texts, decimal.IsMissing)))
	case name == "distinct":
		return strconv.Itoa(len(counts))
	case name == "corr":
		return cmp.Or(naiveCorrelation(records).String(), missing)
	case slices.Contains(call.Def.Args, expr.AsExtreme):
		return naiveExtreme(name, records)
	case isNumeric(call.Def.Args[0]) && len(values) > 0:
		return cmp.Or(naiveNumber(name, values).String(), missing)
	case isNumeric(call.Def.Args[0]) || len(texts) == 0:
		return missing
	}
	return map[string]string{
		"first": texts[0], "last": texts[len(texts)-1], "list": strings.Join(texts, ","), "set": strings.Join(ordered, ","),
		"mode": slices.MaxFunc(ordered, func(a, b string) int { return counts[a] - counts[b] }),
	}[call.Def.Name]
}

func isNumeric(use expr.Use) bool { return use == expr.AsNumber || use == expr.AsAveraged }

func randomValue(r *rand.Rand, use expr.Use, variety int) string {
	switch r.IntN(variety) {
	case 0:
		return strconv.Itoa(r.IntN(7) - 3)
	case 1:
		return []string{"", "NA", "02", "2.0"}[r.IntN(4)]
	case 2:
		return decimal.New(r.Int64N(20_000)-10_000, r.IntN(4)).String()
	case 3:
		return decimal.New(int64(r.Uint64())>>r.IntN(10), r.IntN(24)).String()
	case 4:
		return strconv.Itoa(r.IntN(99)-50) + "e" + strconv.Itoa(r.IntN(600)-300)
	}
	if use == expr.AsIs {
		return strings.Repeat("x", 1<<r.IntN(14))
	}
	return "NA"
}

func randomRecords(r *rand.Rand, call Call, groupCount int) []record {
	records, variety, dates := make([]record, r.IntN(40)), 1+r.IntN(6), r.IntN(4) == 0
	value := func(use expr.Use) string {
		if use == expr.AsExtreme && dates && r.IntN(10) > 0 {
			return "2024-03-0" + strconv.Itoa(1+r.IntN(4)) + []string{"", "T00:00:00Z"}[r.IntN(2)]
		}
		return randomValue(r, use, variety)
	}
	for i := range records {
		records[i] = record{r.Uint32N(uint32(groupCount)), value(call.Def.Args[0]), value(expr.AsExtreme)}
		if call.Sorted {
			records[i].by = strconv.Itoa(r.IntN(3))
		}
	}
	return records
}

func TestResultsDoNotDependOnCuts(t *testing.T) {
	calls := []Call{{Def: newCall("count").Def}}
	for _, name := range Names() {
		call := newCall(name)
		if calls = append(calls, call); call.Def.Ordered() {
			call.Sorted = true
			calls = append(calls, call)
		}
	}
	const groupCount = 4
	random := rand.New(rand.NewPCG(3, 4))
	for _, call := range calls {
		if err := call.Check(); err != nil {
			t.Fatal(err)
		}
		for range 150 {
			records := randomRecords(random, call, groupCount)
			for group, got := range reduce(t, random, call, records, groupCount) {
				own := slices.DeleteFunc(slices.Clone(records), func(r record) bool { return int(r.group) != group })
				if want := naive(call, slices.Clone(own)); got != want {
					t.Fatalf("%s of %v is %s, want %s", call.Def.Name, own, got, want)
				}
			}
		}
	}
}

func TestGroupsLargerThanMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	long := strings.Repeat("9", int(testLongest)*3/4)
	shapes := map[string]func() string{
		"one value":    func() string { return "7" },
		"few values":   func() string { return strconv.Itoa(random.IntN(9) - 4) },
		"decimals":     func() string { return decimal.New(random.Int64N(2e8)-1e8, random.IntN(9)).String() },
		"floats":       func() string { return strconv.FormatFloat(random.NormFloat64(), 'f', -1, 64) },
		"nanoseconds":  func() string { return strconv.FormatInt(1767225600e9+random.Int64N(3000), 10) },
		"forty digits": func() string { return "-" + long[:37] + strconv.Itoa(100+random.IntN(900)) },
		"a hot value":  func() string { return strconv.Itoa(max(0, random.IntN(9000)-4500)) },
		"long text":    func() string { return "x" + long[:len(long)*(random.IntN(100)/99)] + strconv.Itoa(random.IntN(2)) },
	}
	for _, shape := range slices.Sorted(maps.Keys(shapes)) {
		for _, name := range []string{"median", "quantile", "distinct", "mode", "set"} {
			call, records := newCall(name), make([]record, 3000+random.IntN(2))
			for i := range records {
				records[i].x = shapes[shape]()
			}
			if got, want := reduce(t, random, call, records, 1)[0], naive(call, records); got != want {
				t.Errorf("%s of %s is %.60s, want %.60s", name, shape, got, want)
			}
		}
	}
}

func TestNullIsNoValue(t *testing.T) {
	v := &column.Vector{Type: column.Mixed, Text: []string{"null", "42", "null"}, Tags: []column.Tag{column.String, column.Literal, column.Literal}}
	call := newCall("last")
	call.Types[0] = column.Mixed
	c := newCombiner(t, call, 2)
	c.Add([]uint32{0, 1, 1}, []*column.Vector{v})
	if got, _ := c.Results(2); !slices.Equal(got.Text, v.Text[:2]) || !slices.Equal(got.Tags, v.Tags[:2]) {
		t.Errorf("got %v", got)
	}
}

func TestCheck(t *testing.T) {
	tooHigh, lacking := newCall("quantile"), newCall("argmax")
	tooHigh.Param, lacking.Types = decimal.Int(95), lacking.Types[:1]
	for _, call := range []Call{tooHigh, lacking, {Def: newCall("sum").Def}} {
		if err := call.Check(); err == nil || !strings.Contains(err.Error(), call.Def.Usage) {
			t.Errorf("%s: %v", call.Def.Name, err)
		}
	}
}

func TestHeapFollowsWhatIsKept(t *testing.T) {
	call := newCall("last")
	c := newCombiner(t, call, 100)
	for length := range 300 {
		for group := range uint32(100) {
			c.Add([]uint32{group}, []*column.Vector{{Text: []string{strings.Repeat("x", 10*length)}}})
		}
	}
	if heap := c.Heap(); heap < 100*2990 || heap > 4*100*2990 {
		t.Errorf("100 values of 2990 bytes take %d", heap)
	}
	if c.Reset(100); c.Heap() > chunkSize {
		t.Errorf("%d bytes are left after Reset", c.Heap())
	}
}

func priceBatch(call Call) ([]uint32, []*column.Vector) {
	random, records := rand.New(rand.NewPCG(5, 6)), make([]record, column.BatchRows)
	for i := range records {
		price := decimal.New(random.Int64N(1e6), 2).String()
		records[i] = record{random.Uint32N(256), price, price}
	}
	return arguments(call, records)
}

func TestNoAllocations(t *testing.T) {
	for _, name := range []string{"count", "sum", "mean", "min", "max", "variance", "first", "last", "argmax"} {
		call := newCall(name)
		c, other := newCombiner(t, call, 256), newCombiner(t, call, 256)
		groups, args := priceBatch(call)
		run := func() {
			c.Add(groups, args)
			other.Merge(groups, c.Singles(args, len(groups)))
			other.Merge(groups, c.States(groups))
			other.Results(256)
			c.Reset(256)
			other.Reset(256)
		}
		if run(); testing.AllocsPerRun(3, run) != 0 {
			t.Errorf("%s allocates", name)
		}
	}
}

func BenchmarkCombiner(b *testing.B) {
	for _, name := range []string{"sum", "mean", "max", "variance", "last", "argmax"} {
		call := newCall(name)
		c := newCombiner(b, call, 256)
		groups, args := priceBatch(call)
		b.Run(name+"/Add", func(b *testing.B) {
			for i := 0; i < b.N; i += len(groups) {
				c.Add(groups, args)
			}
		})
		b.Run(name+"/SinglesAndMerge", func(b *testing.B) {
			for i := 0; i < b.N; i += len(groups) {
				c.Merge(groups, c.Singles(args, len(groups)))
			}
		})
	}
}
