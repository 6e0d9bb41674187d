package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"mrx/internal/base/memory"
	"mrx/internal/lang/expr"
	"mrx/internal/plan"
	"mrx/internal/storage"
	"mrx/internal/task"
	"mrx/internal/value/gnusort"
	"mrx/split"
)

// A Disorder is the first line or record of a file that is out of order.
type Disorder struct {
	File string
	Line int64 // from 1
	Text string
}

// errDisorder ends the reading at the first record that is out of order.
var errDisorder = errors.New("disorder")

// CheckOrder is sort -c. It returns nil if the one file that names stand for is
// in the job's order: that of GNU sort if asLines is set, else that of its records.
func (e *Engine) CheckOrder(ctx context.Context, names []string, asLines bool) (*Disorder, error) {
	if err := e.refuseIndexes("sort -c", names); err != nil {
		return nil, err
	}
	files, err := e.listWhole(names)
	if err != nil {
		return nil, err
	}
	if files.Len() != 1 {
		return nil, fmt.Errorf("sort -c checks one file, and %s has %d", names[0], files.Len())
	}
	check := e.checkRecords
	if asLines {
		check = e.checkLines
	}
	disorder, err := check(ctx, slices.Collect(files.Stored)[0])
	if err == nil && disorder == nil {
		e.reportGrowth(split.GrowthOf(files))
	}
	return disorder, err
}

func (e *Engine) checkLines(ctx context.Context, file storage.File) (*Disorder, error) {
	order, err := gnusort.Compile(e.Job.Sort.GNU)
	if err != nil {
		return nil, err
	}
	budget, rules := e.account.Divide(1), split.Rules{Reading: e.Job.Reading}
	text, err := rules.OpenText(ctx, file, budget.Tasks/4)
	if err != nil {
		return nil, task.Explain(&split.Error{File: file.Name, Err: err}, budget)
	}
	defer text.Close()
	// A line may equal the one before it, except under -u.
	mostAllowed := 0
	if e.Job.Sort.GNU.Unique {
		mostAllowed = -1
	}
	var previous keptLine
	var number int64
	for lines, err := range keyedLines(rules, file.Name, text, order, budget.Longest()) {
		if err != nil {
			return nil, task.Explain(err, budget)
		}
		for i := range lines.texts {
			line := lines.line(i)
			number++
			if number > 1 && order.Compare(previous.Line, line) > mostAllowed {
				return &Disorder{file.Name, number, strings.Clone(line.Text)}, nil
			}
			previous.Line = line
		}
		previous.keep(previous.Line)
	}
	return nil, nil
}

// checkRecords reads the input as the same sort without -c would, on one thread.
func (e *Engine) checkRecords(ctx context.Context, file storage.File) (*Disorder, error) {
	e.own.Threads = 1
	if err := e.parse(); err != nil {
		return nil, err
	}
	w, err := e.prepare(ctx, []split.List{split.ListOf(split.File{File: file})}, e.own.Memory)
	if err != nil {
		return nil, err
	}
	defer w.close()
	budget, stage := w.Budget, w.Plan.Stages[0]
	check := recordCheck{stage: stage, room: int(budget.Longest())}
	if check.program, err = stage.Sides[0].Compile(); err != nil {
		return nil, err
	}
	reader := split.Reader{
		Rules:  split.RulesOf(&w.Plan.Inputs[0]),
		Fields: stage.Sides[0].Input.Fields, Rows: stage.BatchRows(), Open: w.Source.Open, Done: new(atomic.Int64),
		Share: memory.Share{Total: budget.Tasks, Longest: budget.Longest(), Unpack: budget.Tasks / 4},
	}
	// A sort refuses some columns as a whole, such as percentages that would be ordered as text.
	judge := func() error { return stage.Judge([2][]expr.Finding{check.program.Findings()}) }
	var linesBefore int64
	for s, err := range w.Source.Splits(ctx, 0, func(int64) int64 { return math.MaxInt64 / 4 }) {
		var extent split.Extent
		if err == nil {
			extent, err = reader.Read(ctx, s, check.visit)
			s.Release()
		}
		if place, ok := errors.AsType[*split.Error](err); ok && errors.Is(err, errDisorder) {
			return &Disorder{file.Name, linesBefore + place.Line, check.culprit}, judge()
		} else if err != nil {
			return nil, task.NewFailure(err, budget.Explain).Err(linesBefore, 0)
		}
		linesBefore += extent.Lines
	}
	return nil, judge()
}

// recordCheck compares each record's sort key with that of the one before.
type recordCheck struct {
	stage   *plan.Stage
	program *expr.Program
	room    int

	key, previous []byte
	started       bool
	culprit       string
}

// visit fails at the first record of a batch that is bad or out of order.
func (k *recordCheck) visit(b *split.Batch) error {
	disorder := b.Len
	result, err := k.program.Run(&b.Batch, k.room, func(rows *expr.Rows) error {
		for row, record := range rows.Records {
			if int(record) < disorder && !k.follows(rows, row, b.Raw(int(record))) {
				disorder = int(record)
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case len(result.Faults) > 0 && result.Faults[0].Row < disorder:
		return b.Blame(result.Faults[0].Row, result.Faults[0].Err)
	case disorder < b.Len:
		k.culprit = strings.Clone(withoutLineEnd(b.Raw(disorder)))
		return b.Blame(disorder, errDisorder)
	}
	return nil
}

func (k *recordCheck) follows(rows *expr.Rows, row int, record string) bool {
	k.key = k.key[:0]
	for _, at := range k.stage.Sides[0].Order {
		k.key = append(k.key, rows.Columns[at].Text[row]...)
	}
	if k.stage.Lines != nil {
		k.key = append(k.key, withoutLineEnd(record)...)
	}
	order := bytes.Compare(k.previous, k.key)
	follows := !k.started || order < 0 || order == 0 && !k.stage.Unique
	k.key, k.previous, k.started = k.previous, k.key, true
	return follows
}

func withoutLineEnd(record string) string {
	return strings.TrimSuffix(strings.TrimSuffix(record, "\n"), "\r")
}
