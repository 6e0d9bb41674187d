package plan

import (
	"fmt"
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/lang/expr"
	"mrx/internal/lang/pattern"
	"mrx/internal/value/column"
)

const (
	// A vector is one column of a batch, as read or as computed. Every task's fixed
	// overhead has room for usualWidth of them; only what a job needs beyond that is reserved.
	usualWidth = 24
	// usualTerms is the size of the expressions that any job has room for.
	usualTerms = 1000
	// fewestRows keeps the cost of a batch from falling on each row.
	fewestRows = 4
	// vectorMemory is what a task needs for a vector besides its rows, and
	// planMemory what the plan does.
	vectorMemory = 2048
	planMemory   = 512
	// columnMemory is what a column takes while the plan is being made.
	columnMemory = 768
	// joinWeight is how many times a join's column counts: its merges decode it again, and leave that as garbage.
	joinWeight = 3
	// listedMemory is what a task needs for each part of a list of values.
	listedMemory = 64
	// explodedMemory is a vector of the rows that an explosion emits at once.
	explodedMemory = 128 * memory.KiB
	// usualPatterns is the memory for regular expressions that every task has room for.
	usualPatterns = 256 * memory.KiB
)

// measure notes how many vectors each stage computes. It compiles them too, since
// a mistake such as two exploding functions shows only in the whole.
func (p *Plan) measure() {
	var patterns []*pattern.Pattern
	compile := func(stage *Stage, side *Side) *expr.Program {
		program := must(side.Compile())
		patterns = append(patterns, program.Patterns()...)
		vectors, listed := program.Width()
		stage.width, stage.listed = stage.width+vectors, stage.listed+listed
		return program
	}
	for _, stage := range p.Stages {
		for _, outer := range stage.Sides {
			for _, side := range outer.Chain() {
				program := compile(stage, side)
				if side.Piped {
					checkLineFields(side.Input)
				}
				stage.explodes, outer.Checks = stage.explodes || program.Explodes(), append(outer.Checks, program.Checks()...)
			}
		}
		if stage.Finish != nil {
			compile(stage, stage.Finish)
		}
		if stage.Piping != nil && stage.Piping.Partition != nil {
			compile(stage, stage.Piping.Partition)
		}
		stage.width += len(stage.Reducers) + len(stage.Windows)
	}
	p.admitPatterns(patterns)
}

// admitPatterns notes the memory of the job's regular expressions, given those of
// its programs, and refuses them if there is too little.
func (p *Plan) admitPatterns(patterns []*pattern.Pattern) {
	for _, read := range []struct {
		flag, source string
		groups       int
	}{{"--pattern", p.Job.Reading.Pattern, pattern.AllGroups}, {"--record-start", p.Job.Reading.RecordStart, pattern.TestOnly}} {
		if read.source == "" {
			continue
		}
		re, err := pattern.Compile(read.source, read.groups)
		if err != nil {
			failf("%s: %w", read.flag, err)
		}
		patterns = append(patterns, re)
	}
	p.patterns.compiled = patterns
	var once, eachTask memory.Size
	counted := map[*pattern.Pattern]bool{}
	for _, re := range patterns {
		if !counted[re] {
			shared, each := re.Memory()
			once, eachTask, counted[re] = once+shared, eachTask+each, true
		}
	}
	if once+eachTask > usualPatterns {
		p.patterns.once, p.patterns.eachTask = once, eachTask
		failIf(p.query.fit(once, eachTask, fmt.Sprintf("the regular expressions take %s", once+eachTask)))
	}
}

// admitColumns refuses a job that has no room for a stage of so many more columns,
// before the plan for those takes the memory.
func (p *Plan) admitColumns(more int) { p.admitStage(more, 1) }

func (p *Plan) admitJoin(sides [2]*Side) {
	p.admitStage(sides[left].Input.spreadWidth()+sides[right].Input.spreadWidth(), joinWeight)
}

func (p *Plan) admitStage(more, weight int) {
	p.widest = max(p.widest, more*weight)
	q := p.query
	if q.terms+p.columns+more <= usualTerms {
		return
	}
	once, eachTask := p.inputMemory()
	soFar := memory.Size(q.terms*planMemory + (p.columns+more*weight)*columnMemory)
	if q.fit(once+soFar, eachTask+memory.Size(more*weight*vectorMemory), "") == nil {
		return
	}
	wholeOnce, wholeEach := q.mostMemory(p.widest)
	failIf(q.fit(once+max(soFar, wholeOnce), eachTask+wholeEach, fmt.Sprintf("the stages compute or carry %d columns or more", p.columns+more)))
}

