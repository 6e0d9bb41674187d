package cli

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"mrx/internal/base/memory"
	"mrx/internal/lang/expr"
	"mrx/internal/plan"
	"mrx/internal/storage"
	"mrx/internal/value/gnusort"
	"mrx/mapstage"
	"mrx/split"
)

// checkAloud is the value of --check that names the first line out of order.
const checkAloud = "diagnose-first"

// errDisorder ends the reading at the first record that is out of order.
var errDisorder = errors.New("disorder")

// runCheck is sort -c, whose every failure has the status 2.
func (o *sortOptions) runCheck(ctx context.Context, c *console, args []string, asLines bool) error {
	if len(args) > 1 || o.output != "" || o.job.SkipBad > 0 {
		return usageErrorf("sort -c checks every record of one input, and writes nothing")
	}
	if err := errors.Join(o.refuseBeyondLines("-c"), o.settleFlags()); err != nil {
		return asUsage(err)
	}
	o.confine(c)
	files, err := o.listLocal(c, args, "")
	if err != nil {
		return asUsage(err)
	}
	if files.Len() != 1 {
		return usageErrorf("sort -c checks one file, and %s has %d", args[0], files.Len())
	}
	file := slices.Collect(files.Stored)[0]
	var disorder *gnusort.Disorder
	if asLines {
		disorder, err = o.checkLines(ctx, file)
	} else {
		disorder, err = o.checkRecords(ctx, c, file)
	}
	switch {
	case err != nil:
		return asUsage(err)
	case disorder == nil:
		reportGrowth(c, files)
		return nil
	case o.check == checkAloud:
		c.reportf("%s:%d: disorder: %s", file.Name, disorder.Line, disorder.Text)
	}
	return &exitError{status: exitFailed}
}

func (o *sortOptions) checkLines(ctx context.Context, file storage.File) (*gnusort.Disorder, error) {
	order, err := gnusort.Compile(o.GNU)
	if err != nil {
		return nil, err
	}
	budget := memory.Divide(o.settle(1).memory, memory.Others{}, 1)
	text, err := split.Rules{Reading: o.job.Reading}.OpenText(ctx, file, budget.Tasks/4)
	var disorder *gnusort.Disorder
	if err == nil {
		defer text.Close()
		disorder, err = order.Check(text, int(budget.Longest()))
	}
	if err != nil {
		return nil, mapstage.NewFailure(&split.Error{File: file.Name, Err: err}, budget.Explain).Err(0, 0)
	}
	return disorder, nil
}

// checkRecords reads the input as the same sort without -c would, on one thread.
func (o *sortOptions) checkRecords(ctx context.Context, c *console, file storage.File) (*gnusort.Disorder, error) {
	o.threads = 1
	r, err := o.prepare(ctx, c, split.ListOf(split.File{File: file}))
	if err != nil {
		return nil, err
	}
	defer r.close()
	budget, stage := r.Source.Budget(), r.Plan.Stages[0]
	check := recordCheck{stage: stage, room: int(budget.Longest())}
	if check.program, err = stage.Sides[0].Compile(); err != nil {
		return nil, err
	}
	reader := split.Reader{
		Rules:  split.RulesOf(&r.Plan.Inputs[0]),
		Fields: stage.Sides[0].Input.Fields, Rows: stage.BatchRows(), Open: r.Source.Open, Done: new(atomic.Int64),
		Share: memory.Share{Total: budget.Tasks, Longest: budget.Longest(), Unpack: budget.Tasks / 4},
	}
	var linesBefore int64
	for s, err := range r.Source.Splits(ctx, 0, func(int64) int64 { return math.MaxInt64 / 4 }) {
		var extent split.Extent
		if err == nil {
			extent, err = reader.Read(ctx, s, check.visit)
			s.Release()
		}
		if place, ok := errors.AsType[*split.Error](err); ok && errors.Is(err, errDisorder) {
			return &gnusort.Disorder{Line: linesBefore + place.Line, Text: check.culprit}, nil
		} else if err != nil {
			return nil, mapstage.NewFailure(err, budget.Explain).Err(linesBefore, 0)
		}
		linesBefore += extent.Lines
	}
	return nil, nil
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
