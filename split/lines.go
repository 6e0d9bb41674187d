package split

import (
	"context"
	"io"
	"math"
	"sync/atomic"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/job"
)

// ScanLines hands visit all the lines of a text, such as OpenText returns, without
// their ends and a batch at a time. A line may have up to longest bytes.
func (r Rules) ScanLines(name string, text io.Reader, longest memory.Size, visit func(lines []string) error) error {
	layout := job.Layout{Format: job.Lines, Newline: r.newline(), LineEnd: string(r.newline())}
	reader := Reader{
		Rules: Rules{Reading: job.Reading{Format: job.Lines, ZeroEnded: r.Reading.ZeroEnded}, First: &layout},
		Share: memory.Share{Longest: longest}, Done: new(atomic.Int64),
		Open: func(context.Context, Piece) (Bytes, error) {
			return Sequential(func(int64) (io.ReadCloser, error) { return io.NopCloser(text), nil }), nil
		},
	}
	// The text is read as one spooled chunk, of which neither packing nor layout is in doubt.
	whole := Piece{End: math.MaxInt64 / 2, Chunk: &Chunk{Layout: layout, Spool: 1, Last: true}}
	whole.File.Name = name
	var lines []string
	_, err := reader.Read(context.Background(), Split{Pieces: []Piece{whole}}, func(b *Batch) error {
		lines = lines[:0]
		for row, end := range b.Ends[:b.Len] {
			if b.data[end-1] == layout.Newline {
				end--
			}
			lines = append(lines, word.String(b.data[b.Starts[row]:end]))
		}
		return visit(lines)
	})
	return err
}
