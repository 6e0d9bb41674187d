package reducestage

import (
	"iter"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/lang/expr"
)

// drain moves what list and set have made of the last group to their spools.
func (g *grouper) drain() error {
	for i := range g.reducers {
		r := &g.reducers[i]
		if text := g.streams.Drain(i); text != "" {
			if r.long == nil {
				r.long = newSpool(g.Task)
			}
			if r.long.writer.Put(text); r.long.writer.Err() != nil {
				return r.long.writer.Err()
			}
		}
	}
	return nil
}

// longCells returns the last group's spooled results by their columns in the
// row. One that is short after all is put back in its place. A long one can
// only be written out: to use it further takes a larger share.
func (g *grouper) longCells() (long map[int]iter.Seq2[string, error], _ error) {
	for i, r := range g.reducers {
		if r.long == nil {
			continue
		}
		if err := r.long.close(); err != nil {
			return nil, err
		}
		input := len(g.decoders) + i
		end := &g.results.Columns[input].Text[g.results.Len-1]
		pieces := r.long.text(*end)
		size := memory.Size(r.long.run.Bytes) + memory.Size(len(*end))
		if size <= g.Share.Longest {
			whole := make([]byte, 0, size)
			for piece, err := range pieces {
				if err != nil {
					return nil, err
				}
				whole = append(whole, piece...)
			}
			*end = word.String(whole)
			continue
		}
		for column, out := range g.Stage.Finish.Spec.Outputs {
			if !reads(out.Expr, input) {
				continue
			}
			if out.Expr.Op != expr.OpInput || !g.Stage.Last {
				return nil, &memory.ShortError{What: "a " + g.Stage.Reducers[i].Def.Name + " that is used further", Need: size}
			}
			if long == nil {
				long = map[int]iter.Seq2[string, error]{}
			}
			long[column] = pieces
		}
	}
	return long, nil
}

func reads(n *expr.Node, input int) bool {
	for part := range expr.Parts(n) {
		if part.Op == expr.OpInput && part.Index == input {
			return true
		}
	}
	return false
}

func (g *grouper) dropSpools() {
	for i := range g.reducers {
		g.reducers[i].long.drop()
		g.reducers[i].long = nil
	}
}
