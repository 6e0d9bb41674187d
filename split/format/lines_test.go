package format

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mrx/internal/job"
	"mrx/internal/value/column"
)

// naiveLines gives each record's first and third fields, its line and itself.
func naiveLines(text string, layout job.Layout, reading job.Reading) outcome {
	newline := string(rune(layout.Newline))
	trim := func(s string) string {
		if s = strings.TrimSuffix(s, newline); layout.Format == job.Text && newline == "\n" {
			return strings.TrimSuffix(s, "\r")
		}
		return s
	}
	o, start, end := outcome{failedAt: -1}, regexp.MustCompile(reading.RecordStart), 0
	var texts []string
	for line := range strings.SplitAfterSeq(text, newline) {
		end += len(line)
		comment := reading.Comment != "" && strings.HasPrefix(line, reading.Comment)
		switch last := len(texts) - 1; {
		case line == "":
		case comment:
			if last >= 0 && reading.RecordStart != "" {
				o.records[last].end = end
			}
		case last < 0 || start.MatchString(trim(line)):
			o.records, texts = append(o.records, record{start: end - len(line), end: end}), append(texts, line)
		default:
			o.records[last].end, texts[last] = end, texts[last]+line
		}
	}
	for i, whole := range texts {
		fields := append(strings.FieldsFunc(trim(whole), func(c rune) bool {
			return c == ' ' || c == '\t' || c == '\n' || c == '\r' && reading.RecordStart != ""
		}), absent, absent, absent)
		o.records[i].values = values(fields[0], fields[2], trim(whole), strings.TrimSuffix(whole, newline)+newline)
	}
	return o
}

func TestLinesAgainstNaiveSplit(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	for range 1000 {
		layout := job.Layout{Format: pick(r, job.Text, job.Lines), Newline: pick[byte](r, '\n', '\n', '\r', 0)}
		reading := job.Reading{Comment: pick(r, "", "#"), RecordStart: pick(r, "", "", `^\d\d:`, `^\S`, `:$`, `^$`)}
		text := randomText(r, pick(r, 10, 100, 100, 100, 3000), "\n", "\n", "\n", "\r\n", "\x00", " ", " ", "\t", "#", "12:", "word", "a few more words")
		request := Request{Reading: reading, Fields: append(at(1, 3), lineField, recordField)}
		checkEveryWay(t, r, layout, request, text, naiveLines(text, layout, reading))
	}
}

func TestOneScanIsBounded(t *testing.T) {
	long := strings.Repeat("x", 3*scanSpan)
	for _, layout := range []job.Layout{layoutOf(job.Text), tableOf("a")} {
		checkValues(t, layout, Request{Fields: at(1)}, "a\n"+long+"\nb", values("a"), values(long), values("b"))
		for _, line := range values("\n", "a\n", long[:999]+"\n") {
			in := newReader(t, layout, Request{}, strings.Repeat(line, 3*scanSpan/len(line)))
			if in.scan(len(in.data), len(in.data), End); in.done > scanSpan+len(line) {
				t.Errorf("%s: one Scan takes %d bytes", layout.Format, in.done)
			}
		}
	}
}

func TestGuessOfLines(t *testing.T) {
	for _, c := range []struct {
		start, text string
		want        int
	}{
		{"", "\nab\n", 1}, {"", "ab\ncd\n", 3}, {"", "ab", -1},
		{`^\d`, "1\n at\n2 up\n", 6}, {`^\d`, "1\n at\n", -1},
	} {
		in := newReader(t, layoutOf(job.Text), Request{Reading: job.Reading{RecordStart: c.start}}, c.text)
		if got := in.cutter.Guess(in.data, 0); got != c.want {
			t.Errorf("Guess(%q) = %d, want %d", c.text, got, c.want)
		}
	}
}

func TestCompleteRefusesWhatHasNoColumn(t *testing.T) {
	for _, c := range []struct {
		format job.Format
		fields []column.Field
		text   string
	}{
		{job.Text, at(1), "1 \n1 2\n"},
		{job.Logfmt, named("a"), "a=1\na=1 b=2\n"},
		{job.JSONL, named("a"), `{"a":1}` + "\n" + `{"a":1,"b":2}`},
	} {
		checkMentions(t, checkValues(t, layoutOf(c.format), Request{Fields: c.fields, Complete: true}, c.text, values("1"), values(bad)), "--map")
	}
}

