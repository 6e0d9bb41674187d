package format

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mrx/internal/job"
	"mrx/internal/value/column"
)

// naiveRow reads one row a byte at a time.
func naiveRow(text string, layout job.Layout) (cells []string, size int, broken bool) {
	var value, after []byte
	fresh, quoted := true, false
	for i := 0; ; i++ {
		last := i == len(text) || text[i] == layout.Newline
		switch {
		case last || text[i] == layout.Sep[0]:
			if last && !quoted && layout.Newline == '\n' {
				value = []byte(strings.TrimSuffix(string(value), "\r"))
			}
			cells, broken = append(cells, string(value)), broken || strings.Trim(string(after), " \t\r\n") != ""
			if last {
				return cells, min(i+1, len(text)), broken
			}
			if layout.SpaceAfterSep && strings.HasPrefix(text[i+1:], " ") {
				i++
			}
			value, after, fresh, quoted = nil, nil, true, false
			continue
		case fresh && text[i] == '"' && layout.Format == job.CSV:
			opening := i
			for i++; i < len(text) && (text[i] != '"' || strings.HasPrefix(text[i:], `""`)); i++ {
				if value = append(value, text[i]); text[i] == '"' {
					i++
				}
			}
			if i == len(text) {
				return nil, opening + len(firstLine(text[opening:], layout.Newline)), true
			}
			quoted = true
		case quoted:
			after = append(after, text[i])
		default:
			value = append(value, text[i])
		}
		fresh = false
	}
}

func firstLine(text string, newline byte) string {
	return strings.SplitAfterN(text, string(rune(newline)), 2)[0]
}

var emptyQuotes = regexp.MustCompile(`""([^"]|$)`)

// naiveTable gives each row's cells. Of totals it knows only "Total" and "7".
func naiveTable(text string, layout job.Layout, reading job.Reading) outcome {
	o, total := outcome{failedAt: -1}, false
	// settle deals with a total that ends its table, and reports whether the scan stops there.
	settle := func() bool {
		if last := len(o.records) - 1; total && reading.KeepTotal != job.Yes {
			if reading.KeepTotal == job.Unset {
				o.failedAt = o.records[last].start
			}
			o.records = o.records[:last]
		}
		total = false
		return o.failedAt >= 0
	}
	for start := 0; start < len(text); {
		line := firstLine(text[start:], layout.Newline)
		filled := line
		if layout.Format == job.CSV {
			filled = emptyQuotes.ReplaceAllString(line, "$1")
		}
		if comment := reading.Comment != "" && strings.HasPrefix(line, reading.Comment); comment || strings.Trim(filled, " \t\r\n"+layout.Sep) == "" {
			if !comment && settle() {
				return o
			}
			start += len(line)
			continue
		}
		cells, size, broken := naiveRow(text[start:], layout)
		kinds := map[string]int{}
		for _, c := range cells {
			kinds[strings.TrimSpace(c)]++
		}
		total = !broken && size == len(line) && kinds["Total"] == 1 && len(cells) > 1 && 1+kinds["7"]+kinds[""] == len(cells) &&
			strings.TrimSpace(strings.Join(cells[min(len(cells), layout.Width):], "")) == ""
		if broken || len(cells) != layout.Width {
			cells = []string{bad}
		}
		o.records = append(o.records, record{start, start + size, cells})
		start += size
	}
	settle()
	return o
}

func allCells(layout job.Layout) (fields []column.Field) {
	for i := range layout.Width {
		fields = append(fields, at(i+1)...)
	}
	return fields
}

func randomTable(r *rand.Rand) (job.Layout, job.Reading, string) {
	layout := layoutOf(pick(r, job.CSV, job.CSV, job.CSV, job.TSV))
	layout.Sep, layout.Width, layout.SpaceAfterSep = pick(r, ",", ";"), 1+r.IntN(4), r.IntN(5) == 0
	layout.Newline = pick[byte](r, '\n', '\n', '\r')
	if layout.Format == job.TSV {
		layout.Sep = "\t"
	}
	reading := job.Reading{Comment: pick(r, "", "#", "#!"), KeepTotal: job.Choice(r.IntN(3))}
	cells := pick(r, values("a", "some text", "", " b"), values("x", `"a,b"`, "\"a\nb\r\nc\"", `""`, `"say ""x"""`, `" "`, `""""`))
	odd := values(`x" pipe`, `"a" `, `"a"b`, ` "a,b"`, `"`, "#", "#!", " ", "", "\r", ",", "\n", `"a"`+"\r", "Total")
	oddness := pick(r, 2, 10, 200)
	var b strings.Builder
	for range r.IntN(pick(r, 5, 30, 30, 300)) {
		row := make([]string, layout.Width)
		for i := range row {
			if row[i] = pick(r, cells...); r.IntN(oddness) == 0 {
				row[i] = pick(r, odd...)
			}
		}
		b.WriteString(strings.Join(row, ",") + pick(r, "\n", "\n", "\r\n"))
	}
	b.WriteString(randomText(r, 5, "Total,7\n", "Total,7\n", "\"Total\",,7\r\n", "\n", ",\n", "\"\"\n", "#!,\"\n", "a,b\n"))
	text := b.String()
	if r.IntN(3) == 0 {
		text = strings.TrimSuffix(text, "\n")
	}
	return layout, reading, strings.NewReplacer(",", layout.Sep, "\n", string(rune(layout.Newline))).Replace(text)
}

