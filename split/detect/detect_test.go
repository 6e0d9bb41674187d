package detect

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"mrx/internal/job"
	"mrx/internal/value/decimal"
)

const accessLine = `198.18.0.7 - - [01/Mar/2024:10:00:00 +0000] "GET /a,b HTTP/1.1" 200 5 "-" "curl"` + "\n"

// example is an input whose first record is marked by ^, and what to find in
// it: a summary, or ! and a part of the error.
type example struct {
	text, want string
	needs      job.Needs
	reading    job.Reading
}

func names(names ...string) job.Needs { return job.Needs{Names: names} }
func field(n int) job.Needs           { return job.Needs{MaxPosition: n} }
func sumOf(n int) job.Needs           { return job.Needs{MaxPosition: n, Numeric: []int{n}} }

func summary(l job.Layout) string {
	s := string(l.Format)
	if l.Format.Delimited() {
		s += fmt.Sprintf(" %s%d", l.Sep, l.Width)
	}
	if l.Names != nil && l.Format != job.Access {
		s += " " + strings.Join(l.Names, "/")
	}
	if l.TitleRows > 0 {
		s += fmt.Sprintf(" titles=%d", l.TitleRows)
	}
	if l.SpaceAfterSep {
		s += " spaced"
	}
	if l.LineEnd != "\n" {
		s += fmt.Sprintf(" %q", l.LineEnd)
	}
	return s
}

func check(t *testing.T, name string, first *job.Layout, examples []example) {
	t.Helper()
	for _, e := range examples {
		l, err := Layout(name, []byte(strings.Replace(e.text, "^", "", 1)), true, e.reading, e.needs, first)
		if part, fails := strings.CutPrefix(e.want, "!"); fails {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%q: got %s, %v; want an error with %q", e.text, summary(l), err, part)
			}
		} else if start := max(0, strings.Index(e.text, "^")); err != nil || summary(l) != e.want || l.Start != int64(start) {
			t.Errorf("%q %v: got %s at %d, %v; want %s at %d", e.text, e.needs, summary(l), l.Start, err, e.want, start)
		}
	}
}

