package emit

import (
	"iter"
	"slices"
	"strings"

	"mrx/internal/base/memory"
	"mrx/internal/value/column"
)

// draft writes rows as Parquet. An Emitter without rows takes no encoder.
func (e *Emitter) draft(columns []*column.Vector, from, to int) error {
	if e.drafts == nil {
		e.drafts = e.table.NewEncoder(e.run)
	}
	if err := e.drafts.Write(columns, from, to); err != nil {
		return err
	}
	return e.status()
}

// draftLongRow joins the pieces of each long cell, since a Parquet value lies in one page.
func (e *Emitter) draftLongRow(columns []*column.Vector, row int, long map[int]iter.Seq2[string, error]) error {
	whole, size := slices.Clone(columns), 0
	for i, v := range columns {
		if long[i] == nil {
			whole[i] = new(v.Slice(row, row+1))
			continue
		}
		var text strings.Builder
		for piece, err := range long[i] {
			if err != nil {
				return err
			}
			size += len(piece)
			if size <= int(e.longest) {
				text.WriteString(piece)
			}
		}
		whole[i] = &column.Vector{Type: v.Type, Text: []string{text.String()}}
	}
	if size > int(e.longest) {
		return &memory.ShortError{What: "a row of Parquet", Need: memory.Size(size)}
	}
	return e.draft(whole, 0, 1)
}
