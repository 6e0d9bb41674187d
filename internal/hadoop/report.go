package hadoop

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"mrx/internal/storage"
	"mrx/internal/task"
	"mrx/spill"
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

// report is what a task did.
type report struct {
	// A task that meets a Failure reports it and ends well: Hadoop would only run it
	// again, and one that has started at a wrong guess may see faults that are none.
	// Its runs are gone, and tell only their sizes.
	task.Result
	// Shuffled is what a mapper has sent, or a reducer received.
	Shuffled tally
	// Local says that a mapper has run on one of its Holders.
	Local bool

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

// worthRetrying reports whether err is the fault of a disk or the network.
func worthRetrying(err error) bool {
	_, isPath := errors.AsType[*fs.PathError](err)
	return isPath || errors.Is(err, spill.ErrDamaged) || errors.Is(err, errGarbled)
}