func TestFormatOfName(t *testing.T) {
	for want, list := range map[job.Format]string{
		job.CSV:   "a.csv d.tsv/A.CSV a.csv.1.gz a.csv.gz.1 a.csv-20240101 a.csv.2024-01-01T10.zst a.csv_2.xz a.log.csv s3://b/a.csv",
		job.TSV:   "a.tsv.bz2",
		job.JSONL: "a.jsonl a.NDJSON.gz",
		"":        "- csv a.csv.txt a.csv/b a.log-20240101 a.gz 1.2.3 a. a.csv-old",
	} {
		for name := range strings.FieldsSeq(list) {
			if got := FormatOfName(name); got != want {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
		}
	}
}

// Whether the job names columns, counts them or reads none, the table is the same.
func TestTablesAsPeopleSaveThem(t *testing.T) {
	for _, needs := range []job.Needs{{}, names("CROP", "kg"), names("kg"), sumOf(2), {PlainSort: true}} {
		examples := []example{
			{text: "crop,kg\n^rye,4\noat,1\n", want: "csv ,2 crop/kg"},
			{text: "\ufeff\"crop\",\"kg\"\r\n^\"rye\",\"4\"\r\n\"oat\",\"1\"", want: `csv ,2 crop/kg "\r\n"`},
			{text: "crop,kg\r^rye,4\roat,1\r", want: `csv ,2 crop/kg "\r"`},
			{text: "crop,kg\r^\"r\nye\",4\roat,1\r", want: `csv ,2 crop/kg "\r"`},
			{text: "crop;kg\n^rye;1.204,50\noat;0,75\n", want: "csv ;2 crop/kg"},
			{text: "crop;kg;cost, net\n^rye;1,5;2\noat;2;1,5\n", want: "csv ;3 crop/kg/cost, net"},
			{text: "crop|kg\n^rye, red|4\n", want: "csv |2 crop/kg"},
			{text: "crop\tkg\n^rye,a\t4\n", want: "csv \t2 crop/kg"},
			{text: "crop,kg\n^a;b;c|d,4\ne;f;g|h,1\n", want: "csv ,2 crop/kg"},
			{text: "sep=;\ncrop;kg\n^rye;4\n", want: "csv ;2 crop/kg"},
			{text: "\"sep=:\"\r\ncrop:kg\n^rye:4\n", want: "csv :2 crop/kg"},
			{text: " Crop , KG \n^rye, 4\noat,1 \n", want: "csv ,2 Crop/KG spaced"},
			{text: "crop, kg,\"a, b\", \"c,d\"\n^rye, 4, x, y\n", want: "csv ,4 crop/kg/a, b/c,d spaced"},
			{text: "crop,kg, note\n^rye,4, x\n", want: "csv ,3 crop/kg/note"},
			{text: "crop,kg,\n^rye,4,\n", want: "csv ,3 crop/kg/"},
			{text: ",crop,kg\n^0,rye,4\n1,oat,1\n", want: "csv ,3 /crop/kg"},
			{text: "crop,kg,\"a\n\"\"b\"\"\"\n^rye,4,x\n", want: "csv ,3 crop/kg/a\n\"b\""},
			{text: "\n \n,\ncrop,kg\n^\nrye,4\n,\n", want: "csv ,2 crop/kg"},
			{text: "Harvest\n\ncrop,kg\n^rye,4\n", want: "csv ,2 crop/kg titles=1"},
			{text: "Harvest,\n,\ncrop,kg\n^rye,4\n  \noat,n/a\n", want: "csv ,2 crop/kg titles=1"},
			{text: "kg\ncrop,kg\n^rye,4\n", want: "csv ,2 crop/kg titles=1"},
			{text: "Harvest, 2024\ncrop;kg\n^rye;1,5\noat;2,5\n", want: "csv ;2 crop/kg titles=1"},
			{text: "# Source: here\nYear,2024,\ncrop,kg,note\n^rye,4,x\n", want: "csv ,3 crop/kg/note titles=1"},
			{text: "Details,Values,\ncrop,kg,t\n^rye,4,1\n", want: "csv ,3 crop/kg/t titles=1"},
			{text: "A\nB\nC\nD\n\ncrop;kg\n^rye;4\noat;1\n", want: "csv ;2 crop/kg titles=4"},
			{text: "crop,kg\n^rye,1\nrye,2,extra\n", want: "csv ,2 crop/kg"},
			{text: "crop,kg\n^rye,1\nrye,\"2\n", want: "csv ,2 crop/kg"},
			{text: "crop,kg\n^rye,\"2\noat,1\n", want: "csv ,2 crop/kg"},
			{text: "^", want: "csv ,0"},
			{text: "\ufeff\n,,\n \n^", want: "csv ,0"},
		}
		for i := range examples {
			examples[i].needs = needs
		}
		check(t, "a.CSV", nil, examples)
	}
}

func TestHeaders(t *testing.T) {
	yes, no := job.Reading{Header: job.Yes}, job.Reading{Header: job.No}
	check(t, "a.csv", nil, []example{
		{text: "rye,4\noat,1\n", want: "csv ,2"},
		{text: "rye,4", want: "csv ,2"},
		{text: "\ufeff^rye,NA\noat,1\n", want: "csv ,2"},
		{text: "rye,,\noat,x,1\nfig,y,2\n", want: "csv ,3"},
		{text: "rye,,3\noat,x,1\n", want: "csv ,3"},
		{text: "Harvest\nrye,4\noat,1\n", want: "!--no-header"},
		{text: "sep=;\n^rye;4\n", want: "csv ;2"},
		{text: "rye;1,5\noat;2,5\n", want: "csv ;2"},
		{text: "a|b,1\nc|d,2\n", want: "csv ,2"},
		{text: "a;b,c\nd;e,f\n", want: "!--sep"},
		{text: "A1,5\n12,6\nB2,7\n", want: "csv ,2"},
		{text: "a,1\nb,2x\n", needs: sumOf(2), want: "csv ,2"},
		{text: "k,v\n^a,1\nb,2x\n", needs: sumOf(2), want: "csv ,2 k/v"},
		{text: "k,v\n^a,1\nb,2\nc,3\nd,#DIV/0!\n", want: "csv ,2 k/v"},
		{text: "who,day\n^ann,1/7/2011\n", want: "csv ,2 who/day"},
		{text: "who,cost\n^ann,\"$1,204.50\"\n", want: "csv ,2 who/cost"},
		{text: "ann,2024-03-01\nbob,2024-03-02\n", want: "csv ,2"},
		{text: "ann,1990,2005\nbob,1985,2001\n", want: "csv ,3"},
		{text: "ann,red\nbob,red\n", want: "!--header or --no-header"},
		{text: "crop,kg\n", want: "!--no-header"},
		{text: ",name\n0,ann\n", want: "!--no-header"},
		{text: "a,1\nb,x\n", want: "!--no-header"},
		{text: "land,2019,2020\nis,3,4\n", want: "!years"},
		{text: "Yield\nland,2020,2019\nis,3,4\n", want: "!years"},
		{text: "land,2024-01-01\nis,3\n", want: "!--no-header"},
		{text: "land,2019,2020\n^is,3,4\n", needs: names("land"), want: "csv ,3 land/2019/2020"},
		{text: "Yield\nland,2010,2020\n^is,3,4\n", needs: names("land"), want: "csv ,3 land/2010/2020 titles=1"},
		{text: "crop,kg^", needs: names("kg"), want: "csv ,2 crop/kg"},
		{text: "crop,kg\n^rye,4\n", needs: names("rye"), want: "csv ,2 crop/kg"},
		{text: ",crop\n^0,rye\n", needs: names("rye"), want: "csv ,2 /crop"},
		{text: "Title\ncrop;kg\n^rye;4\n", needs: names("kh"), want: "csv ;2 crop/kg titles=1"},
		{text: "a,b\n^x,y,z\np,q,r\n", reading: yes, want: "csv ,2 a/b"},
		{text: ",name\n^x,ann\n", reading: yes, want: "csv ,2 /name"},
		{text: "People,\nname,hue\n^ann,red\n", reading: yes, want: "csv ,2 name/hue titles=1"},
		{text: "1,2\n^3,4\n", reading: yes, want: "csv ,2 1/2"},
		{text: "\na,\"b\n1,2\n", reading: yes, want: "!line 2 has an unclosed quote"},
		{text: "Title,\ncrop,kg\nrye,4\n", reading: no, want: "csv ,2"},
		{text: "kg\n^4\n5\n", want: "csv ,1 kg"},
		{text: "4\n5\n", want: "csv ,1"},
		{text: "kg\n^1,5\n2\n3,25\n", want: "csv ;1 kg"},
		{text: "kg\n^1,5\n3,25\n", needs: names("kg"), want: "csv ;1 kg"},
		{text: "tags\n^a|b\nc|d\n", needs: names("tags"), want: "csv ,1 tags"},
		{text: "a,b:c\n^1,5:2\n", reading: job.Reading{Sep: ":"}, want: "csv :2 a,b/c"},
		{text: "\"a\tb\n^\"1\t2\n", reading: job.Reading{Format: job.TSV}, want: "tsv \t2 \"a/b"},
	})
}

func TestEveryFieldOfATable(t *testing.T) {
	const above = "\ufeffskipped\r\nsep=;\r\n#\"note\r\nHarvest;\r\n\r\n\"crop\nname\"; kg\r\n"
	head := []byte(above + "#more\r\nrye; 4\r\n")
	got, err := Layout("-", head, true, job.Reading{SkipLines: 1, Comment: "#"}, job.Needs{}, nil)
	clear(head)
	want := job.Layout{
		Format: job.CSV, Newline: '\n', LineEnd: "\r\n", Start: int64(len(above)), StartLines: 7,
		Sep: ";", SpaceAfterSep: true, HeaderRepeats: true, Width: 2, Names: []string{"crop\nname", "kg"},
		Titles: "sep=;\r\nHarvest;\r\n\r\n", Header: "\"crop\nname\"; kg\r\n", TitleRows: 1,
		Sample: job.Sample{Rows: "#more\r\nrye; 4\r\n", Whole: true},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v, %v\nwant %#v", got, err, want)
	}
}

func TestUnnamedInput(t *testing.T) {
	const json = `{"a":1,"b":{"c":2}}` + "\n" + `{"d":3,"a":4}` + "\n"
	check(t, "-", nil, []example{
		{text: "", want: "text"},
		{text: "", needs: names("a"), want: "tsv \t0"},
		{text: "\ufeff^one fish\r\ntwo fish\r\n", want: `text "\r\n"`},
		{text: "city,temp\n^oslo,3\n", want: "csv ,2 city/temp"},
		{text: "city,temp\n^new york,3\n", needs: field(1), want: "csv ,2 city/temp"},
		{text: "city\ttemp\n^oslo\t3\n", want: "tsv \t2 city/temp"},
		{text: "Cities\n\ncity,temp\n^oslo,3\n", want: "csv ,2 city/temp titles=1"},
		{text: "city,hue\n^oslo,red\n", needs: names("hue"), want: "csv ,2 city/hue"},
		{text: "city,hue\n^oslo,red\n", needs: names("heu"), want: "csv ,2 city/hue"},
		{text: "city,hue\n^oslo,red\n", reading: job.Reading{Header: job.Yes}, want: "csv ,2 city/hue"},
		{text: "PID CMD\n^1 init\n", reading: job.Reading{Header: job.Yes}, want: "text"},
		{text: "n\n^1\n2\n", needs: names("n"), want: "csv ,1 n"},
		{text: "n\n1\n2\n", want: "text"},
		{text: "city,hue\noslo,red\n", want: "text"},
		{text: "oslo,3\nlima,19\n", want: "text"},
		{text: "oslo,3\nlima,19\n", needs: field(2), want: "csv ,2"},
		{text: "oslo,3\nnew york,19\n", needs: field(2), want: "csv ,2"},
		{text: "oslo,3\nbad\nlima,19\n", needs: field(2), want: "csv ,2"},
		{text: "san jose,3\nnew york,19\n", needs: sumOf(2), want: "csv ,2"},
		{text: "a 1 b,c\nd 2 e,f\n", needs: sumOf(2), want: "text"},
		{text: "a b,c d\ne f,g h\n", needs: field(3), want: "text"},
		{text: "oslo\t3\nlima\t19\n", needs: field(2), want: "tsv \t2"},
		{text: "san jose\t3\nnew york\t19\n", needs: field(2), want: "!--format tsv or --format text"},
		{text: "oslo,3\nlima,19\n", needs: field(1), want: "!--format csv or --format text"},
		{text: "ann,red\nbob,red\n", needs: field(2), want: "!--no-header"},
		{text: "Well, it rained\nThen, it stopped\n", needs: field(2), want: "text"},
		{text: "pear 7\nfig 1\n", needs: field(2), want: "text"},
		{text: json, needs: names("a"), want: "jsonl a/b/d"},
		{text: `{"a":` + "\n" + json, needs: names("a"), want: "jsonl a/b/d"},
		{text: json, needs: field(2), want: "text"},
		{text: accessLine + "noise\n", needs: names("ip"), want: "access"},
		{text: "noise\n" + accessLine + accessLine, needs: names("ip"), want: "access"},
		{text: accessLine, needs: field(1), want: "text"},
		{text: "at=info msg=\"a,b\"\nat=warn took=1,2\n", needs: names("at"), want: "logfmt at/msg/took"},
		{text: "[info] up\n", needs: names("at"), want: "text"},
		{text: "a,b\n1,2\n", reading: job.Reading{Pattern: `(?P<x>\w)`}, want: "text x"},
		{text: "a,b\n1,2\n", reading: job.Reading{RecordStart: `a`}, want: "text"},
		{text: "one\ntwo\n^", reading: job.Reading{SkipLines: 5}, want: "text"},
	})
	check(t, "a.log-20240101.gz", nil, []example{
		{text: "city,temp\noslo,3\n", want: "text"},
		{text: "city,temp\noslo,3\n", needs: names("city"), want: "text"},
		{text: json, needs: names("a"), want: "jsonl a/b/d"},
	})
	check(t, "a.jsonl", nil, []example{{text: "\ufeff^" + json, want: "jsonl a/b/d"}})
}

func TestBareWordsNameColumnsThatExist(t *testing.T) {
	file := job.Needs{Optional: []string{"file"}}
	check(t, "-", nil, []example{
		{text: "File,fault\n^a.c,leak\nb.c,race\n", needs: file, want: "csv ,2 File/fault"},
		{text: `{"file":"a.c"}`, needs: file, want: "jsonl file"},
		{text: "file=a.c at=7\n", needs: file, want: "logfmt file/at"},
		{text: `{"path":"a.c"}`, needs: file, want: "text"},
		{text: "file\nfolder\n", needs: file, want: "text"},
		{text: "saw, file\nand then a rasp\nand a plane\n", needs: file, want: "text"},
	})
	check(t, "a.csv", nil, []example{
		{text: "file\n^a.c\n", needs: file, want: "csv ,1 file"},
		{text: "file,3\nsaw,4\n", needs: file, want: "csv ,2"},
		{text: "path,fault\na.c,leak\n", needs: file, want: "!--no-header"},
	})
}

func TestAllFields(t *testing.T) {
	all := job.Needs{AllFields: true}
	check(t, "a.log", nil, []example{
		{text: `{"a":1}`, needs: all, want: "jsonl a"},
		{text: accessLine, needs: all, want: "access"},
		{text: "a=1 b=2\n", needs: all, want: "logfmt a/b"},
		{text: "a,b\n1,2\n", needs: all, want: "text"},
	})
	if l, err := Layout("a.txt", []byte("1 al\n2 bo  x\n"), true, job.Reading{}, all, nil); l.Width != 3 || err != nil {
		t.Errorf("got %d fields, %v; want 3", l.Width, err)
	}
}

func TestDecimalCommaIsNoSeparator(t *testing.T) {
	comma := func(n int) job.Needs { return job.Needs{MaxPosition: n, Numeric: []int{n}, Mark: decimal.Comma} }
	check(t, "a.csv", nil, []example{
		{text: "1,5\n3\n2,25\n", needs: comma(1), want: "csv ;1"},
		{text: "1,5\n2,25\n", needs: comma(2), want: "csv ,2"},
		{text: "\"1,5\",7\n", needs: comma(1), want: "csv ,2"},
	})
	check(t, "-", nil, []example{
		{text: "1,5\n2,25\n", needs: comma(1), want: "text"},
		{text: "rye 1,5\noat 2,25\n", needs: comma(2), want: "text"},
		{text: "rye,\"1,5\"\noat,2\n", needs: comma(2), want: "csv ,2"},
	})
}

func TestLaterInputs(t *testing.T) {
	layout := func(name, text string, r job.Reading, needs job.Needs) *job.Layout {
		l, err := Layout(name, []byte(text), true, r, needs, nil)
		if err != nil {
			t.Fatal(err)
		}
		return &l
	}
	for _, name := range []string{"b.csv", "part-00001"} {
		check(t, name, layout("a.csv", "crop,kg\nrye,4\n", job.Reading{}, job.Needs{}), []example{
			{text: "crop,kg\n^", want: "csv ,2 crop/kg"},
			{text: "KG;Crop\n^NA;rye\n", want: "csv ;2 KG/Crop"},
			{text: "oat,1\n", want: "csv ,2"},
			{text: "ann,red\n", want: "!--no-header"},
		})
		check(t, name, layout("a.csv", "rye,4\n", job.Reading{}, job.Needs{}), []example{
			{text: "oat,NA\n", want: "csv ,2"},
			{text: "crop,kg\n^oat,1\n", want: "csv ,2 crop/kg"},
		})
	}
	check(t, "b", layout("a", "one fish\n", job.Reading{}, job.Needs{}), []example{{text: "crop,kg\nrye,4\n", want: "text"}})
	check(t, "b", layout("a.jsonl", "{}\n", job.Reading{}, job.Needs{}), []example{{text: `{"a":1}`, want: "jsonl a"}})
	check(t, "b.log", layout("a.log", accessLine, job.Reading{}, names("ip")), []example{{text: "noise\n", needs: names("ip"), want: "access"}})
}

func TestPlainSort(t *testing.T) {
	plain := job.Needs{PlainSort: true}
	check(t, "a.jsonl", nil, []example{
		{text: "\ufeffcrop,kg\r\nrye,4\r\n", needs: plain, want: "lines"},
		{text: "a\rb\r", needs: plain, want: "lines"},
		{text: "a\nb\x00^c", needs: plain, reading: job.Reading{ZeroEnded: true, SkipLines: 1}, want: `lines "\x00"`},
		{text: "a\n", needs: plain, reading: job.Reading{RecordStart: "a"}, want: "text"},
		{text: "a;b\n^1;2\n", needs: plain, reading: job.Reading{Sep: ";"}, want: "csv ;2 a/b"},
	})
	check(t, "a.csv", nil, []example{
		{text: "a,b\n1,2\n", reading: job.Reading{Format: job.Lines}, want: "lines"},
		{text: "\ufeffa,b\n1,2\n", reading: job.Reading{Format: job.Tera}, want: `tera ""`},
	})
}

func TestLongRecordsAskForMore(t *testing.T) {
	long := strings.Repeat("y", 3*HeadSize)
	for _, c := range []struct {
		name string
		example
		calls int
	}{
		{"a.csv", example{text: long + ",n\nx,1\n", want: "csv ,2 " + long + "/n"}, 3},
		{"a.csv", example{text: "k,n\n" + long + ",1\n", want: "csv ,2 k/n"}, 3},
		{"a.tsv", example{text: "k\tn\n" + long + "\t1\n", needs: names("n"), want: "tsv \t2 k/n"}, 1},
		{"a.csv", example{text: strings.Repeat("\n", HeadSize) + "k,n\nx,1\n", want: "csv ,2 k/n"}, 2},
		{"a.csv", example{text: long + "\nx,1\n", reading: job.Reading{SkipLines: 1}, want: "csv ,2"}, 3},
		{"-", example{text: `{"a":"` + long + `"}`, needs: names("a"), want: "jsonl a"}, 3},
		{"-", example{text: strings.Repeat(long, 20), want: "text"}, 5},
		{"-", example{text: long, needs: job.Needs{PlainSort: true}, want: "lines"}, 1},
	} {
		l, err, calls := job.Layout{}, ErrShortHead, 0
		for size := HeadSize; errors.Is(err, ErrShortHead); size *= 2 {
			l, err = Layout(c.name, []byte(c.text[:min(size, len(c.text))]), size >= len(c.text), c.reading, c.needs, nil)
			calls++
		}
		if err != nil || summary(l) != c.want || calls != c.calls {
			t.Errorf("%.20q: got %.20s, %v after %d calls; want %.20s after %d", c.text, summary(l), err, calls, c.want, c.calls)
		}
	}
}

func FuzzLayout(f *testing.F) {
	for i, seed := range []string{"sep=;\nT;\n\na;b\n1,5;\"x\ny\"\n", "a, \"b\"\r1, 2\r", "#\n{\"a\":1}\n", "a=1 b=2\n", accessLine} {
		f.Add(seed, uint8(i*37))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		name := []string{"-", "a.csv", "a.tsv", "a.log"}[choice&3]
		needs := []job.Needs{{}, names("a"), field(1), sumOf(2)}[choice>>2&3]
		reading := []job.Reading{{}, {Header: job.Yes}, {Comment: "#"}, {SkipLines: 1}}[choice>>4&3]
		whole := choice>>6 != 3
		l, err := Layout(name, []byte(text), whole, reading, needs, nil)
		if err != nil {
			if whole && errors.Is(err, ErrShortHead) {
				t.Fatal("asked for more than the whole")
			}
			return
		}
		above := text[:l.Start]
		if l.Format.Delimited() && l.Names != nil && len(l.Names) != l.Width {
			t.Errorf("%d names for %d columns", len(l.Names), l.Width)
		}
		if !strings.HasSuffix(above, l.Header) && !strings.HasSuffix(above+l.LineEnd, l.Header) {
			t.Errorf("header %q does not end %q", l.Header, above)
		}
		if _, err := Layout(name, []byte(text), whole, reading, needs, &l); err != nil {
			t.Errorf("refused as a second input: %v", err)
		}
	})
}

func BenchmarkLayout(b *testing.B) {
	table := "day,symbol,price,volume,account\n" + strings.Repeat("2024-03-01,ACME,170.52,25643,acct-00417\n", 1500)
	for label, c := range map[string]struct {
		name, text string
		needs      job.Needs
	}{
		"csv by name":     {"a.csv", table, names("price")},
		"csv by position": {"a.csv", table, sumOf(3)},
		"unnamed csv":     {"-", table, job.Needs{}},
		"access":          {"a.log", strings.Repeat(accessLine, 700), names("ip")},
		"jsonl":           {"a.jsonl", strings.Repeat(`{"user":"ann","req":{"bytes":5,"path":"/a"}}`+"\n", 1400), names("user")},
	} {
		head := []byte(c.text)
		first, err := Layout(c.name, head, false, job.Reading{}, c.needs, nil)
		if err != nil {
			b.Fatal(err)
		}
		for order, first := range map[string]*job.Layout{"first": nil, "later": &first} {
			b.Run(label+"/"+order, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					_, _ = Layout(c.name, head, false, job.Reading{}, c.needs, first)
				}
			})
		}
	}
}
