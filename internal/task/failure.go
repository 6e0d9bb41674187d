package task

import (
	"errors"
	"fmt"

	"mrx/internal/base/memory"
	"mrx/internal/lang/expr"
	"mrx/internal/storage/scratch"
	"mrx/mapstage"
	"mrx/split"
)

// Failure is an error that no other attempt would cure, as a plain value that can be sent.
type Failure struct {
	Message string
	// File, Line and Row are those of a split.Error, if File is not empty.
	File string
	Line int64
	Row  bool
	// BadRecord says that --skip-bad could have passed over it.
	BadRecord bool
	// Scratch says that the trouble is with one machine's scratch space.
	Scratch bool
}

// NewFailure puts an error into words, with explain for a lack of memory.
func NewFailure(err error, explain func(*memory.ShortError) error) *Failure {
	f := new(Failure)
	if place, ok := errors.AsType[*split.Error](err); ok {
		f.File, f.Line, f.Row, err = place.File, place.Line, place.Row, place.Err
	}
	if room, ok := errors.AsType[*expr.RoomError](err); ok {
		err = explain(&room.Text) // the whole length, since the row's other text is computed from it
	} else if short, ok := errors.AsType[*memory.ShortError](err); ok {
		err = explain(short)
	}
	_, f.BadRecord = errors.AsType[*mapstage.BadRecord](err)
	f.Message, f.Scratch = err.Error(), errors.Is(err, scratch.ErrSpace)
	return f
}

// Explain words an error that was met outside any task, as a task's would be.
func Explain(err error, budget memory.Budget) error { return NewFailure(err, budget.Explain).Err(0, 0) }

// Err returns the failure of a task that began after the given number of lines,
// in a job that allows so many bad records.
func (f *Failure) Err(linesBefore, allowed int64) error {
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