func TestAccess(t *testing.T) {
	const front, when = `192.0.2.1 - - [01/Jan/2026:00:00:00 +0000] `, "01/Jan/2026:00:00:00 +0000"
	request := Request{Fields: named(AccessNames()...)}
	for rest, want := range map[string][]string{
		`"GET /a?b=1 HTTP/1.1" 200 5 "-" "curl/8"`:         {"GET", "/a?b=1", "HTTP/1.1", "200", "5", "-", "curl/8"},
		`"GET /a b HTTP/2" 404 -`:                          {"GET", "/a b", "HTTP/2", "404", "-", absent, absent},
		`"GET /\"x\" HTTP/1.0" 200 5 "r\\" "a \"b\"" 0.25`: {"GET", `/\"x\"`, "HTTP/1.0", "200", "5", `r\\`, `a \"b\"`},
		`"-" 408 0 "" "-" "more"`:                          {absent, "-", absent, "408", "0", "", "-"},
		`"GET /" 200 5 17`:                                 {"GET", "/", absent, "200", "5", absent, absent},
	} {
		checkValues(t, layoutOf(job.Access), request, "\n"+front+rest+"\r\n \n", append(values("192.0.2.1", "-", when), want...))
		if !LooksLikeAccess([]byte(front + rest + "\r\n")) {
			t.Errorf("%s does not look like an access line", rest)
		}
	}
	checkValues(t, layoutOf(job.Access), Request{Fields: append(named("User"), at(2)...)}, `::1 id Ann Lee [t] "-" 200 1`, values("Ann Lee", "id"))
	checkValues(t, layoutOf(job.Access), Request{Fields: named("bytes"), Reading: job.Reading{RecordStart: `^\d`}}, front+"\"-\" 200 1\r\n more\n", values("1"))
	for _, line := range values("some text", front+`"GET /" 200`, front+`"GET /" OK 5`, front+`"GET /" 200 5x`,
		front+`"GET /" 200 5 "-" "open`, "192.0.2.9, "+front+`"GET /" 200 5`) {
		checkMentions(t, checkValues(t, layoutOf(job.Access), request, line, values(bad)), "--pattern")
		checkValues(t, layoutOf(job.Access), Request{Fields: []column.Field{lineField}}, line, values(line))
	}
}

func TestLogfmt(t *testing.T) {
	checkValues(t, layoutOf(job.Logfmt), Request{Fields: append(named("at", "msg"), at(1)...)},
		`at=info msg="a \"b\"\n\u00e9 \d at=no"`+"\n\n"+`x=1  at= msg=a=b`+"\r\nat=1 at=2 msg\nlater=1\nmsg=\"open\n",
		values("info", "a \"b\"\né \\d at=no", "at=info"), values("", "a=b", "x=1"), values("2", "", "at=1"),
		values(absent, absent, "later=1"), values(bad))
	for line, want := range map[string]bool{`a=1 b="x y" a=` + "\n": true, "a=1 b": false, `a=1 b="x`: false, "a=1 =2 b=3": false} {
		if keys, wellFormed := slices.Collect(LogfmtKeys(line)), IsLogfmt(line); !slices.Equal(keys[:2], values("a", "b")) || wellFormed != want {
			t.Errorf("%q: got %q, %v", line, keys, wellFormed)
		}
	}
}

func TestPattern(t *testing.T) {
	reading := job.Reading{Pattern: `^(\d+) (?:(?P<level>[A-Z]+)|<(?P<level>\w+)>)(?: (?P<text>.*))?$`}
	if names, err := PatternNames(reading.Pattern); err != nil || !slices.Equal(names, values("level", "text")) {
		t.Errorf("got %q, %v", names, err)
	}
	fields := append(at(1), named("level", "text")...)
	checkValues(t, layoutOf(job.Text), Request{Reading: reading, Fields: fields}, "1 INFO up\r\n\n2 <warn>\nno\n",
		values("1", "INFO", "up"), values("2", "warn", absent), values(bad))
	checkValues(t, layoutOf(job.Text), Request{Reading: reading, Fields: []column.Field{lineField}}, "1 A\n\nno\n",
		values("1 A"), values(""), values(bad))
	reading.RecordStart = `^\d`
	checkValues(t, layoutOf(job.Text), Request{Reading: reading, Fields: fields}, "1 ERROR boom\r\n  at f()\r\n", values("1", "ERROR", "boom"))
}

func TestJSONL(t *testing.T) {
	request := Request{Fields: named("a", "b.c")}
	checkValues(t, layoutOf(job.JSONL), request, `{"a":"x\ty","b":{"c":1}}`+"\r\n \n"+`{"a":`+"\n{}",
		values("x\ty", "1"), values(bad), values(absent, absent))
	checkValues(t, layoutOf(job.JSONL), Request{}, "{}\n{\n", nil, values(bad))
	request.Reading.RecordStart = `^\{`
	checkValues(t, layoutOf(job.JSONL), request, "\n{\n \"a\": 1\n}\n\n{\n}\n", values("1", absent), values(absent, absent))
}

func TestTera(t *testing.T) {
	key, rest := "\n123456789", strings.Repeat("v", 90)
	request, text := Request{Fields: append(at(1, 2), recordField)}, strings.Repeat(key+rest, 700)
	want := slices.Repeat([][]string{{key, rest, key + rest}}, 700)
	checkValues(t, layoutOf(job.Tera), request, text, want...)
	checkMentions(t, checkValues(t, layoutOf(job.Tera), request, text[:250], want[:2]...), "only 50")
	in := newReader(t, layoutOf(job.Tera), request, text)
	for offset, want := range map[int]int{0: 100, 99: 1, 230: 70} {
		if got := in.cutter.Guess(in.data[offset:], int64(offset)); got != want {
			t.Errorf("Guess at %d = %d, want %d", offset, got, want)
		}
	}
}

func FuzzLogs(f *testing.F) {
	f.Add(`192.0.2.1 - - [t] "GET / HTTP/1.1" 200 5 "-" "a \"b\""`+"\n"+`a=1 path="x\ty"`, uint64(1))
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 0))
		request := Request{Fields: append(named("path", "agent"), at(2)...), Reading: job.Reading{RecordStart: pick(r, "", `^\w`)}}
		for _, layout := range []job.Layout{layoutOf(job.Access), layoutOf(job.Logfmt)} {
			checkEveryWay(t, r, layout, request, text, newReader(t, layout, request, text).atOnce())
		}
	})
}
