package hadoop

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"mrx/internal/memory"
	"mrx/internal/storage"
	"mrx/mapstage"
	"mrx/spill"
	"mrx/split"
)

// A task leaves up to three files, which Hadoop's committer publishes for the
// one attempt that it accepts.
const (
	reportSuffix  = ".report"
	rowsSuffix    = ".rows"
	rejectsSuffix = ".rejects"
)

func mapName(task int) string       { return fmt.Sprintf("map-%05d", task) }
func reduceName(reducer int) string { return fmt.Sprintf("reduce-%05d", reducer) }

// report is what a task did. With a Failure, the counts say how far it got.
type report struct {
	mapstage.Result // without runs
	Unmatched       [2]int64
	// Shuffled is what a mapper has sent, or a reducer received.
	Shuffled              tally
	SpillRuns, SpillBytes int64
	Failure               *failure

	HasRows, HasRejects bool
	// Marks are offsets at which rows for the next stage start, in order from 0.
	Marks []int64
	// Head is the length of what precedes finished rows to make them a whole part.
	Head int64

	// The task's other files, once they are found.
	rows, rejects storage.File
}

// readReport fails unless all the files of the task at prefix are there.
func readReport(ctx context.Context, prefix string) (*report, error) {
	r, err := decodeFile[report](ctx, prefix+reportSuffix)
	if err != nil {
		return nil, err
	}
	return r, r.findFiles(ctx, prefix)
}

func (r *report) findFiles(ctx context.Context, prefix string) (err error) {
	if r.HasRows {
		r.rows, err = stat(ctx, prefix+rowsSuffix)
	}
	if r.HasRejects && err == nil {
		r.rejects, err = stat(ctx, prefix+rejectsSuffix)
	}
	return err
}

// failure is a fault of the job or its input. The task that meets one reports it
// and ends well, since Hadoop would only run it again, and since a task that has
// started at a wrong guess may see faults that are none.
type failure struct {
	Message string
	// File, Line and Row are those of a split.Error, if File is not empty.
	File string
	Line int64
	Row  bool
	// BadRecord says that --skip-bad could have passed over it.
	BadRecord bool
}

func newFailure(err error, explain func(*memory.ShortError) error) *failure {
	f := new(failure)
	if place, ok := errors.AsType[*split.Error](err); ok {
		f.File, f.Line, f.Row, err = place.File, place.Line, place.Row, place.Err
	}
	if short, ok := errors.AsType[*memory.ShortError](err); ok {
		err = explain(short)
	}
	_, f.BadRecord = errors.AsType[*mapstage.BadRecord](err)
	f.Message = err.Error()
	return f
}

// worthRetrying reports whether err is the fault of a disk or the network.
func worthRetrying(err error) bool {
	_, isPath := errors.AsType[*fs.PathError](err)
	return isPath || errors.Is(err, spill.ErrDamaged) || errors.Is(err, errGarbled)
}

// err returns the failure of a task that began after the given number of lines,
// in a job that allows so many bad records.
func (f *failure) err(linesBefore, allowed int64) error {
	err := errors.New(f.Message)
	switch {
	case f.BadRecord && allowed > 0:
		err = fmt.Errorf("%w (--skip-bad allows %d bad records, and this is one more)", err, allowed)
	case f.BadRecord:
		err = fmt.Errorf("%w (--skip-bad N passes over bad records)", err)
	}
	if f.File == "" {
		return err
	}
	if f.Line == 0 {
		linesBefore = 0
	}
	return &split.Error{File: f.File, Line: linesBefore + f.Line, Row: f.Row, Err: err}
}