func TestTablesAgainstNaiveParser(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 1500 {
		layout, reading, text := randomTable(r)
		checkEveryWay(t, r, layout, Request{Reading: reading, Fields: allCells(layout)}, text, naiveTable(text, layout, reading))
	}
}

func FuzzTable(f *testing.F) {
	f.Add("a,b\n\"c\"\"\n\",d\r\n#,\"\n5\",\"x\" \n,\n\"e", uint64(1))
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		layout, reading := tableOf("a", "b"), job.Reading{Comment: "#", KeepTotal: job.Yes}
		layout.SpaceAfterSep = seed%2 == 0
		request := Request{Reading: reading, Fields: at(1, 2)}
		checkEveryWay(t, rand.New(rand.NewPCG(seed, 0)), layout, request, text, naiveTable(text, layout, reading))
		if got := newReader(t, layout, request, text).cutter.Guess([]byte(text), 0); got == 0 || got > len(text) {
			t.Fatalf("Guess gives %d", got)
		}
	})
}

// wellFormed writes random rows with encoding/csv.
func wellFormed(t *testing.T, r *rand.Rand, width, count int) (rows [][]string, text string) {
	for range count {
		row := make([]string, width)
		for i := range row {
			row[i] = randomText(r, 6, "word", "two words", "12", ",", `"`, "\n")
		}
		row[r.IntN(width)] += "x"
		rows = append(rows, row)
	}
	var b strings.Builder
	if err := csv.NewWriter(&b).WriteAll(rows); err != nil {
		t.Fatal(err)
	}
	return rows, b.String()
}

func TestTablesAgainstEncodingCSV(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for _, size := range [][2]int{{1, 3000}, {3, 3000}, {40, 300}, {9000, 3}} {
		rows, text := wellFormed(t, r, size[0], size[1])
		layout := tableOf()
		layout.Width = size[0]
		request := Request{Fields: allCells(layout)}
		got := newReader(t, layout, request, text).atOnce()
		if !slices.EqualFunc(got.values(), rows, slices.Equal) {
			t.Fatalf("%d rows of %d cells do not read back", size[1], size[0])
		}
		if size[0] < 100 {
			checkEveryWay(t, r, layout, request, text, got)
		}
	}
}

func TestGuessIsNearlyAlwaysRight(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	_, quoted := wellFormed(t, r, 3, 1000)
	for name, text := range map[string]string{
		"quoted":  quoted,
		"decoys":  strings.Repeat("fir,\"see\nelm,decoy,900\nend\",2\n", 500),
		"leading": strings.Repeat("\"one\ntwo\",5,6\n", 500),
		"inches":  strings.Repeat("pipe,5\",2\nrod,7,1\n", 500),
	} {
		in := newReader(t, tableOf("a", "b", "c"), Request{}, text)
		records, wrong := in.atOnce().records, 0
		const tries = 300
		for range tries {
			rec := records[r.IntN(len(records)-10)]
			from := rec.start + r.IntN(rec.end-rec.start)
			if from+in.cutter.Guess(in.data[from:], int64(from)) != rec.end {
				wrong++
			}
		}
		if wrong > tries/100 {
			t.Errorf("%s: %d of %d guesses are wrong", name, wrong, tries)
		}
	}
}

func TestBadRowsSayWhy(t *testing.T) {
	messages := checkValues(t, tableOf("a", "b"), Request{Fields: named("B")}, "1,2,3\n\"x\"y,1\n4,5\n6,\"open\n7,8\n",
		values(bad), values(bad), values("5"), values(bad), values("8"))
	checkMentions(t, messages, "3 fields where the table has 2", `closing quote in "\"x\"y"`, `unclosed quote at "\"open"`)
}

func TestUnnamedTrailingColumns(t *testing.T) {
	checkValues(t, tableOf("crop", "kg", ""), Request{Fields: at(2, 3)}, "a,1,\nb,2\nc,3,,\nd,4,note\ne\nf,5,,x\n",
		values("1", ""), values("2", ""), values("3", ""), values("4", "note"), values(bad), values(bad))
}

