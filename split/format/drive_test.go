package format

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrx/internal/job"
	"mrx/internal/value/column"
)

const (
	absent = "<absent>"
	bad    = "<bad>"
)

var (
	lineField   = column.Field{Kind: column.Line}
	recordField = column.Field{Kind: column.Record}
)

func at(positions ...int) (fields []column.Field) {
	for _, p := range positions {
		fields = append(fields, column.Field{Kind: column.Position, Position: p})
	}
	return fields
}

func named(names ...string) (fields []column.Field) {
	for _, name := range names {
		fields = append(fields, column.Field{Kind: column.Name, Name: name})
	}
	return fields
}

func layoutOf(format job.Format) job.Layout {
	return job.Layout{Format: format, Newline: '\n', LineEnd: "\n"}
}

func tableOf(names ...string) job.Layout {
	layout := layoutOf(job.CSV)
	layout.Sep, layout.Width, layout.Names = ",", len(names), names
	return layout
}

func pick[T any](r *rand.Rand, options ...T) T { return options[r.IntN(len(options))] }

func randomText(r *rand.Rand, most int, pieces ...string) string {
	var b strings.Builder
	for range r.IntN(most) {
		b.WriteString(pick(r, pieces...))
	}
	return b.String()
}

// record is what a scanner made of one record. A bad one has the one value bad.
type record struct {
	start, end int
	values     []string
}

// outcome is all that came of reading an input.
type outcome struct {
	records  []record
	failedAt int // -1 unless Scan gave an error
	messages []string
}

func (o *outcome) add(batch *column.Batch, base int) {
	first := len(o.records)
	for row := range batch.Len {
		rec := record{start: base + int(batch.Starts[row]), end: base + int(batch.Ends[row])}
		for _, v := range batch.Columns {
			value := strings.Clone(v.Text[row])
			if v.Tag(row) == column.Absent {
				value += absent
			}
			rec.values = append(rec.values, value)
		}
		o.records = append(o.records, rec)
	}
	for _, fault := range batch.Faults {
		o.records[first+fault.Row].values = []string{bad}
		o.messages = append(o.messages, fault.Err.Error())
	}
}

func (o outcome) values() (values [][]string) {
	for _, rec := range o.records {
		values = append(values, rec.values)
	}
	return values
}

func (o outcome) sameAs(other outcome) bool {
	return o.failedAt == other.failedAt && slices.EqualFunc(o.records, other.records, func(a, b record) bool {
		return a.start == b.start && a.end == b.end && slices.Equal(a.values, b.values)
	})
}

func (o outcome) String() string {
	var b strings.Builder
	for _, rec := range o.records {
		fmt.Fprintf(&b, "\n\t%d-%d %q", rec.start, rec.end, rec.values)
	}
	return fmt.Sprintf("%s\n\tfailed at %d", &b, o.failedAt)
}

// reader gives one input to a scanner in the ways that the engine may.
type reader struct {
	outcome
	t       testing.TB
	data    []byte
	scanner Scanner
	cutter  Cutter
	batch   column.Batch
	done    int
}

func newReader(t testing.TB, layout job.Layout, request Request, text string) *reader {
	t.Helper()
	scanner, err := NewScanner(layout, request)
	if err != nil {
		t.Fatal(err)
	}
	cutter, err := NewCutter(layout, request.Reading)
	if err != nil {
		t.Fatal(err)
	}
	return &reader{outcome: outcome{failedAt: -1}, t: t, data: []byte(text), scanner: scanner, cutter: cutter}
}

func (r *reader) before(end int) bool { return r.done < end && r.failedAt < 0 }

// scan makes one call, and reports whether it consumed anything.
func (r *reader) scan(end, limit int, edge Edge) bool {
	batch := &r.batch
	n, err := r.scanner.Scan(r.data[r.done:end:end], limit, edge, batch)
	if n == 0 && err == nil && edge != More || batch.Len > column.BatchRows || batch.Len > 0 && int(batch.Starts[batch.Len-1]) >= limit {
		r.t.Fatalf("Scan(%q, %d, %d) consumed %d bytes in %d rows", r.data[r.done:end], limit, edge, n, batch.Len)
	}
	for _, v := range batch.Columns {
		if v.Len() != batch.Len || len(v.Tags) != 0 && len(v.Tags) != batch.Len {
			r.t.Fatalf("a column of %d rows and %d tags in a batch of %d", v.Len(), len(v.Tags), batch.Len)
		}
	}
	r.add(batch, r.done)
	if r.done += n; err != nil {
		r.failedAt, r.messages = r.done, append(r.messages, err.Error())
	}
	return n > 0
}

func (r *reader) atOnce() outcome {
	for r.before(len(r.data)) {
		r.scan(len(r.data), len(r.data), End)
	}
	return r.outcome
}

func (r *reader) inWindows(random *rand.Rand, step int) outcome {
	for end := 0; r.before(len(r.data)); {
		edge := More
		if end == len(r.data) {
			edge = End
		}
		if end == r.done || !r.scan(end, 1+random.IntN(step), edge) {
			end = min(len(r.data), end+1+random.IntN(step))
		}
	}
	return r.outcome
}

func (r *reader) asStream(random *rand.Rand, step int) outcome {
	for seen := 0; seen < len(r.data); {
		seen = min(len(r.data), seen+1+random.IntN(step))
		for cut := r.done + r.cutter.Whole(r.data[r.done:seen]); r.before(cut); {
			r.scan(cut, 1+random.IntN(step), Boundary)
		}
	}
	return r.atOnce()
}

// checkEveryWay reads text at once, in windows and as a stream.
func checkEveryWay(t testing.TB, random *rand.Rand, layout job.Layout, request Request, text string, want outcome) {
	t.Helper()
	step := pick(random, 5, 40, 400, 4000) + len(text)/20
	atOnce := newReader(t, layout, request, text).atOnce()
	for way, got := range []outcome{
		atOnce,
		newReader(t, layout, request, text).inWindows(random, step),
		newReader(t, layout, request, text).asStream(random, step),
	} {
		if !got.sameAs(want) || !slices.Equal(got.messages, atOnce.messages) {
			t.Fatalf("way %d, %+v, %+v\n%q\ngot %v\nwant %v", way, layout, request.Reading, text, got, want)
		}
	}
}

// checkValues wants these values of text however it is read, and returns the
// messages of its faults and error.
func checkValues(t *testing.T, layout job.Layout, request Request, text string, want ...[]string) string {
	t.Helper()
	got := newReader(t, layout, request, text).atOnce()
	if !slices.EqualFunc(got.values(), want, slices.Equal) {
		t.Fatalf("%q:\ngot  %q\nwant %q", text, got.values(), want)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 20 {
		checkEveryWay(t, random, layout, request, text, got)
	}
	return strings.Join(got.messages, "\n")
}

func values(v ...string) []string { return v }

func checkMentions(t *testing.T, message string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(message, part) {
			t.Errorf("%q does not mention %q", message, part)
		}
	}
}
