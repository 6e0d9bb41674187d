package plan

import (
	"mrx/internal/column"
	"mrx/internal/expr"
	"mrx/internal/memory"
)

const (
	// usualWidth is the number of vectors, of a whole batch each, that every task has room for.
	usualWidth = 24
	// fewestRows keeps the cost of a batch from falling on each row.
	fewestRows = 4
	// vectorMemory is what a task needs for a vector besides its rows, and
	// planMemory what the plan does.
	vectorMemory = 2048
	planMemory   = 512
	// explodedMemory is a vector of the rows that an explosion emits at once.
	explodedMemory = 128 * memory.KiB
)

// measure notes how many vectors a side computes.
func (s *Stage) measure(side *Side, program *expr.Program) {
	s.width += side.width()
	s.explodes = s.explodes || program.Explodes()
}

func (s *Side) width() int {
	width := nodes(s.Spec.Where)
	for _, counter := range s.Spec.Counters {
		width += nodes(counter)
	}
	for _, out := range s.Spec.Outputs {
		width += nodes(out.Expr)
	}
	return width
}

func nodes(n *expr.Node) (count int) {
	if n == nil {
		return 0
	}
	for _, arg := range n.Args {
		count += nodes(arg)
	}
	return count + 1
}

// BatchRows is the most rows that the stage works on at once. They are fewer
// the more columns it computes, so that a batch takes the same memory.
func (s *Stage) BatchRows() int {
	return max(fewestRows, column.BatchRows*usualWidth/max(s.width, usualWidth))
}

// Memory is what a job of very many columns needs beyond the usual: once for
// the plan, and for each task.
func (p *Plan) Memory() (once, eachTask memory.Size) {
	for _, stage := range p.Stages {
		extra, each := memory.Size(max(0, stage.width-usualWidth)), memory.Size(vectorMemory)
		if stage.Shape == Join {
			// Its merges decode every column again, and leave that as garbage.
			extra *= 3
		}
		if stage.explodes {
			each = explodedMemory
		}
		once, eachTask = once+extra*planMemory, max(eachTask, extra*each)
	}
	return once, eachTask
}
