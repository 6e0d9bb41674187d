package format

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"mrx/internal/job"
	"mrx/internal/value/column"
)

// workload is a kind of input that must be read quickly. Its line is a format
// for two numbers of varying length.
type workload struct {
	name    string
	layout  job.Layout
	request Request
	line    string
}

func workloads() []workload {
	const access = `198.51.100.%d - - [01/Jan/2026:00:00:00 +0000] "GET /catalog/%d HTTP/1.1" 200 66140 "-" "Go-http-client/2.0"` + "\n"
	table, two := tableOf("a", "b", "c", "d", "e"), Request{Fields: at(1, 3)}
	return []workload{
		{"csv", table, two, "S%d,2006-07-08,%d.74,48716,acct0323114\n"},
		{"quoted", table, two, `"S%d","2006-07-08","%d.74","a ""b"",` + "\n" + `c","acct0323114"` + "\r\n"},
		{"odd", table, two, "S%d,2006-07-08,%d.74,5\" pipe,acct0323114\n"},
		{"lines", layoutOf(job.Lines), Request{Fields: []column.Field{lineField}}, "%010d %088d\n"},
		{"field", layoutOf(job.Text), Request{Fields: at(7)}, access},
		{"access", layoutOf(job.Access), Request{Fields: named("path", "status")}, access},
		{"logfmt", layoutOf(job.Logfmt), Request{Fields: named("at", "took")}, `at=info id=%d msg="a \"b\"" took=%d` + "\n"},
		{"joined", layoutOf(job.Text), Request{Fields: at(2), Reading: job.Reading{RecordStart: `^\d\d:`}}, "10:02 ERROR %d\n  at f(%d)\n"},
	}
}

func (w workload) reader(t testing.TB, records int) *reader {
	r := rand.New(rand.NewPCG(1, 2))
	var b strings.Builder
	for range records {
		fmt.Fprintf(&b, w.line, r.IntN(250), r.IntN(20000))
	}
	return newReader(t, w.layout, w.request, b.String())
}

func (r *reader) skim() {
	for data := r.data; len(data) > 0; {
		n, err := r.scanner.Scan(data, len(data), End, &r.batch)
		if err != nil || len(r.batch.Faults) > 0 {
			r.t.Fatal(err, r.batch.Faults)
		}
		data = data[n:]
	}
}

func TestScanDoesNotAllocate(t *testing.T) {
	for _, w := range workloads() {
		in := w.reader(t, 3000)
		in.skim()
		if n := testing.AllocsPerRun(2, in.skim); n > 0 {
			t.Errorf("%s: %v allocations", w.name, n)
		}
	}
}

func BenchmarkScan(b *testing.B) {
	const records = 100_000
	for _, w := range workloads() {
		b.Run(w.name, func(b *testing.B) {
			in := w.reader(b, records)
			b.SetBytes(int64(len(in.data)))
			for b.Loop() {
				in.skim()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*records), "ns/record")
		})
	}
}

func BenchmarkWhole(b *testing.B) {
	for _, w := range workloads() {
		b.Run(w.name, func(b *testing.B) {
			in := w.reader(b, 20_000)
			b.SetBytes(int64(len(in.data)))
			for b.Loop() {
				in.cutter.Whole(in.data)
			}
		})
	}
}
