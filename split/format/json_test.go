package format

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"mrx/internal/job"
	"mrx/internal/value/column"
)

// randomJSON returns a compact value whose strings look like JSON's own punctuation.
func randomJSON(r *rand.Rand, depth int) string {
	var parts []string
	switch kind := r.IntN(4); {
	case depth == 0 || kind == 0:
		return pick(r, "1", "-20.5e3", "null", "true", `"`+randomText(r, 5, "a", " ", `\"`, `\\`, "},{", "][", ":", `\u00e9`)+`"`)
	case kind == 1:
		for range r.IntN(4) {
			parts = append(parts, randomJSON(r, depth-1))
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	for range r.IntN(4) {
		parts = append(parts, pick(r, `"a":`, `"b":`, `"":`)+randomJSON(r, depth-1))
	}
	return "{" + strings.Join(parts, ",") + "}"
}

// framed writes values as a program might, from the first record on, and says what reading them gives.
func framed(t *testing.T, r *rand.Rand, framing job.Framing, compact []string) (text string, want outcome) {
	indent := pick(r, "", "  ", "\t")
	var b bytes.Buffer
	for i, value := range compact {
		start := b.Len()
		if indent == "" {
			b.WriteString(value)
		} else if err := json.Indent(&b, []byte(value), "", indent); err != nil {
			t.Fatal(err)
		}
		want.records = append(want.records, record{start, b.Len(), values(value + "\n")})
		switch {
		case framing == job.Values:
			b.WriteString(pick(r, "\n", " ", "\r\n\n"))
		case i == len(compact)-1:
			b.WriteString(pick(r, "]", "\n]\n", "] []"))
		default:
			b.WriteString(pick(r, ",", ",", ",\n  ", "\n, ", "]\n[", "][][ "))
		}
	}
	want.failedAt = -1
	return b.String(), want
}

func framedLayout(framing job.Framing) job.Layout {
	layout := layoutOf(job.JSONL)
	layout.Framing = framing
	return layout
}

var wholeRecords = Request{Fields: []column.Field{recordField}}

func TestFramedJSONIsReadAlikeEveryWay(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	for range 1000 {
		framing := pick(r, job.Values, job.Elements)
		kinds := values(randomJSON(r, 3), randomJSON(r, 3), randomJSON(r, 1))
		var compact []string
		for range 1 + r.IntN(20) {
			compact = append(compact, pick(r, kinds...))
		}
		text, want := framed(t, r, framing, compact)
		layout := framedLayout(framing)
		checkEveryWay(t, r, layout, wholeRecords, text, want)

		// Damage gives the same records and faults too, wherever the data is cut.
		at := 1 + r.IntN(len(text)-1)
		text = text[:at] + pick(r, "", "x"+text[at:], text[at+1:], "}"+text[at:])
		got := newReader(t, layout, wholeRecords, text).atOnce()
		for _, other := range []outcome{
			newReader(t, layout, wholeRecords, text).inWindows(r, 30),
			newReader(t, layout, wholeRecords, text).asStream(r, 30),
		} {
			if !other.sameAs(got) {
				t.Fatalf("%q\ngot %v\nwant %v", text, other, got)
			}
		}
	}
}

func TestNoCutOffArrayIsReadWithoutError(t *testing.T) {
	const text = `{"a":[1,"]"]}, 25, "x\u00e9", true` + "\n]"
	for end := 1; end < len(text); end++ {
		got := newReader(t, framedLayout(job.Elements), wholeRecords, text[:end]).atOnce()
		checkMentions(t, strings.Join(got.messages, "\n"), "cut off")
	}
}

func TestLongJSONValuesAreCompacted(t *testing.T) {
	long := `{"":[` + strings.Repeat(`{"a b":[1.0,"\u0001 "]},`, 2000) + `[]],"z":{}}`
	text, want := framed(t, rand.New(rand.NewPCG(1, 3)), job.Values, values(long))
	text = strings.Replace(text, ":", " :", 1)
	if got := newReader(t, framedLayout(job.Values), wholeRecords, text).atOnce(); got.records[0].values[0] != long+"\n" {
		t.Errorf("got %.80q, want %.80q", got.records[0].values[0], want.records[0].values[0])
	}
}

// A wrong guess has a split read twice, the second time alone.
func TestJSONGuessesAreNearlyAlwaysRight(t *testing.T) {
	r := rand.New(rand.NewPCG(8, 8))
	guesses, wrong := 0, 0
	for range 60 {
		framing := pick(r, job.Values, job.Elements)
		var compact []string
		for range 30 {
			compact = append(compact, `{"id":7,"more":`+randomJSON(r, 4)+`}`)
		}
		text, want := framed(t, r, framing, compact)
		reader := newReader(t, framedLayout(framing), wholeRecords, text)
		for i, next := range want.records[1:20] {
			for at := want.records[i].start; at < next.start; at++ {
				if guesses++; at+reader.cutter.Guess(reader.data[at:], int64(at)) != next.start {
					wrong++
				}
			}
		}
	}
	if wrong*50 > guesses {
		t.Errorf("%d of %d guesses are wrong", wrong, guesses)
	}
	t.Logf("%d of %d guesses are wrong", wrong, guesses)
}

func TestEndFinderMeasuresAValueOfManyLines(t *testing.T) {
	endIn := EndFinder(framedLayout(job.Elements), []byte(`{"a":["\`))
	if first, second := endIn([]byte("\"]}\"\n]")), endIn([]byte("\n},{}")); first != -1 || second != 1 {
		t.Errorf("got %d and %d, want -1 and 1", first, second)
	}
}