func TestTotalRow(t *testing.T) {
	layout := tableOf("a", "b", "c")
	for _, total := range values("Total,5,", "grand TOTAL:,n/a,\"$1,204.50\"", `,"Totals",1e3`, "total,5", "Total,,NA") {
		text := "x,1,2\n" + total + "\n\n,,\n"
		checkMentions(t, checkValues(t, layout, Request{Fields: at(1)}, text, values("x")), "--total-row skip|keep")
		if message := checkValues(t, layout, Request{Fields: at(1), Reading: job.Reading{KeepTotal: job.No}}, text, values("x")); message != "" {
			t.Error(message)
		}
	}
	checkValues(t, layout, Request{Fields: at(1), Reading: job.Reading{KeepTotal: job.Yes}}, "Total,1,2", values("Total"))
	checkValues(t, layout, Request{Fields: at(1)}, "Total,1,2\nx,1,2", values("Total"), values("x"))
	checkValues(t, layout, Request{Fields: at(1), Reading: job.Reading{KeepTotal: job.No}}, "Total,1,2\n\nx,1,2", values("x"))
	for _, row := range values("Total,oil,2", "Total,Total,2") {
		checkValues(t, layout, Request{Fields: at(1)}, row, values("Total"))
	}
}

func TestRecordsFollowTheFirstInput(t *testing.T) {
	tsv, semicolons, spaced, crlf := tableOf("a", "b"), tableOf("a", "b"), tableOf("a", "b"), tableOf("a", "b")
	tsv.Format, tsv.Sep, semicolons.Sep, spaced.SpaceAfterSep, crlf.LineEnd = job.TSV, "\t", ";", true, "\r\n"
	for _, c := range []struct {
		layout, first job.Layout
		text, want    string
	}{
		{crlf, tableOf("A", "B"), `"1",2`, "\"1\",2\r\n"},
		{tableOf("a", "a"), tableOf("a", "a"), "1,2\r\n", "1,2\r\n"},
		{tableOf("B", "a"), tableOf("a", "b"), "\"x\"\"\",2\n", "2,\"x\"\"\"\n"},
		{semicolons, crlf, "1,5;5\"\n", "\"1,5\",\"5\"\"\"\r\n"},
		{tsv, semicolons, "\"a\tb\n", "\"\"\"a\";b\n"},
		{crlf, tsv, "\"a\tb\n\"\"\",c\n", "a\\tb\\n\"\tc\n"},
		{spaced, tableOf("a", "b"), "1, 2\n", "1,2\n"},
	} {
		checkValues(t, c.layout, Request{Fields: []column.Field{recordField}, First: c.first}, c.text, values(c.want))
	}
}

func TestRefusedRequests(t *testing.T) {
	headless := tableOf()
	headless.Width = 2
	record, pattern := []column.Field{recordField}, job.Reading{Pattern: `(?P<level>\w+)`}
	for _, c := range []struct {
		layout  job.Layout
		request Request
		want    string
	}{
		{tableOf("price", "kg"), Request{Fields: named("prize")}, `did you mean "price"`},
		{tableOf("kg", "KG"), Request{Fields: named("Kg")}, "field(1) or field(2)"},
		{tableOf("a", "b"), Request{Fields: at(3)}, "has 2 columns"},
		{headless, Request{Fields: named("a")}, "--header"},
		{tableOf("a", "b"), Request{Fields: named("a"), Complete: true}, `"b" is not in the first input`},
		{tableOf("a", "b"), Request{Fields: record, First: tableOf("a", "c")}, `"c"`},
		{tableOf("a", "b"), Request{Fields: record, First: tableOf("a", "a")}, "more than one"},
		{tableOf("a", "b"), Request{Fields: record, First: tableOf("a")}, "the first input has 1"},
		{tableOf("a", "b"), Request{Reading: job.Reading{RecordStart: "^a"}}, "--format text"},
		{layoutOf(job.Text), Request{Fields: named("a")}, "--pattern"},
		{layoutOf(job.Text), Request{Fields: named("levl"), Reading: pattern}, `did you mean "level"`},
		{layoutOf(job.Text), Request{Fields: at(2), Reading: pattern}, "has 1 group"},
		{layoutOf(job.Text), Request{Reading: job.Reading{RecordStart: "("}}, "--record-start"},
		{layoutOf(job.Access), Request{Fields: named("state")}, `did you mean "status"`},
		{layoutOf(job.JSONL), Request{Fields: at(1)}, "by its name"},
		{layoutOf(job.Tera), Request{Fields: at(3)}, "field(2)"},
	} {
		_, err := NewScanner(c.layout, c.request)
		checkMentions(t, fmt.Sprint(err), c.want)
	}
	checkValues(t, tableOf(), Request{Fields: append(named("a"), recordField), First: tableOf("a")}, "\n")
}