// admitTerms accounts for the terms that have been parsed.
func (q *Query) admitTerms() error {
	if q.terms <= usualTerms || q.fit(memory.Size(q.terms*planMemory), 0, "") == nil {
		return nil
	}
	once, eachTask := q.mostMemory(0)
	return q.fit(once, eachTask, fmt.Sprintf("the expressions have %d terms", q.terms))
}

// mostMemory is what a plan that does not fit asks for: enough for every term, and for
// so many columns of the input, to be a vector in every step.
func (q *Query) mostMemory(columns int) (once, eachTask memory.Size) {
	width := q.terms + columns
	return memory.Size(q.terms*planMemory + width*max(1, len(q.Job.Steps))*columnMemory), memory.Size(width * vectorMemory)
}

func (q *Query) fit(once, eachTask memory.Size, what string) error {
	if q.admit == nil {
		return nil
	}
	if err := q.admit(once, eachTask); err != nil {
		return refusal{fmt.Errorf("%s: %w", what, err)}
	}
	return nil
}

// BatchRows is the most rows that the stage works on at once. They are fewer
// the more columns it computes, so that a batch takes the same memory.
func (s *Stage) BatchRows() int {
	return max(fewestRows, column.BatchRows*usualWidth/max(s.width, usualWidth))
}

// Memory is what a job of very many columns or large patterns needs beyond the
// usual: once for the plan, and for each task.
func (p *Plan) Memory() (once, eachTask memory.Size) {
	for _, stage := range p.Stages {
		extra, each := memory.Size(max(0, stage.width-usualWidth)), memory.Size(vectorMemory)
		if stage.Shape == Join {
			extra *= joinWeight
		}
		if stage.explodes {
			each = explodedMemory
		}
		// What the vectors leave of the usual width holds a short list.
		listed := memory.Size(max(0, stage.listed+min(0, stage.width-usualWidth)))
		once, eachTask = once+(extra+listed)*planMemory, max(eachTask, extra*each+listed*listedMemory)
	}
	if p.Parquet != nil {
		once, eachTask = once+p.Parquet.FinisherMemory(), eachTask+p.Parquet.TaskMemory()
	}
	names, cells := p.inputMemory()
	return once + names + p.patterns.once, eachTask + cells + p.patterns.eachTask
}

// Reserved is what every process that runs the plan sets aside for it.
func (p *Plan) Reserved() memory.Reserved {
	once, eachTask := p.Memory()
	return memory.Reserved{Held: once, EachTask: eachTask, CopiesTwice: slices.ContainsFunc(p.Stages, (*Stage).copiesTwice)}
}

// inputMemory is the part of Memory that the inputs take, whatever the job does with them.
func (p *Plan) inputMemory() (once, eachTask memory.Size) {
	for _, input := range p.Inputs {
		first, text := input.First, 0
		for _, name := range first.Names {
			text += len(name)
		}
		// A task has room for copies of its longest record, in which the first cells fit.
		const covered, perName, perCell = 128 << 10, 16, 40
		if more := max(first.Width, len(first.Names)) - covered; more > 0 {
			once, eachTask = once+memory.Size(perName*more+2*text), eachTask+memory.Size(perCell*more)
		}
		once += memory.Size(input.Table)
	}
	return once, eachTask
}

// copiesTwice reports whether the stage may shuffle some text of a record twice, as a
// key and again as a value.
func (s *Stage) copiesTwice() bool {
	if s.Shape == Map || s.Raw == RawWhole {
		return false
	}
	if s.Shape == Join {
		return true
	}
	side, read := s.Sides[0], map[column.Field]bool{}
	for i, out := range side.Spec.Outputs {
		if out.Use == expr.AsNumber || out.Use == expr.AsAveraged || side.Types[i] == column.Number {
			continue
		}
		// Only different cells of a record are sure not to overlap.
		f := out.Expr.Field
		if read[f] || len(out.Expr.Args) > 0 || f.Kind != column.Name && f.Kind != column.Position {
			return true
		}
		read[f] = true
	}
	return false
}
