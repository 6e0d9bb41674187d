package parquet

import (
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/value/column"
)

func BenchmarkDraft(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 0))
	for name, draw := range map[string]func() string{
		"names":  func() string { return fmt.Sprint("name", r.IntN(500)) },
		"prices": func() string { return fmt.Sprintf("%d.%02d", r.IntN(2000), r.IntN(100)) },
		"ids":    func() string { return fmt.Sprintf("id%016x", r.Uint64()) },
		"times": func() string {
			return fmt.Sprintf("2024-03-01T10:%02d:%02d.%03dZ", r.IntN(60), r.IntN(60), r.IntN(1000))
		},
	} {
		v := &column.Vector{Text: make([]string, 100_000)}
		for i := range v.Text {
			v.Text[i] = draw()
		}
		table := NewTable(Options{Columns: []Column{{Name: name}}, Memory: EncoderMemory(memory.GiB)})
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				e := table.NewEncoder(io.Discard)
				if err := e.Write([]*column.Vector{v}, 0, v.Len()); err != nil {
					b.Fatal(err)
				}
				if err := e.Close(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*v.Len()), "ns/value")
		})
	}
}
