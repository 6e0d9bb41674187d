package logindex

import (
	"bytes"
	"context"
	"flag"
	"os"
	"strings"
	"testing"

	"mrx/internal/job"
	"mrx/internal/logindex/linetime"
)

var (
	benchLog   = flag.String("log", "", "the log that benchmarks read, in place of a made-up one")
	benchIndex = flag.String("index", "", "the index that benchmarks search")
	benchQuery = flag.String("query", "", "the words that they search for")
)

func BenchmarkPack(b *testing.B) {
	text := bytes.ReplaceAll([]byte(randomText(seeded(1), 1<<20)), []byte{'\r'}, []byte{'\n'})
	if *benchLog != "" {
		var err error
		text, err = os.ReadFile(*benchLog)
		must(b, err)
	}
	b.SetBytes(int64(len(text)))
	head := string(text[:min(len(text), linetime.HeadSize)])
	var stream bytes.Buffer
	for b.Loop() {
		stream.Reset()
		p, err := NewPacker(&stream, 16<<20)
		must(b, err)
		for at := 0; at < len(text); {
			end := min(len(text), at+96<<10)
			for end < len(text) && text[end-1] != '\n' {
				end++
			}
			must(b, p.Add(Lines{Log: job.Log{Name: "log"}, Head: head, Offset: int64(at), Text: text[at:end]}))
			at = end
		}
		must(b, p.Close())
	}
	b.ReportMetric(float64(stream.Len())/float64(len(text)), "packed/byte")
}

// BenchmarkSearch counts the lines of -index that match -query.
func BenchmarkSearch(b *testing.B) {
	if *benchIndex == "" {
		b.Skip("give -index and -query")
	}
	s := find(b, strings.Fields(*benchQuery)...)
	s.Limit = -1
	for b.Loop() {
		ix, err := Open(Disk(*benchIndex))
		must(b, err)
		_, err = ix.Search(context.Background(), s, nil)
		must(b, err)
		ix.Close()
	}
}
