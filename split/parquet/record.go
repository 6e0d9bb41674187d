package parquet

import (
	"mrx/internal/job"
	"mrx/internal/output/encode"
	"mrx/internal/value/column"
)

// record gives whole rows the text that Parquet lacks: that of CSV. It is what line()
// is, what a command reads, and what is kept of a bad record.
type record struct {
	sources []source
	vectors []*column.Vector
	encoder *encode.Encoder
	arena   column.Arena

	lines, trimmed []string // of the batch; empty until one is asked for
}

func (b *binding) bindRecord() (*record, error) {
	r := &record{encoder: encode.NewEncoder(encode.Style{Format: job.CSV, Zone: b.Zone})}
	for i := range b.positions() {
		s, err := b.bindField(column.Field{Kind: column.Position, Position: i + 1}, true)
		if err != nil {
			return nil, err
		}
		r.sources, r.vectors = append(r.sources, s), append(r.vectors, new(column.Vector))
	}
	return r, nil
}

// start takes up a batch of n rows.
func (r *record) start(n int) {
	r.arena.Reset()
	r.lines = column.Resize(r.lines, n)
	clear(r.lines)
	for i := range r.sources {
		*r.vectors[i] = r.sources[i].vector(n)
	}
}

func (r *record) line(row int) string {
	if r.lines[row] == "" {
		r.lines[row] = r.arena.Keep(r.encoder.AppendRows(r.arena.Tail(128), r.vectors, row, row+1))
	}
	return r.lines[row]
}

// vector returns all the lines, with or without their ends.
func (r *record) vector(ended bool) column.Vector {
	r.trimmed = column.Resize(r.trimmed, len(r.lines))
	for row := range r.lines {
		line := r.line(row)
		r.trimmed[row] = line[:len(line)-1]
	}
	if ended {
		return column.Vector{Text: r.lines}
	}
	return column.Vector{Text: r.trimmed}
}
